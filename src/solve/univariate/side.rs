//! A polynomial made ready for finding its integral roots.

use std::sync::OnceLock;

use smallvec::SmallVec;

use super::rational::Denominators;
use super::terms::Terms;
use crate::arith::Online;
use crate::field::LocalField;

/// Either a polynomial, or its reversal, whose roots divisible by π are the reciprocals of the roots that are
/// not integral.
pub struct Side<K: LocalField> {
    /// Integral, from the constant term up.
    pub coefficients: Vec<K::Element>,
    /// The exponent of each inexact coefficient, and the order of its error.
    pub errors: Vec<(usize, i64)>,
    pub reversed: bool,
    lifting: OnceLock<Lifting<K>>,
}

/// What is needed only once there is a root.
pub struct Lifting<K: LocalField> {
    pub value: Terms<K::Element>,
    pub denominators: Option<Denominators>,
    /// The most digits that a root is expected to need.
    digits: u32,
    slope: OnceLock<Terms<K::Element>>,
    online: OnceLock<Option<Online>>,
}

impl<K: LocalField> Side<K> {
    /// The polynomial, scaled so that its largest coefficient or error has order 0.
    pub fn new(field: &K, mut coefficients: Vec<K::Element>, mut errors: Vec<(usize, i64)>) -> Self {
        super::rational::clear_denominators(field, &mut coefficients, &mut errors);
        let is_unit = |c| K::as_rational(c).is_some() && field.order(c) == Some(0);
        let content = if coefficients.iter().any(is_unit) {
            Some(0)
        } else {
            coefficients.iter().filter_map(|c| field.order(c)).min()
        };
        let content = errors.iter().map(|error| error.1).chain(content).min().unwrap_or(0);
        if content != 0 {
            coefficients.iter_mut().for_each(|c| *c = field.shift(c, -content));
            errors.iter_mut().for_each(|error| error.1 = error.1.saturating_sub(content));
        }
        Self { coefficients, errors, reversed: false, lifting: OnceLock::new() }
    }

    pub fn degree(&self) -> usize {
        self.coefficients.len() - 1
    }

    /// The other side, unless a unit leading coefficient shows that all roots are integral.
    pub fn reversal(&self, field: &K) -> Option<Self> {
        let degree = self.degree();
        let is_monic = field.order(&self.coefficients[degree]) == Some(0) && self.error(0) > 0;
        (!is_monic).then(|| Self {
            coefficients: self.coefficients.iter().rev().cloned().collect(),
            errors: self.errors.iter().map(|&(k, order)| (degree - k, order)).collect(),
            reversed: true,
            lifting: OnceLock::new(),
        })
    }

    /// A lower bound on the order of the error in the value, at points of at least this order.
    pub fn error(&self, order: i64) -> i64 {
        self.errors.iter().map(|&(k, n)| n.saturating_add(k as i64 * order)).min().unwrap_or(i64::MAX)
    }

    /// `order` is the precision asked.
    pub fn lifting(&self, field: &K, order: u32) -> &Lifting<K> {
        self.lifting.get_or_init(|| {
            let value = Terms::new(field.exact(), &self.coefficients);
            let denominators = Denominators::new(field, &self.coefficients);
            // A reciprocal loses twice the order of the root, which is at most that of the constant term.
            let lost = self.reversed.then(|| field.order(&self.coefficients[0])).flatten().unwrap_or(0);
            let digits = u32::try_from(i64::from(order) + 2 * lost).unwrap_or(u32::MAX);
            let digits = denominators.as_ref().map_or(digits, |denominators| denominators.digits.max(digits));
            Lifting { value, denominators, digits, slope: OnceLock::new(), online: OnceLock::new() }
        })
    }
}

impl<K: LocalField> Lifting<K> {
    pub fn slope(&self, field: &K) -> &Terms<K::Element> {
        self.slope.get_or_init(|| self.value.derivative(field.exact()))
    }

    /// The polynomial as a circuit on words, if the field is Q_p for a short p.
    pub fn online(&self, field: &K) -> Option<&Online> {
        let build = || {
            let integers = self.value.terms().iter().map(|(k, c)| Some((*k, K::as_rational(c)?.as_integer()?)));
            let terms: SmallVec<[_; 12]> = integers.collect::<Option<_>>()?;
            Online::new(field.prime().as_word()?, &terms, self.digits)
        };
        self.online.get_or_init(build).as_ref()
    }
}
