//! Many polynomials on many polydiscs.

use super::dominant::Dominant;
use super::inexact::fixed_valuation;
use super::valuations::{OPEN, Valuations};
use crate::error::Result;
use crate::field::{LocalField, Qp};
use crate::polynomial::{Names, Polynomial, Sparse, Uncertainty};
use crate::space::Polydisc;

/// Polynomials made ready for taking their norms on many polydiscs.
#[derive(Debug)]
pub struct Norms<K: LocalField = Qp> {
    field: K,
    names: Names,
    dimension: usize,
    polynomials: Vec<(Sparse<K::Element>, Option<Box<Uncertainty>>)>,
}

impl<K: LocalField> Norms<K> {
    /// Prepares `polynomials`.
    pub fn new(field: &K, polynomials: &[Polynomial]) -> Result<Self> {
        let names = Names::union(polynomials.iter().map(|f| &f.names));
        let polynomials =
            polynomials.iter().map(|f| f.over(&names).and_then(|f| Ok((f.in_field(field)?, f.uncertainty))));
        let polynomials = polynomials.collect::<Result<_>>()?;
        Ok(Self { field: field.clone(), dimension: names.len(), names, polynomials })
    }

    pub(crate) fn from_sparse(field: &K, polynomials: Vec<Sparse<K::Element>>, dimension: usize) -> Self {
        let polynomials = polynomials.into_iter().map(|f| (f, None)).collect();
        Self { field: field.clone(), names: Names::default(), dimension, polynomials }
    }

    /// The names of the variables, in coordinate order.
    pub fn variables(&self) -> &[String] {
        &self.names
    }

    /// The valuation of each polynomial on each polydisc.
    pub fn valuations(&self, discs: &[Polydisc<K>]) -> Result<Valuations> {
        let mut exceptions = rustc_hash::FxHashMap::default();
        for (i, disc) in discs.iter().enumerate() {
            disc.check_in(&self.field, if self.dimension == 0 { disc.dimension() } else { self.dimension })?;
            for (j, (f, uncertainty)) in self.polynomials.iter().enumerate() {
                let stated = Dominant::of(f.terms().iter().map(|(m, c)| (m, c)), disc);
                exceptions.insert((i, j), fixed_valuation(stated, uncertainty.as_deref(), disc, &[])?);
            }
        }
        let (discs, polynomials, ramification) =
            (discs.len(), self.polynomials.len(), self.field.ramification());
        Ok(Valuations {
            discs,
            polynomials,
            ramification,
            lanes: 1,
            cells: vec![OPEN; discs * polynomials],
            exceptions,
        })
    }
}
