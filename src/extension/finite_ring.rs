//! The integers of an extension of Q_p, to any number of digits.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use rustc_hash::FxHashMap;

use super::model::Model;
use super::number_field::AlgebraicNumber;
use crate::algebra::{Algebra, Dense, Galois};
use crate::arith::{BigModulus, BitTest, Natural, Prime, Ring, Truncated, newton_inverse};
use crate::budget::QUICK_BYTES;
use crate::field::LocalField;

type Elem = Dense<Natural>;

/// The longest shift whose factor is remembered.
const REMEMBERED: u64 = 256;

/// The integers modulo `π^digits`. An element is its coordinates, each modulo its own power of p.
#[derive(Clone, Debug)]
pub struct ExtensionRing {
    model: Arc<Model>,
    digits: u32,
    /// The modulus of the coordinates with the most digits.
    scalars: BigModulus,
    /// The coordinates from this level on have one digit fewer, and so this modulus.
    shorter: Option<(u32, Natural)>,
    /// Where products are taken.
    algebra: Algebra<BigModulus>,
    shifts: Arc<Shifts>,
}

/// What shifts in a ramified field have needed so far.
#[derive(Debug, Default)]
struct Shifts {
    /// The ring with one more power of p, and the unit `p/π^e`.
    longer: OnceLock<(ExtensionRing, Elem)>,
    factors: Mutex<FxHashMap<i64, Elem>>,
}

impl ExtensionRing {
    pub(super) fn new(model: &Arc<Model>, digits: u32) -> Self {
        let (p, e) = (model.basis.base.prime(), model.basis.ramification);
        let scalars = BigModulus::new(p.power(digits.div_ceil(e)));
        let shorter = (!digits.is_multiple_of(e)).then(|| (digits % e, p.power(digits / e)));
        let algebra = model.exact.modulo(model.basis.working_modulus(&scalars));
        Self { model: model.clone(), digits, scalars, shorter, algebra, shifts: Arc::default() }
    }

    fn p(&self) -> &Prime {
        self.model.basis.base.prime()
    }

    /// Whether the digits of an element are those of its coordinates.
    fn has_plain_digits(&self) -> bool {
        self.model.basis.is_of_powers() && self.model.basis.ramification == 1
    }

    /// The element with coordinates of any size.
    fn element(&self, coordinates: impl IntoIterator<Item = Natural>) -> Elem {
        let reduced = coordinates.into_iter().map(|c| self.scalars.natural(c));
        self.canonical(Dense::new(&self.scalars, reduced.collect()))
    }

    /// The element with coordinates that are among the scalars.
    fn canonical(&self, a: Elem) -> Elem {
        let Some((level, modulus)) = &self.shorter else { return a };
        let mut coordinates = a.into_coefficients();
        let shorter =
            coordinates.iter_mut().enumerate().filter(|(i, _)| self.model.basis.level(*i) >= *level);
        shorter.for_each(|(_, c)| *c %= modulus);
        Dense::new(&self.scalars, coordinates)
    }

    /// `a/p^k`, for a multiple of that in any ring of the field.
    fn over_power(&self, a: &Elem, k: u32) -> Elem {
        let power = self.p().power(k);
        self.element(a.coefficients().iter().map(|c| c / &power))
    }

    fn uniformiser_power(&self, k: u32) -> Elem {
        self.pow(&self.integral(&self.model.uniformiser), &k.into())
    }

    fn longer(&self) -> &(Self, Elem) {
        self.shifts.longer.get_or_init(|| {
            let e = self.model.basis.ramification;
            let longer = Self::new(&self.model, self.digits + e);
            let unit = self.inverse(&self.over_power(&longer.uniformiser_power(e), 1));
            (longer, unit.expect("π^e has the order of p"))
        })
    }

    fn remembered(&self, shift: i64, factor: impl FnOnce() -> Elem) -> Elem {
        if shift.unsigned_abs() > REMEMBERED {
            return factor();
        }
        let mut factors = self.shifts.factors.lock().unwrap_or_else(PoisonError::into_inner);
        factors.entry(shift).or_insert_with(factor).clone()
    }
}

impl Ring for ExtensionRing {
    type Elem = Elem;

