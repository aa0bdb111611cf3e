//! A fitted model: its saved form, its predictions and what it says of itself.

use super::additive::{Additive, Weights};
use super::calibration::{Errors, normalise};
use super::features::{Codes, Feature};
use super::forest::{self, Partition};
use super::products::{Summary, disc};
use super::quantiles::Quantiles;
use super::{Effect, Product, Shape, Tree, Values, moderation};
use crate::error::{Error, Result};

/// A sum of weights on polydiscs. It has one output for a real target, and one for each class.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Sum {
    pub(super) shapes: Vec<Shape>,
    /// For each column; empty for a tree.
    pub(super) quantiles: Vec<Quantiles>,
    /// For each column, the training rows at or below each node.
    pub(super) counts: Vec<Vec<u32>>,
    pub(super) link: Link,
    /// Of two classes, only the second has one.
    pub(super) outputs: Vec<Output>,
    pub(super) importances: Vec<f32>,
    pub(super) held_out: f32,
}

/// How sums become predictions.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "snake_case"))]
pub enum Link {
    /// The target is `mean + unit · (sum + error · √(noise + doubt))`.
    Real {
        #[cfg_attr(feature = "serde", serde(with = "super::as_text"))]
        mean: f64,
        #[cfg_attr(feature = "serde", serde(with = "super::as_text"))]
        unit: f64,
        #[cfg_attr(feature = "serde", serde(with = "super::as_text"))]
        noise: f64,
        errors: Errors,
    },
    /// A sum is the log-odds of a class against the rest. Probabilities go as a power of those chances.
    Classes { count: usize, power: f32 },
}

#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Output {
    pub additive: Additive,
    pub features: Vec<Feature>,
    pub partitions: Vec<Partition>,
    /// They describe the partitions, and take no part in predictions.
    pub products: Vec<Summary>,
}

impl Sum {
    pub fn shapes(&self) -> &[Shape] {
        &self.shapes
    }

    /// One for a real target, or the number of classes.
    pub fn outputs(&self) -> usize {
        match self.link {
            Link::Real { .. } => 1,
            Link::Classes { count, .. } => count,
        }
    }

    /// Means, or the probabilities of the classes row by row.
    pub fn predict(&self, columns: &[Values]) -> Vec<f64> {
        let sums = crate::parallel::map(&self.outputs, |output| self.evaluate(output, columns));
        match self.link {
            Link::Real { mean, unit, .. } => {
                sums[0].iter().map(|row| mean + unit * f64::from(row[0])).collect()
            }
            Link::Classes { count, power } => {
                let mut chances = Vec::with_capacity(sums[0].len() * count);
                for row in 0..sums[0].len() {
                    chances.extend((count == 2).then(|| -f64::from(sums[0][row][0])));
                    chances.extend(sums.iter().map(|sums| f64::from(sums[row][0])));
                    normalise(&mut chances[row * count..], power.into());
                }
                chances
            }
        }
    }

    /// An interval for each row that holds a real target with probability `coverage`. Classes have none.
    pub fn intervals(&self, columns: &[Values], coverage: f64) -> Vec<[f64; 2]> {
        let Link::Real { mean, unit, noise, errors } = &self.link else { return Vec::new() };
        let ends = [(1.0 - coverage) / 2.0, (1.0 + coverage) / 2.0].map(|level| errors.quantile(level));
        // No held-out row tells of drift, so it is taken as the mean size of an error that falls off exponentially.
        let reach = -(1.0 - coverage).ln();
        let drifts = self.outputs[0].additive.drifts(&self.shapes, &self.quantiles, columns, *noise);
        let interval = |([sum, doubt], drift): ([f32; 2], f64)| {
            let [low, high] = ends.map(|end| f64::from(sum) + end * (noise + f64::from(doubt)).sqrt());
            [low - reach * drift, high + reach * drift].map(|end| mean + unit * end)
        };
        self.evaluate(&self.outputs[0], columns).into_iter().zip(drifts).map(interval).collect()
    }

    /// The sum at each row, and its doubt.
    fn evaluate(&self, output: &Output, columns: &[Values]) -> Vec<[f32; 2]> {
        let mut rows = output.additive.evaluate(&self.shapes, &self.quantiles, columns);
        if let Link::Classes { .. } = self.link {
            rows.iter_mut().for_each(|row| row[0] *= moderation(row[1]));
        }
        if !output.partitions.is_empty() {
            let value = |column: Option<usize>, row: usize| match column {
                Some(column) => output.additive.columns[column].value(columns[column].nodes()[row] as usize),
                None => rows[row][0],
            };
            let mut codes = Codes::new(rows.len(), output.features.len());
            for (place, feature) in output.features.iter().enumerate() {
                codes.set(
                    place,
                    feature.codes((&self.shapes, &self.quantiles, columns), 0..rows.len(), value),
                );
            }
            rows.iter_mut()
                .zip(forest::evaluate(&output.partitions, &codes))
                .for_each(|(row, sum)| row[0] += sum);
        }
        rows
    }

    /// The stored form of an output, and the factor that takes its weights to the target's units.
    fn output(&self, output: usize) -> (&Output, f64) {
        match self.link {
            Link::Real { unit, .. } => (&self.outputs[0], unit),
            Link::Classes { count: 2, .. } => (&self.outputs[0], if output == 0 { -1.0 } else { 1.0 }),
            Link::Classes { .. } => (&self.outputs[output], 1.0),
        }
    }

