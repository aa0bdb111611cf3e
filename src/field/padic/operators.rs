//! `+`, `-`, `*` and `/`, on owned and borrowed numbers and with exact operands.

use std::ops::{Add, AddAssign, Div, DivAssign, Mul, MulAssign, Neg, Sub, SubAssign};

use super::repr::Repr;
use super::{Padic, arithmetic};
use crate::arith::Rational;
use crate::error::Result;

#[inline(always)]
#[track_caller]
fn or_panic(result: Result<Repr>) -> Repr {
    match result {
        Ok(repr) => repr,
        Err(error) => panic!("{error}"),
    }
}

macro_rules! operator {
    ($trait:ident, $method:ident, $assign_trait:ident, $assign:ident) => {
        operator!(@right $trait, $method, $assign_trait, $assign, [Padic, &Padic],
            |a, b| a.combine(&b, arithmetic::$method));
        operator!(@right $trait, $method, $assign_trait, $assign, [i64, Rational, &Rational],
            |a, b| arithmetic::$method(&a.field, &a.repr, &Repr::exact(b.into())));
        operator!(@left $trait, $method, [i64, Rational, &Rational]);
    };
    (@right $trait:ident, $method:ident, $assign_trait:ident, $assign:ident, [$($right:ty),+],
        |$a:ident, $b:ident| $repr:expr) => {$(
        impl $trait<$right> for &Padic {
            type Output = Padic;

            #[inline]
            #[track_caller]
            fn $method(self, $b: $right) -> Padic {
                let $a = self;
                self.with(or_panic($repr))
            }
        }
        impl $assign_trait<$right> for Padic {
            #[inline]
            #[track_caller]
            fn $assign(&mut self, $b: $right) {
                let $a = &*self;
                self.repr = or_panic($repr);
            }
        }
        impl $trait<$right> for Padic {
            type Output = Padic;

            #[inline]
            #[track_caller]
            fn $method(mut self, other: $right) -> Padic {
                self.$assign(other);
                self
            }
        }
    )+};
    (@left $trait:ident, $method:ident, [$($left:ty),+]) => {$(
        impl $trait<&Padic> for $left {
            type Output = Padic;

            #[track_caller]
            fn $method(self, other: &Padic) -> Padic {
                Padic::exact(&other.field, self).$method(other)
            }
        }
        impl $trait<Padic> for $left {
            type Output = Padic;

            #[track_caller]
            fn $method(self, other: Padic) -> Padic {
                self.$method(&other)
            }
        }
    )+};
}
operator!(Add, add, AddAssign, add_assign);
operator!(Sub, sub, SubAssign, sub_assign);
operator!(Mul, mul, MulAssign, mul_assign);
operator!(Div, div, DivAssign, div_assign);

impl Neg for &Padic {
    type Output = Padic;

    fn neg(self) -> Padic {
        self.with(arithmetic::neg(&self.field, &self.repr))
    }
}

impl Neg for Padic {
    type Output = Self;

    fn neg(self) -> Self {
        -&self
    }
}