    fn zero(&self) -> Elem {
        Dense::new(&self.scalars, Vec::new())
    }
    fn integer(&self, n: i64) -> Elem {
        Dense::new(&self.scalars, vec![self.scalars.integer(n)])
    }
    fn is_zero(&self, a: &Elem) -> bool {
        a.is_zero()
    }
    fn add(&self, a: &Elem, b: &Elem) -> Elem {
        self.canonical(a.add(&self.scalars, b))
    }
    fn sub(&self, a: &Elem, b: &Elem) -> Elem {
        self.canonical(a.sub(&self.scalars, b))
    }
    fn mul(&self, a: &Elem, b: &Elem) -> Elem {
        match (a.coefficients(), b.coefficients()) {
            ([], _) | (_, []) => self.zero(),
            ([c], _) => self.canonical(b.scale(&self.scalars, c)),
            (_, [c]) => self.canonical(a.scale(&self.scalars, c)),
            _ if self.model.basis.is_of_powers() => self.canonical(self.algebra.mul(a, b)),
            _ => self.element(self.model.basis.product(&self.algebra, a, b).into_coefficients()),
        }
    }
    fn inverse(&self, a: &Elem) -> Option<Elem> {
        if let [c] = a.coefficients() {
            return Some(Dense::new(&self.scalars, vec![self.scalars.inverse(c)?]));
        }
        newton_inverse(self, a, |digits, inverse| {
            // Building a shorter ring pays only at a long precision.
            if digits == self.digits || self.element_size() < QUICK_BYTES {
                return self.improve_inverse(a, inverse);
            }
            let ring = Self::new(&self.model, digits);
            ring.improve_inverse(&ring.recast(self, a), &ring.recast(self, inverse))
        })
    }
    fn cost(&self, a: &Elem) -> usize {
        self.algebra.cost(a)
    }
}

impl Truncated for ExtensionRing {
    type Exact = AlgebraicNumber;
    type Residues = Galois;

    fn digits(&self) -> u32 {
        self.digits
    }
    fn residues(&self) -> &Galois {
        &self.model.residues.field
    }
    fn element_size(&self) -> usize {
        let coefficient = size_of::<Natural>() + 16 + self.algebra.base.get().bit_len() / 4;
        size_of::<Elem>() + self.model.basis.degree() * coefficient
    }
    fn order(&self, a: &Elem) -> u32 {
        let basis = &self.model.basis;
        let order = |(i, c)| Some(self.p().order(c)? as u32 * basis.ramification + basis.level(i));
        a.coefficients().iter().enumerate().filter_map(order).min().unwrap_or(self.digits)
    }
    fn shift_up(&self, a: &Elem, k: u32) -> Elem {
        match k {
            _ if k == 0 || a.is_zero() => a.clone(),
            _ if k >= self.digits => self.zero(),
            _ => self.mul(a, &self.remembered(k.into(), || self.uniformiser_power(k))),
        }
    }
    fn shift_down(&self, a: &Elem, k: u32) -> Elem {
        let e = self.model.basis.ramification;
        if e == 1 || k == 0 || a.is_zero() {
            return self.over_power(a, k / e);
        }
        // The factor is p^q/π^k, and the longer ring keeps the digits that it pushes up.
        let ((longer, unit), q) = (self.longer(), k.div_ceil(e));
        let factor = || longer.mul(&longer.uniformiser_power(q * e - k), &longer.pow(unit, &q.into()));
        self.over_power(&longer.mul(a, &self.remembered(-i64::from(k), factor)), q)
    }
    fn residue(&self, a: &Elem) -> Natural {
        self.model.residues.of(a)
    }
    fn digit(&self, residue: &Natural) -> Elem {
        let residues = &self.model.residues;
        if residues.is_of_powers() {
            residues.coordinates(residue)
        } else {
            self.integral(&self.model.digit(residue))
        }
    }
    fn reduce(&self, a: &AlgebraicNumber) -> Option<Elem> {
        Some(self.element(self.model.basis.coordinates(&self.algebra.base, &a.polynomial)?))
    }
    fn lift(&self, a: &Elem) -> AlgebraicNumber {
        let x = self.model.exact.number(self.model.basis.element(a.coefficients()));
        if self.has_plain_digits() { x } else { self.model.truncate(&x, self.digits.into()) }
    }
    fn recast(&self, from: &Self, a: &Elem) -> Elem {
        if self.digits > from.digits && !self.has_plain_digits() {
            return self.integral(&from.lift(a));
        }
        self.element(a.coefficients().iter().cloned())
    }
}
