//! Polydiscs along an extension of fields.

use super::{Disc, Polydisc};
use crate::arith::Rational;
use crate::error::{Error, Result};
use crate::extension::{AlgebraicNumber, Extension, Laurent, RationalFunction};
use crate::field::{LocalField, Qp};

/// A kind of field that may contain one of kind `K`.
pub trait Extends<K: LocalField>: LocalField {
    /// The inclusion of `base`, which keeps absolute values, or `None` if it is not a subfield.
    fn embedding(&self, base: &K) -> Option<impl Fn(&K::Element) -> Self::Element>;
}

impl Extends<Laurent> for Laurent {
    fn embedding(&self, base: &Laurent) -> Option<impl Fn(&RationalFunction) -> RationalFunction> {
        self.inclusion(base)
    }
}

impl Extends<Qp> for Extension {
    fn embedding(&self, base: &Qp) -> Option<impl Fn(&Rational) -> AlgebraicNumber> {
        (self.base() == base).then_some(|x: &Rational| x.clone().into())
    }
}

impl<K: LocalField> Polydisc<K> {
    /// The polydisc with the same centre and radii over a larger field. Norms on it are unchanged.
    ///
    /// ```
    /// use polydisc::{Laurent, Polydisc};
    ///
    /// let disc = Polydisc::parse(&Laurent::new(2)?, "1 + t + O(t^2)")?;
    /// assert_eq!(disc.children(&[0])?.count(), 2);
    /// assert_eq!(disc.embed(&Laurent::new(4)?)?.children(&[0])?.count(), 4);
    /// # Ok::<(), polydisc::Error>(())
    /// ```
    ///
    /// # Errors
    /// If `larger` does not contain the field of this polydisc.
    pub fn embed<L: Extends<K>>(&self, larger: &L) -> Result<Polydisc<L>> {
        let refusal = || Error::Field(format!("{larger} is not an extension of {}", self.field()));
        let image = larger.embedding(self.field()).ok_or_else(refusal)?;
        let discs =
            self.discs().iter().map(|disc| Disc::new(larger, &image(disc.centre()), disc.digits().clone()));
        Ok(Polydisc::of(larger, discs.collect::<Result<Vec<_>>>()?))
    }
}
