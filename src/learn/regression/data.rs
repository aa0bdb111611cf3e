//! A model's terms, evaluated on the rows of a table.

use std::collections::BTreeSet;

use super::Loss;
use super::model::Resolved;
use crate::algebra::{Monomial, Sparse};
use crate::arith::{Rational, Rationals};
use crate::error::{Error, Limit, Result};
use crate::field::{LocalField, Qp};
use crate::learn::precision::precision;
use crate::learn::robust::{self, Design};
use crate::objective::{Expression, Value};
use crate::polynomial::Polynomial;
use crate::table::{Discs, Numbers, Table};

const CELLS: Limit = Limit { what: "the number of rows times terms of the model", most: 1 << 28 };

/// One equation for each output and each row of positive weight, output by output. Its residual is linear in some
/// monomials in the parameters, which for an affine model are just the parameters.
pub(super) struct Data {
    pub field: Qp,
    pub model: Resolved,
    pub loss: Loss,
    monomials: Vec<Monomial>,
    /// Where cells are discs, this holds their centres.
    pub design: Design,
    /// The precision of each entry, in each column of the design and then the target. Empty if every cell is exact.
    precisions: Vec<Vec<Option<i64>>>,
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
        let discs = |name: &str| -> Result<_> {
            let Discs { centres, precisions } = table.column(name)?.discs(field)?;
            let precisions = rows.iter().map_while(|&row| precisions.get(row).copied()).collect();
            Ok(Discs { centres: kept(centres), precisions })
        };
        let read = |(i, name): (usize, &String)| match needed.contains(&i) {
            true => discs(name),
            false => Ok(Discs { centres: Numbers::Words(Vec::new()), precisions: Vec::new() }),
        };
        let mut inputs = model.inputs.columns().iter().enumerate().map(read).collect::<Result<Vec<_>>>()?;
        // Each column of the design is a polynomial in the inputs for each output.
        let parts = |monomial: &Monomial| -> Vec<_> {
            model.outputs.iter().map(|output| output.1.get(monomial).cloned().unwrap_or_default()).collect()
        };
        // Terms with no parameter join the target, which for this purpose is one more input.
        let mut targets = Vec::new();
        for ((target, _), known) in model.outputs.iter().zip(parts(&Monomial::default())) {
            targets.push(Sparse::variable(&Rationals, inputs.len()).add(&Rationals, &known.neg(&Rationals)));
            inputs.push(discs(target)?);
        }
        let values =
            |parts: &[Sparse<Rational>]| stack(parts.iter().map(|f| evaluate(f, &inputs, rows.len())));
        let columns = monomials.iter().map(|monomial| values(&parts(monomial))).collect();
        let digits = |parts: Vec<Sparse<Rational>>| {
            let on_row = |f, row| {
                let centre = |input: &Discs| {
                    if row < input.centres.len() { input.centres.get(row) } else { Rational::ZERO }
                };
                let centres: Vec<_> = inputs.iter().map(centre).collect();
                precision(field, f, |i| (&centres[i], inputs[i].precision(row)))
            };
            parts.iter().flat_map(|f| (0..rows.len()).map(move |row| on_row(f, row))).collect()
        };
        let target = values(&targets);
        let precisions = match inputs.iter().all(|input| input.precisions.is_empty()) {
            true => Vec::new(),
            false => monomials.iter().map(parts).chain([targets]).map(digits).collect(),
        };
        let weights = weights.map(kept).map(|weights| stack(model.outputs.iter().map(|_| weights.clone())));
        let design = Design { columns, target, weights };
        Ok(Self { field: field.clone(), model, loss: loss.clone(), monomials, design, precisions, rows })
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

    /// The precision to which the cells give each residual at a point. Empty if every cell is exact.
    pub fn precisions(&self, point: &[Rational]) -> Vec<Option<i64>> {
        let Some(target) = self.precisions.last() else { return Vec::new() };
        let order = |feature: Sparse<Rational>| self.field.order(&feature.evaluate(&Rationals, point));
        let orders: Vec<_> = self.features().map(order).chain([Some(0)]).collect();
        let least =
            |at: usize| self.precisions.iter().zip(&orders).filter_map(|(n, v)| Some(n[at]? + (*v)?)).min();
        (0..target.len()).map(least).collect()
    }

    /// The least precision, on some equations, of what a parameter multiplies.
    pub fn input_precision(&self, parameter: usize, among: impl Fn(usize) -> bool) -> Option<i64> {
        let columns = self.monomials.iter().zip(&self.precisions);
        let columns = columns.filter(|(monomial, _)| monomial.factors().any(|(i, _)| i == parameter));
        columns
            .flat_map(|(_, column)| column.iter().enumerate())
            .filter(|(at, _)| among(*at))
            .filter_map(|(_, n)| *n)
            .min()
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
        return Err(Error::Empty("the table has no rows".into()));
    }
    let Some(name) = weights else { return Ok(((0..table.rows()).collect(), None)) };
    let column = table.column(name)?;
    let weights = column.compact()?;
    if let Some(row) = (0..table.rows()).find(|&row| weights.get(row).is_negative()) {
        return Err(column.bad_cell(row, "a weight cannot be negative"));
    }
    let rows: Vec<_> = (0..table.rows()).filter(|&row| !weights.get(row).is_zero()).collect();
    if rows.is_empty() {
        return Err(Error::Empty(format!("every weight in `{name}` is zero")));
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
fn evaluate(f: &Sparse<Rational>, columns: &[Discs], rows: usize) -> Numbers {
    let in_words = || {
        let mut sums = vec![0i64; rows];
        for (monomial, c) in f.terms() {
            let mut term = vec![c.to_i64()?; rows];
            for (i, k) in monomial.factors() {
                let Numbers::Words(column) = &columns[i].centres else { return None };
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
            monomial.factors().fold(c.clone(), |term, (i, k)| term * columns[i].centres.get(row).pow(k))
        };
        f.terms().iter().map(term).sum()
    };
    in_words().map_or_else(|| Numbers::Fractions((0..rows).map(exactly).collect()), Numbers::Words)
}
