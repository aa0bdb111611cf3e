//! The fitted weights of single columns, for one output.

use super::backfit::Backfit;
use super::design::{Design, Role};
use super::quantiles::Quantiles;
use super::{Shape, Values, moments};

#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Additive {
    pub base: f32,
    pub columns: Vec<Weights>,
}

#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
pub struct Weights {
    /// The value at each node of a tree, or at each code of a real column. Empty if all are zero.
    pub values: Vec<f32>,
    /// The variance that is left in a row at each node of a tree. Empty if all are zero.
    pub doubts: Vec<f32>,
    /// What each standard deviation of a real column adds.
    pub slope: f32,
    pub local_slopes: Vec<LocalSlopes>,
    /// The slope that best sums up all three parts of a real column. It widens intervals, but takes no part in predictions.
    pub trend: f32,
}

/// A row adds `slope · (x - centre)` for the nearest of these nodes above it in the column `tree`.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct LocalSlopes {
    pub tree: usize,
    pub nodes: Vec<u32>,
    pub centres: Vec<f32>,
    pub slopes: Vec<f32>,
}

impl Additive {
    pub fn constant(design: &Design, base: f32) -> Self {
        Self { base, columns: vec![Weights::default(); design.columns.len()] }
    }

    pub fn new(design: &Design, fit: &Backfit) -> Self {
        let mut sum = Self::constant(design, fit.start);
        for fitted in &fit.terms {
            let (term, root) = (fitted.term, fitted.nodes[0][0]);
            let (weights, means) = (&mut sum.columns[term.column], fitted.nodes.iter().map(|node| node[0]));
            match &term.role {
                Role::Discs => {
                    sum.base += root;
                    weights.values = means.map(|mean| mean - root).collect();
                    weights.doubts = term.prior.unknown_below(&fitted.variances);
                    weights.doubts.iter_mut().zip(&fitted.nodes).for_each(|(doubt, node)| *doubt += node[1]);
                }
                Role::Line => (weights.slope, weights.trend) = (root, weights.trend + root),
                Role::Curve(places) => {
                    let value = |&node: &u32| fitted.nodes[node as usize][0];
                    let mean = moments(term.nodes.iter().map(|node| value(node).into())).0 as f32;
                    let (quantiles, reals) =
                        (&design.quantiles[term.column], design.columns[term.column].reals());
                    sum.base += mean;
                    weights.values = places.iter().map(|node| value(node) - mean).collect();
                    if !reals.iter().any(|x| x.is_nan()) {
                        weights.values[usize::from(quantiles.missing())] = 0.0;
                    }
                    let product = |(&x, node)| Some(f64::from(quantiles.standard(x)? * value(node)));
                    weights.trend += moments(reals.iter().zip(&*term.nodes).filter_map(product)).0 as f32;
                }
                Role::Slopes { tree, nodes, centres } => {
                    weights.trend += root;
                    let (nodes, centres) = (nodes.clone(), centres.clone());
                    weights.local_slopes.push(LocalSlopes {
                        tree: *tree,
                        nodes,
                        centres,
                        slopes: means.collect(),
                    });
                }
            }
        }
        sum
    }

    /// The sum at each row, and the variance that its discs leave.
    pub fn evaluate(&self, shapes: &[Shape], quantiles: &[Quantiles], columns: &[Values]) -> Vec<[f32; 2]> {
        let mut rows = vec![[self.base, 0.0]; columns.first().map_or(0, Values::len)];
        for ((weights, quantiles), values) in self.columns.iter().zip(quantiles).zip(columns) {
            for (row, &node) in rows.iter_mut().zip(values.nodes()) {
                row[0] += weights.value(node as usize);
                row[1] += weights.doubts.get(node as usize).unwrap_or(&0.0);
            }
            for (row, &x) in rows.iter_mut().zip(values.reals()) {
                row[0] += weights.value(quantiles.code(x).into())
                    + weights.slope * quantiles.standard(x).unwrap_or(0.0);
            }
            for local in &weights.local_slopes {
                for ((row, &x), place) in
                    rows.iter_mut().zip(values.reals()).zip(local.places(shapes, columns))
                {
                    row[0] += quantiles
                        .standard(x)
                        .map_or(0.0, |x| local.slopes[place] * (x - local.centres[place]));
                }
            }
        }
        rows
    }

    /// For each row, how far its sum may be out because its numbers lie beyond those seen: what the trends would add
    /// that the sum does not, and the standard error of a slope, all that way.
    pub fn drifts(
        &self,
        shapes: &[Shape],
        quantiles: &[Quantiles],
        columns: &[Values],
        noise: f64,
    ) -> Vec<f64> {
        let mut drifts = vec![0.0; columns.first().map_or(0, Values::len)];
        for ((weights, quantiles), values) in self.columns.iter().zip(quantiles).zip(columns) {
            // The bins' part of the trend stops at the last value seen, and the slopes at the end of their range.
            let (mut of_bins, mut slopes) = (
                f64::from(weights.trend) - f64::from(weights.slope),
                vec![f64::from(weights.slope); values.reals().len()],
            );
            for local in &weights.local_slopes {
                of_bins -= f64::from(local.slopes[0]);
                for (slope, place) in slopes.iter_mut().zip(local.places(shapes, columns)) {
                    *slope += f64::from(local.slopes[place]);
                }
            }
            let error = (noise / quantiles.count.max(1) as f64).sqrt();
            for ((drift, &x), slope) in drifts.iter_mut().zip(values.reals()).zip(slopes) {
                let Some([distance, followed]) = quantiles.beyond(x) else { continue };
                *drift += (of_bins * distance + slope * (distance - followed)).abs() + error * distance.abs();
            }
        }
        drifts
    }

    pub fn is_valid(&self, shapes: &[Shape], quantiles: &[Quantiles]) -> bool {
        let local_fits = |local: &LocalSlopes| {
            let count = local.nodes.len();
            has_nodes(shapes, local.tree, &local.nodes)
                && local.centres.len() == count
                && local.slopes.len() == count
        };
        let fits = |((weights, shape), quantiles): ((&Weights, &Shape), &Quantiles)| {
            let count = shape.tree().map_or(usize::from(quantiles.missing()) + 1, |tree| tree.parents.len());
            [&weights.values, &weights.doubts].iter().all(|list| list.is_empty() || list.len() == count)
                && weights.doubts.iter().all(|&doubt| doubt >= 0.0)
                && weights.local_slopes.iter().all(local_fits)
        };
        self.columns.len() == shapes.len() && self.columns.iter().zip(shapes).zip(quantiles).all(fits)
    }
}

impl LocalSlopes {
    /// For each row, the place of its node among these.
    fn places(&self, shapes: &[Shape], columns: &[Values]) -> impl Iterator<Item = usize> {
        let places = shapes[self.tree].tree().map(|tree| tree.nearest(&self.nodes)).unwrap_or_default();
        columns[self.tree].nodes().iter().map(move |&node| places[node as usize] as usize)
    }
}

impl Weights {
    pub fn value(&self, place: usize) -> f32 {
        self.values.get(place).copied().unwrap_or(0.0)
    }
}

/// Whether the column is a tree with these nodes, of which the first is its root.
pub fn has_nodes(shapes: &[Shape], column: usize, nodes: &[u32]) -> bool {
    let count = shapes.get(column).and_then(Shape::tree).map_or(0, |tree| tree.parents.len());
    nodes.first() == Some(&0) && nodes.iter().all(|&node| (node as usize) < count)
}
