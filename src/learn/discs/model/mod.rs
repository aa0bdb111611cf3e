//! The numerical core of models on discs. It knows no names and no tables.
//!
//! A model is fitted in three stages. Each column, and each slope, is a tree of weights that are shrunk towards
//! their parents' ([`solver`]), and the trees are fitted in turn ([`backfit`]). Products of discs are then boosted
//! on the leave-one-out residuals ([`boost`]). Rows held out from both stages say when to stop, and calibrate the
//! intervals or probabilities ([`calibration`]). Each class is fitted against the rest.

mod additive;
#[cfg(feature = "serde")]
mod as_text;
mod backfit;
mod boost;
mod calibration;
mod design;
mod features;
mod forest;
mod learn;
mod products;
mod quantiles;
mod solver;
mod sum;
#[cfg(test)]
mod tests;

pub use learn::fit;
pub use sum::Sum;

/// A rooted tree. Node 0 is the root (its own parent), and a parent precedes its children.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Tree {
    pub parents: Vec<u32>,
    /// The length of the branch above each node.
    #[cfg_attr(feature = "serde", serde(with = "as_text"))]
    pub lengths: Option<Vec<f64>>,
}

/// What a column holds. A category is a tree of one level.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Shape {
    Tree(Tree),
    Real,
}

/// The cells of a column. A row may sit at any node, and NaN is missing.
#[derive(Clone, Debug, PartialEq)]
pub enum Values {
    Nodes(Vec<u32>),
    Reals(Vec<f64>),
}

/// What is to be predicted: finite numbers, or labels below `count`.
#[derive(Clone, Copy, Debug)]
pub enum Target<'a> {
    Real(&'a [f64]),
    Class { labels: &'a [u32], count: usize },
}

/// A node's shrunken step from its parent, and the training rows at or below it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Effect {
    pub weight: f64,
    pub rows: usize,
}

/// A set of values of one column.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Disc {
    /// A node and all below it.
    Node(u32),
    /// All but a node and what is below it.
    Outside(u32),
    /// The reals with `low < x <= high`. Either end may be infinite.
    Range { low: f64, high: f64 },
    /// The missing cells of a real column.
    Missing,
}

/// A product of discs in several columns, and what it adds to one output.
#[derive(Clone, Debug, PartialEq)]
pub struct Product {
    pub discs: Vec<(usize, Disc)>,
    pub output: usize,
    pub weight: f64,
    pub rows: usize,
}

impl Tree {
    /// Adds each node's value to those of all its ancestors.
    fn gather(&self, mut values: Vec<u32>) -> Vec<u32> {
        for node in (1..values.len()).rev() {
            values[self.parents[node] as usize] += values[node];
        }
        values
    }

    /// For each node, the place in `kept` of the nearest node at or above it. The root comes first in `kept`.
    fn nearest(&self, kept: &[u32]) -> Vec<u32> {
        let mut places = vec![0; self.parents.len()];
        kept.iter().zip(0..).for_each(|(&node, place)| places[node as usize] = place);
        for node in 1..places.len() {
            if places[node] == 0 {
                places[node] = places[self.parents[node] as usize];
            }
        }
        places
    }
}

impl Shape {
    fn tree(&self) -> Option<&Tree> {
        match self {
            Self::Tree(tree) => Some(tree),
            Self::Real => None,
        }
    }
}

impl Values {
    fn len(&self) -> usize {
        self.nodes().len() + self.reals().len()
    }

    fn nodes(&self) -> &[u32] {
        match self {
            Self::Nodes(nodes) => nodes,
            Self::Reals(_) => &[],
        }
    }

    fn reals(&self) -> &[f64] {
        match self {
            Self::Nodes(_) => &[],
            Self::Reals(reals) => reals,
        }
    }
}

/// The mean and the standard deviation, without overflow. Both are zero if there are no values.
fn moments(values: impl Iterator<Item = f64> + Clone) -> (f64, f64) {
    let Some(first) = values.clone().next() else { return (0.0, 0.0) };
    let (count, size) =
        values.clone().fold((0.0, f64::MIN_POSITIVE), |(n, size), x| (n + 1.0, size.max(x.abs())));
    let shifted = values.map(|x| x / size - first / size);
    let mean = shifted.clone().sum::<f64>() / count;
    let variance = shifted.map(|x| (x - mean) * (x - mean)).sum::<f64>() / count;
    ((first / size + mean) * size, variance.sqrt() * size)
}

fn logistic(x: f32) -> f32 {
    1.0 / (1.0 + (-x).exp())
}

/// The factor by which doubt of this variance draws log-odds towards zero (MacKay's approximation).
fn moderation(variance: f32) -> f32 {
    (1.0 + std::f32::consts::FRAC_PI_8 * variance).sqrt().recip()
}

fn softplus(x: f32) -> f32 {
    x.max(0.0) + (-x.abs()).exp().ln_1p()
}
