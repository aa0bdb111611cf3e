//! Norms over Q_p in vector lanes. The kernels are compiled once for each instruction set.

use std::any::Any;

use fearless_simd::{Level, Simd, dispatch};

use super::counts::Counts;
use super::system::System;
use super::tier::Tier;
use crate::arith::{BinaryLanes, FloatLanes, Lanes, Rational, WordLanes, dispatch_fused};
use crate::error::Result;
use crate::field::{LocalField, Qp};
use crate::space::Polydisc;

/// Refuses polydiscs of another field or dimension. It runs block by block, while they are in the cache.
type Check<'a, K> = &'a dyn Fn(&[Polydisc<K>]) -> Result<()>;

type Sweep<K> = fn(
    &Vectors,
    Level,
    &System<<K as LocalField>::Element>,
    &[Polydisc<K>],
    &mut [i32],
    Check<K>,
) -> Result<bool>;

/// The images of a system's polynomials in the lanes that suit the prime.
#[derive(Debug)]
pub enum Vectors {
    Binary(Tier<BinaryLanes, { BinaryLanes::WIDTH }>),
    Float(Tier<FloatLanes, { FloatLanes::WIDTH }>),
    Word(Tier<WordLanes, { WordLanes::WIDTH }>),
}

impl Vectors {
    /// `None` unless the field is Q_p for a short p.
    pub fn new(field: &dyn Any, system: &dyn Any, level: Level) -> Option<Self> {
        let (field, system) = (field.downcast_ref::<Qp>()?, system.downcast_ref::<System<Rational>>()?);
        system.divisors.as_ref()?;
        let (p, word) = (field.prime().as_word()?, field.word()?.clone());
        Some(match p {
            2 => Self::Binary(Tier::new(BinaryLanes(word), system, BinaryLanes::image)),
            _ if dispatch_fused!(level, _simd => ()).is_some() => {
                Self::Float(Tier::new(FloatLanes::new(p, word)?, system, FloatLanes::image))
            }
            _ => Self::Word(Tier::new(WordLanes::new(p, word)?, system, WordLanes::image)),
        })
    }

    pub fn width(&self) -> usize {
        match self {
            Self::Binary(_) => BinaryLanes::WIDTH,
            Self::Float(_) => FloatLanes::WIDTH,
            Self::Word(_) => WordLanes::WIDTH,
        }
    }

    /// The function that fills cells, and tells whether any may be open.
    pub fn sweep<K: LocalField>() -> Sweep<K> {
        static SWEEP: Sweep<Qp> = |vectors, level, system, discs, cells, check| {
            match vectors {
            Vectors::Binary(tier) => {
                dispatch!(level, simd => sweep(simd, tier, system, discs, cells, check, BinaryLanes::image))
            }
            Vectors::Word(tier) => {
                dispatch!(Level::baseline(), simd => sweep(simd, tier, system, discs, cells, check, WordLanes::image))
            }
            Vectors::Float(tier) => {
                dispatch_fused!(level, simd => sweep(simd, tier, system, discs, cells, check, FloatLanes::image))
                    .expect("floats are made only where they run")
            }
        }
        };
        *(&SWEEP as &dyn Any).downcast_ref().expect("only Q_p has vectors")
    }
}

#[inline(always)]
fn sweep<L: Lanes<WIDTH>, const WIDTH: usize>(
    simd: impl Simd,
    tier: &Tier<L, WIDTH>,
    system: &System<Rational>,
    discs: &[Polydisc],
    cells: &mut [i32],
    check: Check<Qp>,
    image: impl Fn(&L, &Rational) -> Option<L::Scalar>,
) -> Result<bool> {
    let divisors = system.divisors.as_ref().expect("a system with vectors has divisors");
    let mut block = tier.block(divisors);
    let mut columns = cells.as_chunks_mut::<WIDTH>().0.iter_mut();
    let mut is_any_open = false;
    for discs in discs.chunks(WIDTH) {
        check(discs)?;
        tier.load(simd, &mut block, divisors, discs, &image);
        let mut seen = Counts::splat(simd, 0);
        for (j, column) in (0..system.members.len()).zip(&mut columns) {
            let cells = tier.cells(simd, &block, (system, divisors), j);
            (*column, seen) = (cells.0, seen.or(simd, cells));
        }
        is_any_open |= seen.any_open(simd, discs.len());
    }
    Ok(is_any_open)
}
