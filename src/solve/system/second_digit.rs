//! The condition that a form's second digit puts on a singular locus modulo π.
//!
//! If each `hᵢ` is a multiple of π at every solution, and `f = Σ aᵢⱼ·hᵢ·hⱼ + π·c`, then `c` is such a multiple too.
//! And if every derivative of `f` is a multiple of π, the first digits of a point give two digits of the value.

use crate::algebra::ideal::Span;
use crate::algebra::{Monomial, Sparse};
use crate::arith::{FiniteField, Ring, Truncated};
use crate::budget::Budget;
use crate::cell::system::{Digit, Exact, Reduced, System, reduce, shift};
use crate::cell::{count_up_to, of_degree};
use crate::field::LocalField;

const MOST_MULTIPLES: f64 = 500.0;
/// For a smaller prime, a cell is as quickly built as tested.
const LEAST_PRIME: u32 = 11;
/// The most zeros modulo π that are listed to be tested.
pub const MOST_TESTED: usize = 1 << 16;

/// Forms modulo π² whose reductions are p-th powers, such as `x^p + y^p − 1`. Each is constant on a class modulo π, so
/// one value can rule out a cell whose own forms would have about p terms for each variable.
pub struct Inseparable<K: LocalField> {
    ring: K::Wide,
    forms: Vec<Sparse<<K::Wide as Ring>::Elem>>,
}

impl<K: LocalField> Inseparable<K> {
    /// Those in the `occurring` variables alone, if there are any and the zeros modulo π are likely to be few enough.
    pub fn of(field: &K, system: &System<K>, occurring: &[usize]) -> Option<Self> {
        let p = u32::try_from(field.prime().get()).ok().filter(|&p| p >= LEAST_PRIME)?;
        let is_power =
            |g: &Reduced<K>| g.terms().iter().flat_map(|term| term.0.factors()).all(|it| it.1 % p == 0);
        system.reductions.iter().any(is_power).then_some(())?;
        let (ring, dimension) = (field.wide(2), occurring.len().saturating_sub(system.forms.len()));
        (ring.residues().size().pow(dimension) <= MOST_TESTED.into()).then_some(())?;
        let powers = system.forms.iter().zip(&system.reductions).filter(|pair| is_power(pair.1));
        let mut forms = Vec::from_iter(powers.map(|(f, _)| f.map(&ring, |c| ring.integral(c))));
        forms.retain(|f| f.variables().iter().all(|i| occurring.contains(i)));
        (!forms.is_empty()).then_some(Self { ring, forms })
    }

    /// Whether they vanish on the class of a zero modulo π.
    pub fn vanish_at(&self, zero: &[Digit<K>]) -> bool {
        let point = Vec::from_iter(zero.iter().map(|x| self.ring.digit(x)));
        self.forms.iter().all(|f| self.ring.is_zero(&f.evaluate(&self.ring, &point)))
    }
}

/// `c` modulo π, for a primitive `f` in `n` variables whose reduction lies in the square of the ideal of `locus`.
pub fn condition<K: LocalField>(
    field: &K,
    ring: &K::Wide,
    f: &Exact<K>,
    locus: &[Reduced<K>],
    n: usize,
    budget: &Budget,
) -> Option<Reduced<K>> {
    let (exact, residues, reduction) = (field.exact(), ring.residues(), reduce::<K>(ring, f));
    // A label calls each member of the locus by a further variable.
    let mut span = Span::new(residues);
    for (i, j) in (0..locus.len()).flat_map(|i| (0..=i).map(move |j| (i, j))) {
        let Some(room) = reduction.degree().checked_sub(locus[i].degree() + locus[j].degree()) else {
            continue;
        };
        (count_up_to(n, room) <= MOST_MULTIPLES).then_some(())?;
        let (product, name) =
            (locus[i].mul(residues, &locus[j]), Monomial::from_iter([(n + i, 1), (n + j, 1)]));
        for monomial in (0..=room).flat_map(|degree| of_degree(n, degree)) {
            let [label, term] =
                [monomial.times(&name), monomial].map(|m| Sparse::new(residues, [(m, residues.one())]));
            budget.charge(span.cost() / 4)?;
            span.insert(product.mul(residues, &term), label, budget)?;
        }
    }
    let lifted = |g: &Reduced<K>| g.map(exact, |c| ring.lift(&ring.digit(c)));
    let minus = lifted(&span.insert(reduction, Sparse::default(), budget)??);
    let minus = locus
        .iter()
        .zip(n..)
        .try_fold(minus, |g, (h, i)| g.substitute_while(exact, i, &lifted(h), budget))?;
    Some(reduce::<K>(ring, &shift(field, &f.add(exact, &minus), -1)))
}
