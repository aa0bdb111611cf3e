//! From the inputs of a row to one prediction.

use num_bigint::BigUint;
use rustc_hash::FxHashSet;

use crate::arith::{Rational, Rationals};
use crate::error::{Error, Result};
use crate::field::{Padic, Qp};
use crate::learn::precision::{least_order, precision};
use crate::learn::{DiscModel, Graph, Inputs, Predictions};
use crate::objective::{Expression, Formula, Function};
use crate::polynomial::Polynomial;
use crate::space::Polydisc;
use crate::table::Table;

/// The rows whose norms are taken at a time.
const CHUNK: usize = 1 << 14;

/// How one target follows from the inputs.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Rule {
    /// A p-adic number. Coefficients with an `O(p^n)` give predictions with only the digits that follow.
    Padic(Polynomial),
    /// As [`Padic`](Self::Padic), on the rows where all the further polynomials vanish. They are the relations
    /// among the fitted rows, so the data fix no digit elsewhere.
    Partial(Polynomial, Vec<Polynomial>),
    /// A real number.
    Real(Expression),
    /// A label with a score for each class. The probabilities are the softmax of the scores, which for two classes
    /// is the sigmoid of their difference.
    Class(Vec<(String, Expression)>),
    /// A formula with no function in it, to which the target is congruent modulo a number. Modulo 0 it is equal.
    Law(Graph, BigUint),
    /// A formula on a p-adic wire.
    PadicGraph(Graph),
    /// A formula on a real wire.
    RealGraph(Graph),
    /// As [`Class`](Self::Class), with a formula on a real wire for each score.
    ClassGraph(Vec<(String, Graph)>),
    /// A sum of weights on polydiscs, which gives a real number or a class.
    Discs(DiscModel),
}

/// The same classes, with a function of each one's score.
pub(super) fn each_class<A, B>(
    classes: &[(String, A)],
    score: impl Fn(&A) -> Result<B>,
) -> Result<Vec<(String, B)>> {
    classes.iter().map(|(label, own)| Ok((label.clone(), score(own)?))).collect()
}

fn prime(field: Option<&Qp>) -> Result<&Qp> {
    field.ok_or_else(|| Error::Malformed("the model is p-adic, so it needs a prime".into()))
}

impl Rule {
    /// The formulas, if the rule has any.
    pub fn graphs(&self) -> Vec<&Graph> {
        match self {
            Self::Law(graph, _) | Self::PadicGraph(graph) | Self::RealGraph(graph) => vec![graph],
            Self::ClassGraph(classes) => classes.iter().map(|class| &class.1).collect(),
            _ => Vec::new(),
        }
    }

    /// The name of each class, if it is a classifier.
    pub(super) fn labels(&self) -> Option<Vec<&String>> {
        match self {
            Self::Class(classes) => Some(classes.iter().map(|class| &class.0).collect()),
            Self::ClassGraph(classes) => Some(classes.iter().map(|class| &class.0).collect()),
            _ => None,
        }
    }

    /// Whether the input with this number occurs in it.
    pub(crate) fn reads(&self, input: usize) -> bool {
        let in_polynomial = |f: &Polynomial| f.occurring().contains(&input);
        let in_expression =
            |e: &Expression| e.formula.any(&|node| matches!(node, Formula::Input(f) if in_polynomial(f)));
        match self {
            Self::Padic(f) => in_polynomial(f),
            Self::Partial(f, conditions) => conditions.iter().chain([f]).any(in_polynomial),
            Self::Real(expression) => in_expression(expression),
            Self::Class(classes) => classes.iter().any(|class| in_expression(&class.1)),
            _ => self.graphs().iter().any(|graph| graph.reads(input)),
        }
    }

    pub(super) fn over(self, field: Option<&Qp>, inputs: &Inputs) -> Result<Self> {
        let expression = |e: &Expression| prime(field).and_then(|_| e.with_variables(inputs.variables()));
        let has = |test: &dyn Fn(&Graph) -> bool| self.graphs().iter().any(|graph| graph.any(&test));
        if has(&|node| !node.is_portable()) {
            return Err(Error::Unsupported(
                "a model's graph cannot have max, min, sigmoid, softplus or a whole power past 2^31".into(),
            ));
        }
        if has(&|node| matches!(node, Graph::Input(i) if *i >= inputs.columns().len())) {
            return Err(Error::Malformed("a formula has an input that is not among the columns".into()));
        }
        if has(&|node| matches!(node, Graph::Apply(Function::Abs, _))) || matches!(self, Self::PadicGraph(_))
        {
            prime(field)?;
        }
        if self.labels().is_some_and(|labels| labels.is_empty()) {
            return Err(Error::Malformed("a classifier needs a class".into()));
        }
        let polynomial = |f: &Polynomial| f.in_field(prime(field)?).and_then(|_| f.over(&inputs.names));
        Ok(match self {
            Self::Padic(f) => Self::Padic(polynomial(&f)?),
            Self::Partial(f, conditions) => {
                Self::Partial(polynomial(&f)?, conditions.iter().map(polynomial).collect::<Result<_>>()?)
            }
            Self::Real(e) => Self::Real(expression(&e)?),
            Self::Class(classes) => Self::Class(each_class(&classes, expression)?),
            Self::Discs(model)
                if !FxHashSet::from_iter(inputs.columns())
                    .is_superset(&FxHashSet::from_iter(model.columns())) =>
            {
                return Err(Error::Malformed("the model reads a column that is not among its inputs".into()));
            }
            other => other,
        })
    }

