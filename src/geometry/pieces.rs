//! The norm of a polynomial along a path, as a formula in the radius.
//!
//! The valuation is the least of some lines in the digits. Where two known lines cross, either the valuation
//! meets them, which is a break, or a new line is dominant. So a piece costs two norms and no Taylor shift.

use std::fmt;

use super::Leg;
use crate::algebra::Sparse;
use crate::arith::{Rational, Ring};
use crate::error::{Error, Result};
use crate::extension::precompiled;
use crate::field::{LocalField, Valuation};
use crate::norm::Dominant;
use crate::polynomial::Polynomial;
use crate::space::Polydisc;

/// A range of radii `r` on which `|f| = p^-coefficient · r^exponent`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Piece {
    /// The digits of the largest radius.
    pub outer: Valuation,
    /// The digits of the smallest radius.
    pub inner: Valuation,
    /// The valuation of the factor, which is infinite if `f` vanishes all along the leg.
    pub coefficient: Valuation,
    /// The power of the radius.
    pub exponent: u32,
}

impl Piece {
    /// The valuation that this piece's formula gives at the radius `p^-digits`.
    pub fn valuation(&self, digits: &Valuation) -> Valuation {
        &self.coefficient + &(digits * self.exponent)
    }

    /// The digits at which this formula meets one of a lower exponent.
    fn crossing(&self, flatter: &Self) -> Option<Valuation> {
        let rise = flatter.coefficient.to_rational()? - self.coefficient.to_rational()?;
        (self.exponent > flatter.exponent)
            .then(|| (rise / i64::from(self.exponent - flatter.exponent)).into())
    }
}

/// The norm of a polynomial along a [`Leg`], from [`Polynomial::along`]. It prints one piece a line.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Piecewise {
    p: String,
    pieces: Vec<Piece>,
}

impl Piecewise {
    /// The pieces from the largest radius to the smallest, whichever way the leg runs. Their exponents fall.
    pub fn pieces(&self) -> &[Piece] {
        &self.pieces
    }
}

impl Polynomial {
    /// The exact formula of `|f|` in the radius of the coordinate that moves along a leg of a geodesic.
    ///
    /// ```
    /// use polydisc::{Geodesic, Polydisc, Polynomial, Qp};
    ///
    /// let q2 = Qp::new(2)?;
    /// let path = Geodesic::new(&Polydisc::unit(&q2, 1), &Polydisc::point(&q2, [1]))?;
    /// let formula = "T^2 - 1".parse::<Polynomial>()?.along(&path.legs()[0])?;
    /// assert_eq!(formula.to_string(), "r^2 for 2^-1 <= r <= 1\n2^-1 * r for 0 <= r <= 2^-1");
    /// # Ok::<(), polydisc::Error>(())
    /// ```
    ///
    /// # Errors
    /// As for [`valuation`](Self::valuation), anywhere on the leg. With inexact coefficients, also if the norm
    /// falls to zero.
    pub fn along<K: LocalField>(&self, leg: &Leg<K>) -> Result<Piecewise> {
        precompiled!(Polynomial::pieces, fn(&Polynomial, &Leg<K>) -> Result<Piecewise>)(self, leg)
    }

    fn pieces<K: LocalField>(&self, leg: &Leg<K>) -> Result<Piecewise> {
        let (outer, inner) = leg.nested();
        let vanishes = self.valuation(inner)?.is_infinite();
        if vanishes && !self.is_exact() {
            return Err(Error::Imprecise(format!("the norm near {inner}")));
        }
        let (field, f) = (outer.field(), self.in_field(outer.field())?);
        let mut current = tangent(&f, leg, outer);
        let mut ahead = vec![if vanishes && !current.coefficient.is_infinite() {
            tangent_at_zero(&f, leg)?
        } else {
            tangent(&f, leg, inner)
        }];
        let mut pieces = Vec::new();
        while let Some(next) = ahead.pop() {
            let Some(digits) = current.crossing(&next) else { continue };
            let middle = tangent(&f, leg, &leg.with_digits(digits.clone())?);
            if middle.valuation(&digits) < current.valuation(&digits) {
                ahead.extend([next, middle]);
            } else {
                pieces.push(Piece { inner: digits.clone(), ..current });
                current = Piece { outer: digits, ..next };
            }
        }
        pieces.push(Piece { inner: leg.digits(inner).clone(), ..current });
        pieces.retain(|piece| piece.outer < piece.inner);
        if !self.is_exact() {
            pieces.iter().try_for_each(|piece| self.check_fixed(leg, piece))?;
        }
        Ok(Piecewise { p: field.prime().to_string(), pieces })
    }

