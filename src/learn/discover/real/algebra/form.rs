//! Formulas as sums of products of powers, whose numbers are either fixed or still to be fitted.

use std::f64::consts::FRAC_PI_2;
use std::ops::Mul;

use crate::objective::Function::{self, Cos, Exp, Sin, Tanh};
use crate::sort::Arrange;

/// A coefficient or an exponent.
#[derive(Clone, Copy, Debug)]
pub struct Number {
    pub value: f64,
    pub is_free: bool,
}

pub fn fixed(value: f64) -> Number {
    Number { value, is_free: false }
}

pub fn free(value: f64) -> Number {
    Number { value, is_free: true }
}

impl Number {
    pub fn is(self, value: f64) -> bool {
        !self.is_free && self.value == value
    }

    pub fn is_whole(self) -> bool {
        !self.is_free && self.value.fract() == 0.0
    }

    pub fn plus(self, other: Self) -> Self {
        let value = if self == other * fixed(-1.0) { 0.0 } else { self.value + other.value };
        Self { value, is_free: self.is_free || other.is_free }
    }

    pub fn pow(self, power: Self) -> Self {
        Self { value: self.value.powf(power.value), is_free: self.is_free || power.is_free && !self.is(1.0) }
    }
}

impl Mul for Number {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        let value = self.value * other.value;
        let value = if fixed(value) == fixed(value.round()) { value.round() } else { value };
        Self { value, is_free: self.is_free || other.is_free }
    }
}