    /// As [`Self::output`], for the additive weights, which doubt moderates in a class's log-odds.
    fn additive(&self, output: usize) -> (&Additive, f64) {
        let (Output { additive, .. }, unit) = self.output(output);
        if let Link::Real { .. } = self.link {
            return (additive, unit);
        }
        let mut doubt = 0.0;
        for ((shape, counts), weights) in self.shapes.iter().zip(&self.counts).zip(&additive.columns) {
            let Some(tree) = shape.tree() else { continue };
            // The mean over the training rows, step by step from the root.
            let steps = weights
                .doubts
                .iter()
                .zip(&tree.parents)
                .map(|(own, &parent)| own - weights.doubts[parent as usize]);
            let total: f32 = steps.zip(counts).map(|(step, &count)| step * count as f32).sum();
            doubt += weights.doubts.first().unwrap_or(&0.0) + total / counts[0].max(1) as f32;
        }
        (additive, unit * f64::from(moderation(doubt.max(0.0))))
    }

    /// The output for a row of which nothing is known. That of a class is its log-odds against the rest.
    pub fn base(&self, output: usize) -> f64 {
        let (additive, unit) = self.additive(output);
        unit * f64::from(additive.base) + if let Link::Real { mean, .. } = self.link { mean } else { 0.0 }
    }

    /// One for each node of a tree, and none for a real column.
    pub fn effects(&self, column: usize, output: usize) -> Vec<Effect> {
        let Some(tree) = self.shapes[column].tree() else { return Vec::new() };
        let (additive, unit) = self.additive(output);
        let value = |node: usize| f64::from(additive.columns[column].value(node));
        let effect = |(node, (&parent, &rows)): (usize, (&u32, &u32))| Effect {
            weight: unit * (value(node) - value(parent as usize)),
            rows: rows as usize,
        };
        tree.parents.iter().zip(&self.counts[column]).enumerate().map(effect).collect()
    }

    /// The change in an output for each unit of a real column, over all discs. It is zero for a tree.
    pub fn slope(&self, column: usize, output: usize) -> f64 {
        let ((additive, unit), deviation) = (self.additive(output), self.quantiles[column].deviation);
        if deviation > 0.0 { unit * f64::from(additive.columns[column].trend) / deviation } else { 0.0 }
    }

    /// A column's share of what the model explains. The shares add up to one, or are all zero.
    pub fn importance(&self, column: usize) -> f64 {
        self.importances[column].into()
    }

    /// Up to `most` products of two discs that sum up what boosting added, the strongest first.
    pub fn products(&self, most: usize) -> Vec<Product> {
        let mut products = Vec::new();
        for place in self.outputs() - self.outputs.len()..self.outputs() {
            let (output, unit) = self.output(place);
            products.extend(output.products.iter().filter_map(|Summary { sides, weight, rows }| {
                let discs = sides.iter().map(|&side| disc(side, &output.features, &self.quantiles));
                Some(Product {
                    discs: discs.collect::<Option<_>>()?,
                    output: place,
                    weight: unit * f64::from(*weight),
                    rows: *rows,
                })
            }));
        }
        let strength = |product: &Product| product.weight.abs() * (product.rows as f64).sqrt();
        products.sort_by(|a, b| strength(b).total_cmp(&strength(a)));
        products.truncate(most);
        products
    }

    /// How many outputs have no weight on any column.
    pub fn constant_outputs(&self) -> usize {
        let none = Weights::default();
        self.outputs.iter().filter(|output| output.additive.columns.iter().all(|own| *own == none)).count()
    }

    /// R², or the accuracy, on training rows that were held out.
    pub fn held_out(&self) -> f64 {
        self.held_out.into()
    }

    /// Checks a loaded model, so that no other method can panic.
    pub fn validate(&self) -> Result<()> {
        let check = |holds: bool, part: &str| {
            if holds {
                Ok(())
            } else {
                Err(Error::Malformed(format!("the model's {part} do not fit together")))
            }
        };
        let lengths = [self.quantiles.len(), self.counts.len(), self.importances.len()];
        check(
            lengths == [self.shapes.len(); 3] && self.quantiles.iter().all(Quantiles::is_valid),
            "columns",
        )?;
        let is_tree = |tree: &Tree, counts: &[u32]| {
            tree.parents.first() == Some(&0)
                && tree.parents.iter().zip(0..).skip(1).all(|(&parent, node)| parent < node)
                && tree.lengths.as_ref().is_none_or(|lengths| lengths.len() == counts.len())
                && tree.parents.len() == counts.len()
        };
        let mut columns = self.shapes.iter().zip(&self.counts);
        check(columns.all(|(shape, counts)| shape.tree().is_none_or(|tree| is_tree(tree, counts))), "nodes")?;
        let has_outputs = match &self.link {
            Link::Real { noise, errors, .. } => {
                self.outputs.len() == 1 && *noise >= 0.0 && !errors.quantiles.is_empty()
            }
            &Link::Classes { count, power } => {
                count > 0 && power > 0.0 && self.outputs.len() == if count == 2 { 1 } else { count }
            }
        };
        check(has_outputs, "outputs")?;
        self.outputs.iter().try_for_each(|Output { additive, features, partitions, .. }| {
            check(additive.is_valid(&self.shapes, &self.quantiles), "weights")?;
            check(features.iter().all(|feature| feature.is_valid(&self.shapes)), "discs")?;
            check(partitions.iter().all(|partition| partition.is_valid(features.len())), "products")
        })
    }
}
