//! Reading a local form.

use super::Support;
use crate::arith::Truncated;

/// Divides out the content of a form whose lowest `known` digits are right, and returns its order. `None`
/// means that those digits are all zero, so that the form must be worked out again with more.
#[inline]
pub fn make_primitive<R: Truncated>(ring: &R, form: &mut [R::Elem], known: u32) -> Option<u32> {
    if form.iter().any(|c| ring.is_unit(c)) {
        return Some(0);
    }
    // Nearly always the content is π itself, and testing for that is cheaper than finding every order.
    form.iter_mut().for_each(|c| *c = ring.shift_down(c, 1));
    let more =
        if form.iter().any(|c| ring.is_unit(c)) { 0 } else { form.iter().map(|c| ring.order(c)).min()? };
    if more + 1 >= known {
        return None;
    }
    if more > 0 {
        form.iter_mut().for_each(|c| *c = ring.shift_down(c, more));
    }
    Some(more + 1)
}

/// What kind of polynomial the reduction `ḡ` of a primitive form is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reduction {
    /// It stays nonzero however the free variables are fixed, so the norm can get no smaller.
    Settled,
    /// `c + s·u` in one variable.
    Lone,
    /// Affine in several variables.
    Affine,
    Curved,
}

impl Reduction {
    /// A `frozen` variable shrinks no further, and so is never fixed.
    #[inline]
    pub fn of<R: Truncated>(
        ring: &R,
        support: &Support,
        form: &[R::Elem],
        frozen: impl Fn(usize) -> bool,
    ) -> Self {
        let (linear, higher) = form[1..].split_at(support.dimension());
        if higher.iter().any(|c| ring.is_unit(c)) {
            let free =
                (0..support.dimension()).any(|i| !frozen(i) && Self::Curved.involves(ring, support, form, i));
            return if free { Self::Curved } else { Self::Settled };
        }
        let (mut count, mut stuck) = (0, false);
        for (i, c) in linear.iter().enumerate() {
            let unit = ring.is_unit(c);
            count += u32::from(unit);
            stuck |= unit & frozen(i);
        }
        match count {
            _ if stuck => Self::Settled,
            0 => Self::Settled,
            1 => Self::Lone,
            _ => Self::Affine,
        }
    }

    /// Whether a variable occurs in `ḡ`. If not, shrinking it alone changes neither the norm nor `ḡ`.
    #[inline(always)]
    pub fn involves<R: Truncated>(
        self,
        ring: &R,
        support: &Support,
        form: &[R::Elem],
        variable: usize,
    ) -> bool {
        match self {
            Self::Settled => false,
            Self::Lone | Self::Affine => ring.is_unit(&form[1 + variable]),
            Self::Curved => support
                .multiples(variable)
                .iter()
                .any(|multiple| ring.is_unit(&form[multiple.place as usize])),
        }
    }
}