/// Equal but for rounding.
impl PartialEq for Number {
    fn eq(&self, other: &Self) -> bool {
        (self.value - other.value).abs() <= 1e-13 * self.value.abs()
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Base {
    Input(usize),
    Group(Sum),
    Apply(Function, Sum),
}

impl Base {
    pub fn inner(&self) -> Option<&Sum> {
        if let Self::Group(sum) | Self::Apply(_, sum) = self { Some(sum) } else { None }
    }

    pub fn inner_mut(&mut self) -> Option<&mut Sum> {
        if let Self::Group(sum) | Self::Apply(_, sum) = self { Some(sum) } else { None }
    }

    pub fn pow(self, power: Number) -> Term {
        Term { scale: fixed(1.0), factors: vec![(self, power)] }
    }

    fn rank(&self) -> (usize, usize) {
        match self {
            Self::Input(i) => (0, *i),
            Self::Group(_) => (1, 0),
            Self::Apply(function, _) => (2, *function as usize),
        }
    }
}

/// A coefficient times powers.
#[derive(Clone, Debug, PartialEq)]
pub struct Term {
    pub scale: Number,
    pub factors: Vec<(Base, Number)>,
}

impl From<Number> for Term {
    fn from(scale: Number) -> Self {
        Self { scale, factors: Vec::new() }
    }
}

impl<T: Into<Term>> Mul<T> for Term {
    type Output = Self;

    fn mul(mut self, other: T) -> Self {
        let other = other.into();
        self.scale = self.scale * other.scale;
        for (base, power) in other.factors {
            match self.factors.iter_mut().find(|own| own.0 == base) {
                Some(own) => own.1 = own.1.plus(power),
                None => self.factors.push((base, power)),
            }
        }
        self.factors.retain(|factor| !factor.1.is(0.0));
        self
    }
}

impl Term {
    pub fn one() -> Self {
        fixed(1.0).into()
    }

    pub fn input(i: usize, power: f64) -> Self {
        Base::Input(i).pow(fixed(power))
    }

    pub fn pow(mut self, power: Number) -> Self {
        self.scale = self.scale.pow(power);
        self.factors.iter_mut().for_each(|factor| factor.1 = factor.1 * power);
        self
    }

    pub fn apply(self, function: Function) -> Self {
        Sum(vec![self]).apply(function)
    }

    pub fn is_reciprocal(&self) -> bool {
        !self.factors.is_empty() && self.factors.iter().all(|factor| factor.1.value < 0.0)
    }

    /// The exponent of a base, which is zero if it is absent.
    pub fn power_of(&self, base: &Base) -> Number {
        self.factors.iter().find(|factor| factor.0 == *base).map_or(fixed(0.0), |factor| factor.1)
    }

    fn normal(self) -> Self {
        let power = |(base, power): (Base, Number)| match base {
            Base::Input(_) => base.pow(power),
            Base::Group(sum) => match sum.normal() {
                sum if sum.0.is_empty() => fixed(0f64.powf(power.value)).into(),
                // The root of a square is not what was squared.
                Sum(mut only)
                    if only.len() == 1
                        && (power.is_whole()
                            || only[0].scale.value > 0.0
                                && only[0].factors.iter().all(|factor| factor.1.value % 2.0 != 0.0)) =>
                {
                    only.remove(0).pow(power)
                }
                sum => sum.pow(power),
            },
            Base::Apply(Exp, sum) => (sum * power).normal().called(Exp),
            Base::Apply(function, sum) => sum.normal().called(function).pow(power),
        };
        let mut term = self.factors.into_iter().map(power).fold(Self::from(self.scale), Self::mul);
        term.factors.arrange_by(|a, b| a.0.rank().cmp(&b.0.rank()));
        term
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Sum(pub Vec<Term>);

impl<T: Into<Term>> Mul<T> for Sum {
    type Output = Self;

    fn mul(self, other: T) -> Self {
        let other = other.into();
        Self(self.0.into_iter().map(|term| term * other.clone()).collect())
    }
}

impl Sum {
    pub fn pow(self, power: Number) -> Term {
        Base::Group(self).pow(power)
    }

    pub fn apply(self, function: Function) -> Term {
        Base::Apply(function, self).pow(fixed(1.0))
    }

    /// Itself and every sum within it, parents first.
    pub fn sums(&self) -> Vec<&Self> {
        let inner = self.0.iter().flat_map(|term| &term.factors).filter_map(|factor| factor.0.inner());
        [self].into_iter().chain(inner.flat_map(Self::sums)).collect()
    }

    /// A copy with a change to the sum at this index of its [`sums`](Self::sums).
    pub fn edited(&self, mut site: usize, edit: impl FnOnce(&mut Self)) -> Self {
        let mut copy = self.clone();
        edit(copy.find(&mut site).expect("the site is one of its sums"));
        copy
    }

    fn find(&mut self, site: &mut usize) -> Option<&mut Self> {
        let Some(later) = site.checked_sub(1) else { return Some(self) };
        *site = later;
        let factors = self.0.iter_mut().flat_map(|term| &mut term.factors);
        factors.filter_map(|factor| factor.0.inner_mut()).find_map(|inner| inner.find(site))
    }

    pub fn reads(&self, input: usize) -> bool {
        let mut terms = self.sums().into_iter().flat_map(|sum| &sum.0);
        terms.any(|term| term.power_of(&Base::Input(input)).value != 0.0)
    }

    /// The free numbers in the order of their slopes, each with whether it is an exponent.
    pub fn unknowns(&mut self) -> Vec<(&mut Number, bool)> {
        let mut all = Vec::new();
        for Term { scale, factors } in &mut self.0 {
            all.push((scale, false));
            for (base, power) in factors {
                all.extend(base.inner_mut().into_iter().flat_map(Self::unknowns));
                all.push((power, true));
            }
        }
        all.retain(|number| number.0.is_free);
        all
    }

    /// The same function with like terms and factors gathered, and no idle brackets or vanishing parts.
    pub fn normal(self) -> Self {
        let mut terms: Vec<Term> = Vec::new();
        for term in self.0.into_iter().map(Term::normal) {
            let parts = match &term.factors[..] {
                [(Base::Group(sum), power)] if power.is(1.0) && term.scale.is(term.scale.value.signum()) => {
                    (sum.clone() * term.scale).0
                }
                _ => vec![term],
            };
            for part in parts {
                match terms.iter_mut().find(|like| like.factors == part.factors) {
                    Some(like) => like.scale = like.scale.plus(part.scale),
                    None => terms.push(part),
                }
            }
        }
        terms.retain(|term| !term.scale.is(0.0));
        Self(terms)
    }

    /// A function of it, with whatever constant and sign can be taken out.
    fn called(mut self, mut function: Function) -> Term {
        let mut outside = fixed(1.0);
        let place = self.0.iter().position(|term| term.factors.is_empty());
        let constant = place.map_or(fixed(0.0), |place| self.0[place].scale);
        let (image, turns) =
            (Number { value: function.at(constant.value), ..constant }, constant * fixed(1.0 / FRAC_PI_2));
        match (function, place) {
            _ if self.0.len() == usize::from(place.is_some()) => return image.into(),
            (Exp, Some(place)) => outside = (self.0.remove(place), image).1,
            (Sin | Cos, Some(place)) if turns.is_whole() => {
                let turns = (turns.value + f64::from(function == Cos)).rem_euclid(4.0) as usize;
                self.0.remove(place);
                (function, outside) = ([Sin, Cos][turns % 2], fixed([1.0, -1.0][turns / 2]));
            }
            _ => {}
        }
        if matches!(function, Sin | Cos | Tanh) && self.0[0].scale.value < 0.0 {
            self = self * fixed(-1.0);
            outside = outside * fixed(if function == Cos { 1.0 } else { -1.0 });
        }
        self.apply(function) * outside
    }

    /// With the coefficients free, and the `exponents` too, but for those that a factor outside brackets stands for.
    pub fn loosened(mut self, exponents: bool) -> Self {
        self.loosen(exponents, None);
        self
    }

    fn loosen(&mut self, exponents: bool, anchor: Option<usize>) {
        for (place, Term { scale, factors }) in self.0.iter_mut().enumerate() {
            let is_loose = anchor != Some(place);
            scale.is_free = is_loose;
            for (base, power) in factors {
                power.is_free |= exponents && is_loose && !matches!(base, Base::Apply(Exp, _));
                match base {
                    Base::Input(_) => {}
                    Base::Apply(_, sum) => sum.loosen(exponents, None),
                    Base::Group(sum) => {
                        let anchor = sum.0.iter().position(|term| term.scale.value.abs() == 1.0).unwrap_or(0);
                        let size = sum.0.get(anchor).map_or(1.0, |term| term.scale.value.abs());
                        sum.0.iter_mut().for_each(|term| term.scale.value /= size);
                        scale.value *= size.powf(power.value);
                        sum.loosen(exponents, Some(anchor));
                    }
                }
            }
        }
    }
}
