//! A model's terms, evaluated on the rows of a table.

use std::collections::BTreeSet;

use super::Loss;
use super::model::Resolved;
use crate::arith::{Rational, Rationals};
use crate::error::{Error, Limit, Result};
use crate::field::Qp;
use crate::learn::robust::{self, Design};
use crate::objective::{Expression, Value};
use crate::polynomial::{Monomial, Polynomial, Sparse};
use crate::table::{Numbers, Table};

const CELLS: Limit = Limit { what: "the number of rows times terms of the model", most: 1 << 28 };

/// One equation for each output and each row of positive weight, output by output. Its residual is linear in some
/// monomials in the parameters, which for an affine model are just the parameters.
pub(super) struct Data {
    pub field: Qp,
    pub model: Resolved,
    pub loss: Loss,
    monomials: Vec<Monomial>,
    pub design: Design,
    /// The rows of the table that have positive weight.
    rows: Vec<usize>,
}

impl Data {
    pub fn new(
        field: &Qp,
        model: Resolved,
        loss: &Loss,
        weights: Option<&str>,
        table: &Table,
    ) -> Result<Self> {
        loss.validate()?;
        let (rows, weights) = weighted_rows(table, weights)?;
        let kept =
            |numbers: Numbers| if rows.len() == table.rows() { numbers } else { numbers.select(&rows) };
        let terms = || model.outputs.iter().flat_map(|output| &output.1);
        let higher: BTreeSet<_> = terms().map(|term| term.0.clone()).filter(|m| m.degree() > 1).collect();
        let monomials: Vec<_> =
            (0..model.parameters.len()).map(|i| Monomial::power(i, 1)).chain(higher).collect();
        CELLS.check(rows.len().saturating_mul(model.outputs.len() * monomials.len()))?;

        let needed: BTreeSet<_> = terms().flat_map(|term| term.1.variables()).collect();
        let read = |(i, name): (usize, &String)| match needed.contains(&i) {
            true => table.column(name)?.compact().map(kept),
            false => Ok(Numbers::Words(Vec::new())),
        };
        let mut inputs = model.inputs.columns().iter().enumerate().map(read).collect::<Result<Vec<_>>>()?;
        let column = |monomial: &Monomial| {
            let part = |terms: &super::model::Terms| {
                evaluate(terms.get(monomial).unwrap_or(&Sparse::default()), &inputs, rows.len())
            };
            stack(model.outputs.iter().map(|output| part(&output.1)))
        };
        let columns = monomials.iter().map(column).collect();
        // Terms with no parameter join the target, which for this purpose is one more input.
        let mut targets = Vec::new();
        for (target, terms) in &model.outputs {
            let known = terms.get(&Monomial::default()).cloned().unwrap_or_default();
            let rest = Sparse::variable(&Rationals, inputs.len()).add(&Rationals, &known.neg(&Rationals));
            inputs.push(kept(table.column(target)?.compact()?));
            targets.push(evaluate(&rest, &inputs, rows.len()));
            inputs.pop();
        }
        let weights = weights.map(kept).map(|weights| stack(model.outputs.iter().map(|_| weights.clone())));
        let design = Design { columns, target: stack(targets.into_iter()), weights };
        Ok(Self { field: field.clone(), model, loss: loss.clone(), monomials, design, rows })
    }

    pub fn equations(&self) -> usize {
        self.rows.len() * self.model.outputs.len()
    }

    pub fn dimension(&self) -> usize {
        self.model.parameters.len()
    }

    pub fn is_affine(&self) -> bool {
        self.monomials.len() == self.dimension()
    }

    /// The row of the table that an equation comes from.
    pub fn row(&self, equation: usize) -> usize {
        self.rows[equation % self.rows.len()]
    }

    /// The order of each residual at a point.
    pub fn orders(&self, point: &[Rational]) -> Vec<Option<i64>> {
        let values: Vec<_> = self.features().map(|feature| feature.evaluate(&Rationals, point)).collect();
        robust::orders(&self.field, &self.design, &values)
    }

    /// The loss at a point.
    pub fn value(&self, point: &[Rational]) -> Value {
        self.loss.value(&self.field, &self.design, &self.orders(point))
    }

    /// How each monomial changes with each parameter, at a point.
    pub fn slopes(&self, point: &[Rational]) -> Vec<Vec<Rational>> {
        let slope = |i| self.features().map(move |f| f.derivative(&Rationals, i).evaluate(&Rationals, point));
        (0..point.len()).map(|i| slope(i).collect()).collect()
    }

    fn features(&self) -> impl Iterator<Item = Sparse<Rational>> {
        self.monomials.iter().map(|monomial| Sparse::new(&Rationals, [(monomial.clone(), Rational::ONE)]))
    }

    /// The loss of some equations, as an expression in the parameters.
    pub fn objective(&self, equations: impl Iterator<Item = usize>) -> Expression {
        self.loss.expression(equations.map(|at| {
            let terms =
                self.monomials.iter().cloned().zip(self.design.columns.iter().map(|column| column.get(at)));
            let residual =
                Sparse::new(&Rationals, terms.chain([(Monomial::default(), -self.design.target.get(at))]));
            (
                Expression::norm(Polynomial::new(self.model.parameters.clone(), residual)),
                self.design.weight(at),
            )
        }))
    }
}

/// The rows of positive weight, and the weights of all.
fn weighted_rows(table: &Table, weights: Option<&str>) -> Result<(Vec<usize>, Option<Numbers>)> {
    if table.rows() == 0 {
        return Err(Error::Invalid("the table has no rows".into()));
    }
    let Some(name) = weights else { return Ok(((0..table.rows()).collect(), None)) };
    let column = table.column(name)?;
    let weights = column.compact()?;
    if let Some(row) = (0..table.rows()).find(|&row| weights.get(row).is_negative()) {
        return Err(column.bad_cell(row, "a weight cannot be negative"));
    }
    let rows: Vec<_> = (0..table.rows()).filter(|&row| !weights.get(row).is_zero()).collect();
    if rows.is_empty() {
        return Err(Error::Invalid(format!("every weight in `{name}` is zero")));
    }
    Ok((rows, Some(weights)))
}

fn stack(parts: impl Iterator<Item = Numbers>) -> Numbers {
    let join = |above, below| match (above, below) {
        (Numbers::Words(above), Numbers::Words(below)) => Numbers::Words([above, below].concat()),
        (above, below) => Numbers::Fractions([above, below].map(Numbers::into_rationals).concat()),
    };
    parts.reduce(join).expect("a model has an output")
}

/// A polynomial in some columns, on each row.
fn evaluate(f: &Sparse<Rational>, columns: &[Numbers], rows: usize) -> Numbers {
    let in_words = || {
        let mut sums = vec![0i64; rows];
        for (monomial, c) in f.terms() {
            let mut term = vec![c.to_i64()?; rows];
            for (i, k) in monomial.factors() {
                let Numbers::Words(column) = &columns[i] else { return None };
                for (term, x) in term.iter_mut().zip(column) {
                    *term = term.checked_mul(x.checked_pow(k)?)?;
                }
            }
            for (sum, term) in sums.iter_mut().zip(term) {
                *sum = sum.checked_add(term)?;
            }
        }
        Some(sums)
    };
    let exactly = |row| {
        let term = |(monomial, c): &(Monomial, Rational)| {
            monomial.factors().fold(c.clone(), |term, (i, k)| term * columns[i].get(row).pow(k))
        };
        f.terms().iter().map(term).sum()
    };
    in_words().map_or_else(|| Numbers::Fractions((0..rows).map(exactly).collect()), Numbers::Words)
}