    /// The valuation of the errors is concave, so the ends of a piece and one place inside speak for all of it.
    fn check_fixed<K: LocalField>(&self, leg: &Leg<K>, piece: &Piece) -> Result<()> {
        let sum = (&piece.outer + &piece.inner).to_rational();
        let inside = sum.map_or_else(|| &piece.outer + &1.into(), |sum| (sum / 2).into());
        let mut places = [piece.outer.clone(), inside].into_iter();
        places.try_for_each(|digits| self.valuation(&leg.with_digits(digits)?).map(drop))
    }
}

/// The formula just above `place`. The top dominant exponent gives it, whichever centre the expansion is around.
fn tangent<K: LocalField>(f: &Sparse<K::Element>, leg: &Leg<K>, place: &Polydisc<K>) -> Piece {
    let Dominant { valuation, exponents } = Dominant::of(f.terms().iter().map(|(m, c)| (m, c)), place);
    let exponent = exponents.iter().map(|e| e.exponent(leg.coordinate())).max().unwrap_or(0);
    let digits = leg.digits(place);
    let parts = valuation.to_rational().zip((digits * exponent).to_rational());
    let coefficient = parts.map_or(Valuation::INFINITE, |(whole, power)| (whole - power).into());
    Piece { outer: digits.clone(), inner: digits.clone(), coefficient, exponent }
}

/// The formula near the inner end, where `f` vanishes: that of the first Taylor coefficient which does not.
fn tangent_at_zero<K: LocalField>(f: &Sparse<K::Element>, leg: &Leg<K>) -> Result<Piece> {
    let ((_, inner), i) = (leg.nested(), leg.coordinate());
    let (field, ring) = (inner.field(), inner.field().exact());
    let at_origin = ring.is_zero(inner.discs()[i].centre());
    // At the origin the terms are Taylor terms already, and the first may be very high.
    let after = |k: &u32| match at_origin {
        true => f.terms().iter().map(|term| term.0.exponent(i)).filter(|m| m > k).min(),
        false => (*k < f.degree_in(i)).then_some(k + 1),
    };
    for exponent in std::iter::successors(after(&0), after) {
        // Binomials, since dividing a derivative by a factorial fails in characteristic p.
        let mut terms = Vec::new();
        for (monomial, c) in f.terms() {
            let m = monomial.exponent(i);
            if m == exponent || (m > exponent && !at_origin) {
                let factors = (0..exponent.min(m - exponent)).map(i64::from);
                let binomial = factors.fold(Rational::ONE, |b, j| b * (i64::from(m) - j) / (j + 1));
                terms.push((
                    monomial.with_exponent(i, m - exponent),
                    ring.mul(c, &field.rational(&binomial)?),
                ));
            }
        }
        let piece = tangent(&Sparse::new(ring, terms), leg, inner);
        if !piece.coefficient.is_infinite() {
            return Ok(Piece { exponent, ..piece });
        }
    }
    unreachable!("a polynomial whose Taylor coefficients all vanish is zero on the whole leg")
}

impl fmt::Display for Piecewise {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let absolute = |v: &Valuation| match v.to_rational().map(|v| Valuation::from(-v)) {
            None => "0".into(),
            Some(power) if power == 0.into() => "1".into(),
            Some(power) if power.to_i64().is_some() => format!("{}^{power}", self.p),
            Some(power) => format!("{}^({power})", self.p),
        };
        let line = |piece: &Piece| {
            let power = if piece.exponent == 1 { "r".into() } else { format!("r^{}", piece.exponent) };
            let formula = match absolute(&piece.coefficient) {
                factor if piece.exponent == 0 => factor,
                _ if piece.coefficient == 0.into() => power,
                factor => format!("{factor} * {power}"),
            };
            format!("{formula} for {} <= r <= {}", absolute(&piece.inner), absolute(&piece.outer))
        };
        f.pad(&self.pieces.iter().map(line).collect::<Vec<_>>().join("\n"))
    }
}
