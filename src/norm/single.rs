//! The norm of one polynomial on one polydisc.

use super::dominant::Dominant;
use super::inexact::fixed_valuation;
use crate::arith::Ring;
use crate::error::{Error, Result};
use crate::extension::precompiled;
use crate::field::{LocalField, Valuation};
use crate::polynomial::Polynomial;
use crate::space::{Disc, Polydisc};

impl Polynomial {
    /// The `v` with `|f|_B = p^-v`, where `|f|_B` is the supremum of `|f|` on the polydisc, over an algebraic
    /// closure. For many polynomials or polydiscs, [`Norms`](crate::Norms) is faster.
    ///
    /// Coordinates are in the order of [`variables`](Self::variables). A constant fits any dimension.
    ///
    /// ```
    /// use polydisc::{Polydisc, Polynomial, Qp};
    ///
    /// let f = Polynomial::variable("T").pow(2) - 1;
    /// let disc = Polydisc::new(&Qp::new(2)?, [1], [5])?;
    /// assert_eq!(f.valuation(&disc)?, 6.into());
    /// # Ok::<(), polydisc::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the dimension or the prime differs, or the known digits of inexact coefficients do not fix the norm.
    pub fn valuation<K: LocalField>(&self, disc: &Polydisc<K>) -> Result<Valuation> {
        precompiled!(
            |f, disc| f.valuation_loosely(disc, &[]),
            fn(&Polynomial, &Polydisc<K>) -> Result<Valuation>
        )(self, disc)
    }

    /// As [`valuation`](Self::valuation), around a centre of constants that may be inexact.
    ///
    /// ```
    /// use polydisc::{Polynomial, Qp, Valuation};
    ///
    /// let (q2, x) = (Qp::new(2)?, Polynomial::variable("x"));
    /// let (centre, point) = ([Polynomial::big_o(&q2, 5) + 1], [Valuation::INFINITE]);
    /// assert_eq!((&x + 3).valuation_around(&q2, &centre, &point)?, 2.into());
    /// assert!((&x - 1).valuation_around(&q2, &centre, &point).is_err());
    /// # Ok::<(), polydisc::Error>(())
    /// ```
    ///
    /// # Errors
    /// Also if the centre is not constant, or its known digits do not fix the norm.
    pub fn valuation_around<K: LocalField>(
        &self,
        field: &K,
        centre: &[Polynomial],
        digits: &[Valuation],
    ) -> Result<Valuation> {
        let around = precompiled!(
            Polynomial::around,
            fn(&Polynomial, &K, &[Polynomial], &[Valuation]) -> Result<Valuation>
        );
        around(self, field, centre, digits)
    }

    fn around<K: LocalField>(&self, field: &K, centre: &[Self], digits: &[Valuation]) -> Result<Valuation> {
        if centre.len() != digits.len() {
            return Err(Error::Dimension { what: "radii", expected: centre.len(), found: digits.len() });
        }
        let (mut discs, mut loose) = (Vec::new(), Vec::new());
        for (i, (a, digits)) in centre.iter().zip(digits).enumerate() {
            if a.degree() > 0 && !a.coordinates(field).is_empty() {
                return Err(Error::Invalid(format!("a centre must be a number, not {a}")));
            }
            let precision = a.errors_in(field).and_then(|u| Some(u.precisions().next()?.1));
            let known = precision.map(|n| field.valuation_of_order(n)).filter(|known| known < digits);
            loose.extend(known.is_some().then_some(i));
            let stated =
                a.in_field(field)?.terms().first().map_or(field.exact().zero(), |term| term.1.clone());
            discs.push(Disc::new(field, &stated, known.unwrap_or_else(|| digits.clone()))?);
        }
        self.valuation_loosely(&Polydisc::of(field, discs), &loose)
    }

    fn valuation_loosely<K: LocalField>(&self, disc: &Polydisc<K>, loose: &[usize]) -> Result<Valuation> {
        let dimension = self.names.coordinates(disc.field()).len();
        if self.degree() > 0 && dimension > 0 {
            disc.check_in(disc.field(), dimension)?;
        }
        let stated = self.in_field(disc.field())?;
        let dominant = Dominant::of(stated.terms().iter().map(|(monomial, c)| (monomial, c)), disc);
        fixed_valuation(dominant, self.errors_in(disc.field()).as_deref(), disc, loose)
    }
}
