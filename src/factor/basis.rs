//! What the chain of an irreducible polynomial says about the field that it defines.

use super::descent::descend;
use crate::algebra::Dense;
use crate::arith::{Natural, Rational, Truncated};
use crate::budget::{Budget, to_the_end};
use crate::field::{LocalField, Qp};

/// What some digits of a monic integral polynomial h show of `Q_p[z]/(h)`.
pub enum Quotient {
    /// Okutsu's basis: a monic polynomial of each degree below that of h, with its order in the field. The order of a
    /// combination of them is the least among its terms.
    Field {
        ramification: u32,
        basis: Vec<(Dense<Natural>, i64)>,
    },
    Reducible,
    Undecided,
}

pub fn quotient(field: &Qp, h: &Dense<Rational>, digits: u32) -> Quotient {
    let ring = field.wide(digits);
    let h = h.map(&ring, |c| ring.integral(c));
    let decide = |budget: &Budget| {
        let (branches, is_parted) = descend(&ring, &h, digits, false, budget)?;
        Some(match &branches[..] {
            _ if !is_parted => Quotient::Undecided,
            [only] => Quotient::Field {
                ramification: only.chain.ramification as u32,
                basis: only.chain.basis(h.degree()),
            },
            _ => Quotient::Reducible,
        })
    };
    to_the_end(decide)
}
