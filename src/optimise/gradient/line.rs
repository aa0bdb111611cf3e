//! The line search.

use std::cmp::Ordering;

use crate::algebra::Monomial;
use crate::arith::Rational;
use crate::error::Result;
use crate::field::{LocalField, Valuation};
use crate::geometry::{Direction, Expanded, Heading, Metric};
use crate::space::{Disc, Polydisc, Polydiscs};

/// The objective may turn more than once on a smooth piece, so it is probed this often each time the radii halve.
const PROBES_PER_BIT: f64 = 6.0;

/// Halving a piece this often places a minimum as well as a float can.
const HALVINGS: u32 = 40;

/// The polydiscs from a base onwards in a direction, until a coordinate reaches a vertex or the edge of the space.
pub struct Line<'a, K: LocalField> {
    expanded: Expanded<'a, K>,
    direction: Direction<K>,
    /// In digits.
    length: Rational,
}

impl<'a, K: LocalField> Line<'a, K> {
    pub fn new(expanded: Expanded<'a, K>, direction: Direction<K>, space: &Polydiscs<K>) -> Self {
        let field = direction.base.field();
        let reach = |((disc, heading), start): ((&Disc<K>, &Heading<K>), &Disc<K>)| {
            let end = match heading {
                Heading::Stay => return None,
                Heading::Up => disc.parent(field)?.digits().max(start.digits()).clone(),
                Heading::Down(_) => disc.child(field, &0u8.into())?.digits().clone(),
            };
            Some((end.to_rational()? - disc.digits().to_rational()?).abs())
        };
        let length = direction
            .base
            .discs()
            .iter()
            .zip(&direction.headings)
            .zip(space.start.discs())
            .filter_map(reach)
            .min();
        Self { expanded, direction, length: length.unwrap_or_default() }
    }

    /// How fast the digits of a coordinate change.
    fn pace(&self, coordinate: usize) -> i64 {
        match self.direction.headings[coordinate] {
            Heading::Stay => 0,
            Heading::Up => -1,
            Heading::Down(_) => 1,
        }
    }

    fn digits(&self, distance: &Rational) -> Vec<Valuation> {
        self.direction
            .base
            .discs()
            .iter()
            .enumerate()
            .map(|(i, disc)| disc.digits() + &(distance * self.pace(i)).into())
            .collect()
    }

    /// The first place after `distance` at which another Taylor term takes over some norm, or else the end.
    fn next_break(&self, distance: &Rational) -> Rational {
        let digits = self.digits(distance);
        let of_polynomial = |polynomial| {
            let line = |((monomial, _), valuation): (&(Monomial, _), Valuation)| {
                Some((
                    valuation.to_rational()?,
                    monomial.factors().map(|(i, k)| self.pace(i) * i64::from(k)).sum::<i64>(),
                ))
            };
            let lines: Vec<_> =
                self.expanded.terms(polynomial, &digits).into_iter().filter_map(line).collect();
            let (least, slope) = lines.iter().min()?;
            lines
                .iter()
                .filter(|other| other.1 < *slope)
                .map(|other| distance + (&other.0 - least) / (slope - other.1))
                .min()
        };
        (0..self.expanded.polynomials.len())
            .filter_map(of_polynomial)
            .fold(self.length.clone(), Rational::min)
    }

    fn falls_at(&self, distance: &Rational) -> Result<bool> {
        let slope =
            self.expanded.derivative(&self.digits(distance), &self.direction.headings, Metric::Valuative)?;
        Ok(slope.estimate().compare(0.0.into()) == Some(Ordering::Less))
    }

    /// The distance at which the objective first stops falling. A break or the end is found exactly.
    fn first_turn(&self) -> Result<Rational> {
        let mut low = Rational::ZERO;
        while low < self.length {
            let (start, end) = (low.clone(), self.next_break(&low));
            let bits = (&end - &start).to_f64() * self.direction.base.field().prime().log2();
            let probes = 1 + (bits * PROBES_PER_BIT) as i64;
            for probe in 1..=probes {
                let mut high = &start + (&end - &start) * probe / probes;
                if high < self.length && self.falls_at(&high)? {
                    low = high;
                    continue;
                }
                for _ in 0..HALVINGS {
                    // Floats keep the numbers short, however many steps the descent takes.
                    let Some(middle) = Rational::from_f64(low.to_f64().midpoint(high.to_f64()))
                        .filter(|middle| low < *middle && *middle < high)
                    else {
                        break;
                    };
                    if self.falls_at(&middle)? { low = middle } else { high = middle }
                }
                return Ok(high);
            }
        }
        Ok(low)
    }

    pub fn minimum(&self, real_radii: bool) -> Result<Polydisc<K>> {
        let distance = if real_radii { self.first_turn()? } else { self.length.clone() };
        Polydisc::new(self.direction.base.field(), self.direction.centre(), self.digits(&distance))
    }
}
