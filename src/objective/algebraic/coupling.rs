//! Which summands of an expression share coordinates, and the smaller sums that they make.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use super::sums::{distribute, weighted};
use crate::arith::Rational;
use crate::objective::Expression;

/// Some summands, by their numbers.
pub type Group = Vec<usize>;

pub struct Coupling {
    names: Vec<String>,
    /// Each with its coordinates.
    pub summands: Vec<(Expression, BTreeSet<usize>)>,
    /// For each coordinate, the summands that it occurs in.
    incident: Vec<Group>,
}

impl Coupling {
    pub fn new(expression: &Expression, names: Vec<String>) -> Self {
        let places: FxHashMap<_, _> = names.iter().zip(0usize..).collect();
        let (mut parts, mut summands, mut incident) = (Vec::new(), Vec::new(), vec![Vec::new(); names.len()]);
        distribute(&expression.formula, Rational::ONE, &mut parts);
        for (weight, part) in parts {
            let mut coordinates = BTreeSet::<usize>::new();
            part.for_each_norm(&mut |f| {
                coordinates.extend(f.occurring().into_iter().filter_map(|i| places.get(&f.names[i])))
            });
            coordinates.iter().for_each(|&i| incident[i].push(summands.len()));
            summands.push((Expression::of(weighted(weight, part.clone())), coordinates));
        }
        Self { names, summands, incident }
    }

    /// The coordinates of some summands.
    pub fn coordinates(&self, group: &[usize]) -> BTreeSet<usize> {
        group.iter().flat_map(|&summand| &self.summands[summand].1).copied().collect()
    }

    /// A summand and those that are within so many shared coordinates of it.
    pub fn around(&self, summand: usize, reach: usize) -> Group {
        (0..reach).fold(vec![summand], |group, _| self.touching(&group))
    }

    /// The summands that have a coordinate in common with a group.
    pub fn touching(&self, group: &[usize]) -> Group {
        let touching = self.coordinates(group).into_iter().flat_map(|i| &self.incident[i]);
        BTreeSet::from_iter(touching.copied()).into_iter().collect()
    }

    /// Groups that take in every summand, given some that must stay together. Groups that overlap are merged, and the
    /// summands in none of them make one more.
    pub fn partition<'a>(&self, groups: impl IntoIterator<Item = &'a Group>) -> Vec<Group> {
        let mut labels = vec![None; self.summands.len()];
        for (label, group) in groups.into_iter().enumerate() {
            let merged: BTreeSet<_> = group.iter().filter_map(|&summand| labels[summand]).collect();
            let kept = merged.first().copied().unwrap_or(label);
            if merged.len() > 1 {
                labels.iter_mut().flatten().filter(|old| merged.contains(old)).for_each(|old| *old = kept);
            }
            group.iter().for_each(|&summand| labels[summand] = Some(kept));
        }
        let mut parts = BTreeMap::<_, Group>::new();
        labels
            .into_iter()
            .enumerate()
            .for_each(|(summand, label)| parts.entry(label).or_default().push(summand));
        parts.into_values().collect()
    }

    /// The groups that share no coordinate. Constants go with the first.
    pub fn components(&self) -> Vec<Group> {
        let mut groups = self.partition(&self.incident);
        if groups.len() > 1 && self.coordinates(&groups[0]).is_empty() {
            let constants = groups.remove(0);
            groups[0].extend(constants);
        }
        groups
    }

    /// The sum of a group, in its own coordinates and then the constants of the field.
    pub fn sum(&self, group: &[usize], symbols: &[&String]) -> Option<Expression> {
        let own = self.coordinates(group).into_iter().map(|i| &self.names[i]).chain(symbols.iter().copied());
        group
            .iter()
            .map(|&summand| self.summands[summand].0.clone())
            .sum::<Expression>()
            .with_variables(own)
            .ok()
    }
}
