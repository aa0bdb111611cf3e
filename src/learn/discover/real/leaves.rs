//! The columns that real wires start from: real inputs, or norms of p-adic ones.

use std::sync::Arc;
use std::time::Duration;

use crate::arith::Rational;
use crate::budget::Limits;
use crate::error::Result;
use crate::field::Qp;
use crate::learn::approximator::{Search, Target};
use crate::learn::{Graph, Interaction, Structure};
use crate::table::Numbers;

/// The time for learning the polynomials of each degree.
const PATIENCE: Duration = Duration::from_millis(1500);

/// A formula with no real weight in it, and its value on each row.
pub struct Leaf {
    pub graph: Graph,
    pub values: Vec<f64>,
}

/// The leaves of one table.
pub struct Leaves {
    /// The inputs, or with a field the learned norms and then those of the inputs.
    known: Vec<(Structure, Arc<Leaf>)>,
    /// How many norms were learned.
    pub learned: usize,
    padic: Option<(Qp, Vec<Vec<Rational>>)>,
}

impl Leaves {
    /// The leaves with their rows in this order. The target is in the order of the columns.
    pub fn new(columns: &[Numbers], order: &[usize], target: &Target, field: Option<&Qp>) -> Result<Self> {
        let Some(field) = field else {
            let input = |(i, column): (usize, &Numbers)| {
                let values = order.iter().map(|&row| column.get(row).to_f64()).collect();
                (Structure::Input(i), Arc::new(Leaf { graph: Graph::Input(i), values }))
            };
            return Ok(Self {
                known: columns.iter().enumerate().map(input).collect(),
                learned: 0,
                padic: None,
            });
        };
        let rows: Vec<Vec<_>> =
            order.iter().map(|&row| columns.iter().map(|column| column.get(row)).collect()).collect();
        let learned = polynomials(field, columns, target)?;
        let known = learned.iter().cloned().chain((0..columns.len()).map(Graph::Input)).filter_map(|f| {
            Some((Structure::Node(Interaction::Abs, vec![shape(&f)?]), norm(f, field, &rows)))
        });
        Ok(Self { known: known.collect(), learned: learned.len(), padic: Some((field.clone(), rows)) })
    }

    pub fn is_padic(&self) -> bool {
        self.padic.is_some()
    }

    /// The structures of the leaves that are ready.
    pub fn structures(&self) -> impl Iterator<Item = &Structure> {
        self.known.iter().map(|known| &known.0)
    }

    /// The leaf for a structure that has occurred `earlier` times. Learned polynomials of one shape take turns.
    pub fn get(&self, structure: &Structure, earlier: usize) -> Option<Arc<Leaf>> {
        let alike = self.known.iter().filter(|known| known.0 == *structure);
        if let Some(known) = alike.cycle().nth(earlier) {
            return Some(known.1.clone());
        }
        let (field, rows) = self.padic.as_ref()?;
        Some(norm(plain(structure.operands().first()?)?, field, rows))
    }
}

fn norm(f: Graph, field: &Qp, rows: &[Vec<Rational>]) -> Arc<Leaf> {
    let graph = Graph::Abs(f.into());
    Arc::new(Leaf { values: rows.iter().map(|row| graph.real(Some(field), row)).collect(), graph })
}

/// The polynomials whose norms best explain the target: linear ones, unless quadratic ones do clearly better.
fn polynomials(field: &Qp, columns: &[Numbers], target: &Target) -> Result<Vec<Graph>> {
    let learn = |degree| {
        let budget = Limits { time: Some(PATIENCE), ..Limits::default() }.start();
        let features = Search { terms: None, degree, seed: 0 }.run(field, columns, target, &budget)?;
        let norms: Vec<_> = features.iter().map(|feature| &feature.norms[..]).collect();
        let cost = target.fit(&norms).1 + 10.0 * features.len() as f64;
        Result::Ok((cost, features.iter().map(|f| Graph::of_polynomial(&f.polynomial)).collect::<Vec<_>>()))
    };
    let mut best = learn(1)?;
    let share = if matches!(target, Target::Real(_)) { 0.4 } else { 0.1 };
    if best.0 > share * target.fit(&[]).1 {
        // There may be too many quadratic monomials, and then the linear polynomials stand.
        best = learn(2).ok().filter(|quadratic| quadratic.0 + 10.0 < best.0).unwrap_or(best);
    }
    Ok(best.1.into_iter().filter(|f| shape(f).is_some()).collect())
}

/// The structure of a polynomial of degree 1 or 2.
fn shape(f: &Graph) -> Option<Structure> {
    let join = |by| f.operands().iter().filter_map(shape).reduce(|a, b| Structure::Node(by, vec![a, b]));
    match f {
        Graph::Input(i) => Some(Structure::Input(*i)),
        Graph::Sum(terms) if matches!(terms.last(), Some(Graph::Constant(_))) => {
            Some(Structure::Node(Interaction::Linear, vec![join(Interaction::Add)?]))
        }
        Graph::Sum(_) => join(Interaction::Add),
        Graph::Product(_) => join(Interaction::Multiply),
        Graph::Power(base, 2) => Some(Structure::Node(Interaction::Squared, vec![shape(base)?])),
        _ => None,
    }
}

/// A p-adic structure that was not learned measures plain distances: `x - y` and `x - 1`. The norms of `exp` and
/// `log` are those of simpler structures.
fn plain(structure: &Structure) -> Option<Graph> {
    let operand = |i| plain(structure.operands().get(i)?);
    Some(match structure {
        Structure::Input(i) => Graph::Input(*i),
        Structure::Node(Interaction::Add, _) => operand(0)? - operand(1)?,
        Structure::Node(Interaction::Multiply, _) => operand(0)? * operand(1)?,
        Structure::Node(Interaction::Squared, _) => operand(0)?.pow(2),
        Structure::Node(Interaction::Linear, _) => operand(0)? - 1,
        Structure::Node(Interaction::Inverse, _) => operand(0)?.pow(-1),
        Structure::Node(..) => return None,
    })
}