    pub(super) fn predict(&self, field: Option<&Qp>, inputs: &Inputs, table: &Table) -> Result<Predictions> {
        let by_expression = |expression: &Expression| reals(expression, prime(field)?, inputs, table);
        // Only a norm needs exact inputs, and a large float is not one.
        let by_graph = |graph: &Graph| match graph.any(&|node| matches!(node, Graph::Apply(Function::Abs, _)))
        {
            true => each_row(graph, inputs, table, |row| Ok(graph.real(field, row))),
            false => floats(graph, inputs, table),
        };
        Ok(match self {
            Self::Padic(f) => Predictions::Padic(numbers(f, prime(field)?, inputs, table)?),
            Self::Partial(f, conditions) => {
                let values = |f| numbers(f, prime(field)?, inputs, table);
                let mut known: Vec<_> = values(f)?.into_iter().map(Some).collect();
                for condition in conditions {
                    for (x, value) in known.iter_mut().zip(values(condition)?) {
                        x.take_if(|_| !value.is_zero());
                    }
                }
                Predictions::Partial(known)
            }
            Self::Discs(model) => model.predict(table)?,
            Self::Real(expression) => Predictions::Real(by_expression(expression)?),
            Self::Class(classes) => Predictions::of_scores(each_class(classes, by_expression)?),
            Self::Law(graph, modulus) => {
                Predictions::Exact(each_row(graph, inputs, table, |row| graph.exact(row))?, modulus.clone())
            }
            Self::PadicGraph(graph) => {
                Predictions::Padic(each_row(graph, inputs, table, |row| graph.padic(prime(field)?, row))?)
            }
            Self::RealGraph(graph) => Predictions::Real(by_graph(graph)?),
            Self::ClassGraph(classes) => Predictions::of_scores(each_class(classes, by_graph)?),
        })
    }
}

fn floats(graph: &Graph, inputs: &Inputs, table: &Table) -> Result<Vec<f64>> {
    let read = |i| if graph.reads(i) { inputs.reals(table, i) } else { Ok(Vec::new()) };
    let columns = (0..inputs.columns().len()).map(read).collect::<Result<Vec<_>>>()?;
    Ok((0..table.rows()).map(|row| graph.float(&|i| columns[i][row])).collect())
}

fn each_row<T>(
    graph: &Graph,
    inputs: &Inputs,
    table: &Table,
    value: impl Fn(&[Rational]) -> Result<T>,
) -> Result<Vec<T>> {
    let rows = inputs.rows(table, |i| graph.reads(i))?;
    rows.zip(1..)
        .map(|(row, number): (_, usize)| {
            value(&row).map_err(|error| Error::In { place: format!("row {number}"), cause: error.into() })
        })
        .collect()
}

fn numbers(f: &Polynomial, field: &Qp, inputs: &Inputs, table: &Table) -> Result<Vec<Padic>> {
    let occurring = f.occurring();
    let read = |(i, name): (usize, &String)| {
        occurring.contains(&i).then(|| table.column(name)?.discs(field)).transpose()
    };
    let columns = inputs.columns().iter().enumerate().map(read).collect::<Result<Vec<_>>>()?;
    let has_discs = columns.iter().flatten().any(|column| !column.precisions.is_empty());
    let number = |row: usize| {
        let centres: Vec<_> = columns
            .iter()
            .map(|column| column.as_ref().map_or(Rational::ZERO, |c| c.centres.get(row)))
            .collect();
        let cell = |i: usize| (&centres[i], columns[i].as_ref().and_then(|column| column.precision(row)));
        let errors = f.uncertainty.iter().flat_map(|uncertainty| uncertainty.precisions());
        let known = errors.filter_map(|(monomial, n)| Some(n + least_order(field, monomial, cell)?));
        let value = f.exact.evaluate(&Rationals, &centres);
        known
            .chain(has_discs.then(|| precision(field, &f.exact, cell)).flatten())
            .min()
            .map_or_else(|| Ok(Padic::exact(field, &value)), |digits| Padic::new(field, &value, digits))
    };
    (0..table.rows()).map(number).collect()
}

fn reals(expression: &Expression, field: &Qp, inputs: &Inputs, table: &Table) -> Result<Vec<f64>> {
    let mut occurring = Vec::new();
    expression.formula.for_each_norm(&mut |f| occurring.extend(f.occurring()));
    let (mut rows, mut reals) =
        (inputs.rows(table, |i| occurring.contains(&i))?, Vec::with_capacity(table.rows()));
    while reals.len() < table.rows() {
        let points: Vec<_> = rows.by_ref().take(CHUNK).map(|row| Polydisc::point(field, row)).collect();
        reals.extend(expression.floats(field, &points)?);
    }
    Ok(reals)
}
