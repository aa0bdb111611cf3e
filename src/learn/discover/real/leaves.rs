//! The columns that real wires start from: real inputs, or norms of p-adic ones.

use std::sync::Arc;

use super::shape::shape;
use crate::arith::Rational;
use crate::budget::Budget;
use crate::error::Result;
use crate::field::Qp;
use crate::learn::approximator::{Design, choose_features};
use crate::learn::response::Observations;
use crate::learn::{Graph, Interaction, Structure};
use crate::objective::Function;
use crate::table::Numbers;

/// The steps for the polynomials of each degree, and the share of a time limit by which it ends.
const STEPS: usize = 1_200_000_000;
const SHARES: [f64; 2] = [0.3, 0.5];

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
    padic: Option<(Qp, Vec<Numbers>)>,
}

impl Leaves {
    /// Real inputs.
    pub fn real(columns: Vec<Vec<f64>>) -> Self {
        let input = |(i, values)| (Structure::Input(i), Arc::new(Leaf { graph: Graph::Input(i), values }));
        Self { known: columns.into_iter().enumerate().map(input).collect(), learned: 0, padic: None }
    }

    /// p-adic inputs, which have no leaves until they [`learn`](Self::learn) some.
    pub fn padic(field: &Qp, columns: Vec<Numbers>) -> Self {
        Self { known: Vec::new(), learned: 0, padic: Some((field.clone(), columns)) }
    }

    /// For p-adic inputs, takes the norms that explain the target, and those of the inputs.
    pub fn learn(&mut self, target: &Observations, budget: &Budget) -> Result<()> {
        let Some((field, columns)) = &self.padic else { return Ok(()) };
        let learned = polynomials(field, columns, target, budget)?;
        self.learned = learned.len();
        let leaf = |f: Graph| {
            let structure = Structure::Node(Interaction::Abs, vec![shape(&f)?]);
            Some((structure, norm(f, field, columns)))
        };
        self.known =
            learned.into_iter().chain((0..columns.len()).map(Graph::Input)).filter_map(leaf).collect();
        Ok(())
    }

    /// The inputs, if they are real.
    pub fn columns(&self) -> Option<Vec<&[f64]>> {
        self.padic.is_none().then(|| self.known.iter().map(|known| &known.1.values[..]).collect())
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
        let (field, columns) = self.padic.as_ref()?;
        Some(norm(plain(structure.operands().first()?)?, field, columns))
    }
}

fn norm(f: Graph, field: &Qp, columns: &[Numbers]) -> Arc<Leaf> {
    let used: Vec<_> = (0..columns.len()).filter(|&i| f.reads(i)).collect();
    let (graph, mut point) = (f.apply(Function::Abs), vec![Rational::ZERO; columns.len()]);
    let value = |row| {
        used.iter().for_each(|&i| point[i] = columns[i].get(row));
        graph.real(Some(field), &point)
    };
    Arc::new(Leaf { values: (0..columns[0].len()).map(value).collect(), graph })
}

/// The polynomials whose norms best explain the target: linear ones, unless quadratic ones do clearly better.
fn polynomials(
    field: &Qp,
    columns: &[Numbers],
    target: &Observations,
    budget: &Budget,
) -> Result<Vec<Graph>> {
    let learn = |degree: u32| {
        let (design, budget) =
            (Design::new(field, columns, degree)?, budget.share(SHARES[degree as usize - 1]));
        let features = choose_features(&design, target, None, 0, STEPS, &budget);
        let cost = target.fit(&features.columns()).1 + 10.0 * features.polynomials.len() as f64;
        Result::Ok((cost, Vec::from_iter(features.polynomials.iter().map(Graph::of_polynomial))))
    };
    let mut best = learn(1)?;
    let share = if target.is_real() { 0.4 } else { 0.1 };
    if budget.has_time() && best.0 > share * target.fit(&[]).1 {
        // There may be too many quadratic monomials, and then the linear polynomials stand.
        best = learn(2).ok().filter(|quadratic| quadratic.0 + 10.0 < best.0).unwrap_or(best);
    }
    Ok(best.1.into_iter().filter(|f| shape(f).is_some()).collect())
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
