//! Finite extensions of Q_p.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use super::finite_ring::ExtensionRing;
use super::model::Model;
use super::number_field::{AlgebraicNumber, NumberField};
use super::unramified::UnramifiedRing;
use super::{DEGREE, sum_text};
use crate::algebra::Dense;
use crate::arith::{FiniteField, Natural, Prime, Rational, Rationals, Ring};
use crate::budget::ENDLESS;
use crate::error::{Error, Limit, Result};
use crate::factor::{Irreducible, Primitive, irreducibles};
use crate::field::{LocalField, Qp, Sealed};
use crate::polynomial::Polynomial;

/// The digits to which an error shows factors.
const SHOWN_DIGITS: u32 = 8;

/// The field `Q_p[w]/(h)` for any irreducible `h`, with `|p| = 1/p`. Cloning it is cheap.
///
/// The generator has the name that it has in `h`. In a polynomial, that name is a constant of this field.
///
/// ```
/// use polydisc::{Extension, LocalField, Parser, Qp};
///
/// let field = Extension::new(&Qp::new(2)?, &"i^2 + 1".parse()?)?;
/// assert_eq!(field.valuation(&Parser::element(&field, "1 + i")?), "1/2".parse()?);
/// # Ok::<(), polydisc::Error>(())
/// ```
#[derive(Clone)]
pub struct Extension(Arc<Parts>);

struct Parts {
    /// `h`, made monic.
    modulus: Dense<Rational>,
    model: Arc<Model>,
    symbols: [(String, AlgebraicNumber); 1],
}

impl Extension {
    /// The extension of `base` by a root of `h`, which is named as the variable of `h` is.
    ///
    /// # Errors
    /// Unless `h` is exact, has one variable, and is irreducible over `base`; or if it is past a limit of size.
    pub fn new(base: &Qp, h: &Polynomial) -> Result<Self> {
        let refuse = |why: &str| Error::Field(format!("{h} does not define an extension of {base}: {why}"));
        let name = h.occurring().first().map(|&place| &h.names[place]);
        let name = name.filter(|name| h.is_exact() && h.with_variables([name]).is_ok());
        let name =
            name.ok_or_else(|| refuse("it must be an exact polynomial in one variable, and not constant"))?;
        DEGREE.check(h.degree())?;
        let modulus = Dense::from_sparse(&Rationals, &h.exact).monic(&Rationals);
        let reducible =
            || refuse(&format!("it is reducible, with the factors {}", factors(base, &modulus, name)));
        let model = Model::new(base, &modulus, name)?.ok_or_else(reducible)?;
        let exact = &model.exact;
        let generator =
            exact.number(exact.algebra.generator().map(&Rationals, |c| c / &exact.generator.scale));
        Ok(Self(Arc::new(Parts { modulus, model: Arc::new(model), symbols: [(name.clone(), generator)] })))
    }

    /// The field that this extends.
    pub fn base(&self) -> &Qp {
        &self.0.model.basis.base
    }
}

/// The monic irreducible factors of `h`, as a product.
fn factors(base: &Qp, h: &Dense<Rational>, name: &str) -> String {
    let show = |Irreducible { polynomial, order, multiplicity, .. }: &Irreducible<Rational>| {
        let terms = polynomial.coefficients().iter().enumerate().rev();
        let sum = sum_text(name, terms.map(|(k, c)| ((k as i64).into(), c.to_string())));
        let error = order.map_or(String::new(), |order| format!(" + O({}^{order})", base.prime()));
        format!(
            "({sum}{error}){}",
            if *multiplicity > 1 { format!("^{multiplicity}") } else { String::new() }
        )
    };
    let h = Primitive::new(base, h.coefficients().to_vec(), Vec::new());
    Vec::from_iter(irreducibles(base, &h, SHOWN_DIGITS, &ENDLESS).0.iter().map(show)).join(" * ")
}

impl Sealed for Extension {}

impl LocalField for Extension {
    type Element = AlgebraicNumber;
    type Exact = NumberField;
    type Word = ExtensionRing;
    type Wide = ExtensionRing;
    type Vector = UnramifiedRing;

    fn ramification(&self) -> u32 {
        self.0.model.basis.ramification
    }

    fn exact(&self) -> &NumberField {
        &self.0.model.exact
    }

    fn word(&self) -> Option<&ExtensionRing> {
        None
    }

    fn wide(&self, digits: u32) -> ExtensionRing {
        ExtensionRing::new(&self.0.model, digits)
    }

    fn vector(&self, digits: u32) -> Option<UnramifiedRing> {
        UnramifiedRing::new(&self.0.model, digits)
    }

    fn prime(&self) -> &Prime {
        self.base().prime()
    }

    fn residue_count(&self) -> Natural {
        self.0.model.residues.field.size()
    }

    fn rational(&self, x: &Rational) -> Result<AlgebraicNumber> {
        Ok(x.clone().into())
    }

    fn symbols(&self) -> &[(String, AlgebraicNumber)] {
        &self.0.symbols
    }

    fn modulus(&self) -> Option<&[Rational]> {
        Some(self.0.modulus.coefficients())
    }

    fn in_generator(&self, coefficients: Vec<Rational>) -> Option<AlgebraicNumber> {
        let (exact, f) = (self.exact(), Dense::new(&Rationals, coefficients));
        let scale = &exact.generator.scale;
        Some(exact.number(if *scale == Rationals.one() {
            f
        } else {
            f.dilated(&Rationals, &Rationals.inverse(scale)?)
        }))
    }

    fn order(&self, x: &AlgebraicNumber) -> Option<i64> {
        self.0.model.basis.order(&x.polynomial)
    }

    fn shift(&self, x: &AlgebraicNumber, k: i64) -> AlgebraicNumber {
        self.0.model.shift(x, k)
    }

    fn digit(&self, number: &Natural) -> AlgebraicNumber {
        self.0.model.digit(number)
    }

    fn truncate(&self, x: &AlgebraicNumber, order: i64) -> AlgebraicNumber {
        self.0.model.truncate(x, order)
    }

    fn carried(&self, x: AlgebraicNumber, order: i64) -> AlgebraicNumber {
        if self.0.model.basis.is_of_powers() { x } else { self.truncate(&x, order) }
    }

    fn residue_degree(&self) -> usize {
        self.0.model.residues.field.degree()
    }

    fn check_places(&self, places: u128) -> Result<()> {
        // Exact powers of a uniformiser other than p are long.
        const RAMIFIED: Limit =
            Limit { what: "the precision times the degree of a ramified extension", most: 1 << 18 };
        if self.ramification() > 1 { RAMIFIED.check(places) } else { super::PLACES.check(places) }
    }

    fn base_symbol(&self) -> String {
        self.base().base_symbol()
    }
}

impl PartialEq for Extension {
    fn eq(&self, other: &Self) -> bool {
        let (ours, theirs) = (&self.0, &other.0);
        Arc::ptr_eq(ours, theirs)
            || self.base() == other.base() && ours.modulus == theirs.modulus && ours.symbols == theirs.symbols
    }
}

impl Eq for Extension {}

impl Hash for Extension {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.base().hash(state);
    }
}

impl fmt::Display for Extension {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = &self.0.symbols[0].0;
        let h = Polynomial::new(Polynomial::variable(name).names, self.0.modulus.to_sparse(&Rationals, 0));
        write!(f, "{}[{name}]/({h})", self.base())
    }
}

impl fmt::Debug for Extension {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
