//! What a model on discs has learned, in the names of its table.

use std::fmt;

use super::DiscModel;
use super::feature::Feature;
use super::model::{Disc, Product, Shape};
use crate::learn::decimals::rounded;
use crate::sort::Arrange;

/// The strongest parts of a [`DiscModel`]. For classes, weights are on the scale of log-odds.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Explanation {
    /// What every row starts from: one weight, or one for each class.
    pub base: Vec<Effect>,
    /// Each input's share of what is explained, the largest first. A hierarchy is one input.
    pub influences: Vec<Influence>,
    /// The steps from a node's parent to the node, those that move the most rows the furthest first.
    pub effects: Vec<Effect>,
    /// The change for each unit of a column of numbers, over all the rows.
    pub slopes: Vec<Effect>,
    /// What is added where several conditions hold at once, the strongest first.
    pub products: Vec<Effect>,
}

/// One weight of an [`Explanation`]. It displays as `Carnivora/Felidae: +1.2`.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Effect {
    /// What it belongs to, such as `Carnivora/Felidae`, `habitat = Forest` or `Aves and mass > 3`.
    pub name: String,
    /// The class whose score it adds to, if the model has classes.
    pub class: Option<String>,
    /// What it adds.
    pub weight: f64,
    /// The training rows that it applies to.
    pub rows: usize,
}

/// How much one input of a model matters, in an [`Explanation`].
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Influence {
    /// The column, or the columns of a hierarchy with `/` between them.
    pub name: String,
    /// Its share, from 0 to 1.
    pub share: f64,
}

/// A row in the outline of a model's trees. A root is named after its columns.
pub struct Branch {
    /// The row of the nearest ancestor that is listed.
    pub parent: Option<usize>,
    pub effect: Effect,
}

/// A node's weight for one output.
#[derive(Clone, Copy)]
struct Step {
    input: usize,
    node: usize,
    output: usize,
    weight: f64,
    rows: usize,
}

impl Step {
    fn strength(&self) -> f64 {
        self.weight.abs() * (self.rows as f64).sqrt()
    }
}

impl Effect {
    /// The weight to three digits, with its sign and its class.
    pub(crate) fn amount(&self) -> String {
        let weight = format!("{:+?}", rounded(self.weight, 3));
        let class = self.class.as_ref().map_or_else(String::new, |class| format!(" for {class}"));
        format!("{}{class}", weight.trim_end_matches(".0"))
    }
}

impl fmt::Display for Effect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.name, self.amount())
    }
}

impl DiscModel {
    /// The base, the inputs' shares, and up to `most` each of the effects, slopes and products.
    pub fn explain(&self, most: usize) -> Explanation {
        let (sum, rows) = (&self.0.sum, self.rows());
        let mut inputs = Vec::from_iter(0..self.0.features.len());
        inputs.arrange_by(|&a, &b| sum.importance(b).total_cmp(&sum.importance(a)));
        let influence = |&input: &usize| Influence { name: self.title(input), share: sum.importance(input) };
        let step =
            |step: Step| self.effect(self.path(step.input, step.node), step.output, step.weight, step.rows);
        let slopes = |&input: &usize| {
            let slope = |output| self.effect(self.title(input), output, sum.slope(input, output), rows);
            let mut slopes = Vec::from_iter(self.telling_outputs().map(slope).filter(|it| it.weight != 0.0));
            slopes.arrange_by(|a, b| b.weight.abs().total_cmp(&a.weight.abs()));
            slopes
        };
        let product = |Product { discs, output, weight, rows, .. }| {
            let conditions = Vec::from_iter(discs.iter().map(|&(input, disc)| self.condition(input, disc)));
            self.effect(conditions.join(" and "), output, weight, rows)
        };
        let base = |output| self.effect("every row".into(), output, sum.base(output), rows);
        Explanation {
            base: (0..sum.outputs()).map(base).collect(),
            influences: inputs.iter().map(influence).collect(),
            effects: self.strongest(most, false).into_iter().map(step).collect(),
            slopes: inputs.iter().flat_map(slopes).take(most).collect(),
            products: sum.products(most).into_iter().map(product).collect(),
        }
    }

    /// The strongest nodes, with the levels above them, in up to `most` rows with each below its parent.
    pub(crate) fn outline(&self, most: usize) -> Vec<Branch> {
        let mut chosen = Vec::<(usize, usize)>::new();
        for Step { input, node, .. } in self.strongest(8 * most, true) {
            // A phylogeny is too deep for all the ancestors to be shown.
            let is_deep = self.upwards(input, node).nth(8).is_some();
            let line = self.upwards(input, node).filter(|&above| !is_deep || above == node).chain([0]);
            let new = Vec::from_iter(line.map(|node| (input, node)).filter(|it| !chosen.contains(it)));
            if chosen.len() + new.len() <= most {
                chosen.extend(new);
            }
        }
        let line = |&(input, node): &(usize, usize)| {
            let shown = self.upwards(input, node).filter(|&above| chosen.contains(&(input, above)));
            let mut line = Vec::from_iter(
                shown.chain([0]).filter_map(|it| chosen.iter().position(|&own| own == (input, it))),
            );
            line.reverse();
            (input, line)
        };
        let mut lines = Vec::from_iter(chosen.iter().map(line));
        lines.arrange_by(Ord::cmp);
        let steps =
            Vec::from_iter((0..self.0.features.len()).map(|input| match chosen.contains(&(input, 0)) {
                true => self.steps(input, true),
                false => Vec::new(),
            }));
        let branch = |(input, line): &(usize, Vec<usize>)| {
            let (above, node) = (&line[..line.len() - 1], chosen[line[line.len() - 1]].1);
            let (name, step) =
                (if node == 0 { self.title(*input) } else { self.label(*input, node) }, steps[*input][node]);
            let parent = lines.iter().position(|other| other.1 == above);
            Branch { parent, effect: self.effect(name, step.output, step.weight, step.rows) }
        };
        lines.iter().map(branch).collect()
    }

    /// Of two classes, each says only the opposite of the other.
    fn telling_outputs(&self) -> std::ops::Range<usize> {
        usize::from(self.classes().len() == 2)..self.0.sum.outputs()
    }

    /// The weights of an input's nodes: for every output, or just for the one that each node favours.
    fn steps(&self, input: usize, favoured: bool) -> Vec<Step> {
        let mut steps = Vec::<Step>::new();
        for output in self.telling_outputs() {
            for (node, effect) in self.0.sum.effects(input, output).into_iter().enumerate() {
                let step = Step { input, node, output, weight: effect.weight, rows: effect.rows };
                match steps.get_mut(node).filter(|_| favoured) {
                    Some(best) if step.weight > best.weight => *best = step,
                    Some(_) => {}
                    None => steps.push(step),
                }
            }
        }
        steps
    }

    fn strongest(&self, most: usize, favoured: bool) -> Vec<Step> {
        let order = |a: &Step, b: &Step| {
            let place = |step: &Step| (step.input, step.node, step.output);
            b.strength().total_cmp(&a.strength()).then(place(a).cmp(&place(b)))
        };
        let mut steps = Vec::new();
        for input in 0..self.0.features.len() {
            steps.extend(
                self.steps(input, favoured).into_iter().filter(|it| it.node > 0 && it.strength() > 0.0),
            );
            if steps.len() > most {
                steps.select_nth_unstable_by(most, order);
                steps.truncate(most);
            }
        }
        steps.arrange_by(order);
        steps
    }

    fn effect(&self, name: String, output: usize, weight: f64, rows: usize) -> Effect {
        Effect { name, class: self.classes().get(output).cloned(), weight, rows }
    }

    fn title(&self, input: usize) -> String {
        self.0.features[input].columns().join("/")
    }

    fn parents(&self, input: usize) -> &[u32] {
        if let Shape::Tree(tree) = &self.0.sum.shapes()[input] { &tree.parents } else { &[] }
    }

    /// A node and those above it, but for the root.
    fn upwards(&self, input: usize, node: usize) -> impl Iterator<Item = usize> {
        let parents = self.parents(input);
        std::iter::successors(Some(node), |&node| Some(parents[node] as usize)).take_while(|&node| node > 0)
    }

    /// A node's own name. A number says little without its column.
    fn label(&self, input: usize, node: usize) -> String {
        let feature = &self.0.features[input];
        let name = |node| feature.names().map_or("", |names| names.get(node));
        let is_word = |name: &str| !name.is_empty() && name.parse::<f64>().is_err();
        match (feature, name(node)) {
            (_, name) if is_word(name) => name.into(),
            (Feature::Tree { column, .. }, own) => match self.outer_leaves(input, node).map(name) {
                // Among leaves that are words, a number on an inner node is its support.
                [first, last] if first != last && (own.is_empty() || is_word(first)) => {
                    format!("clade of {first} and {last}")
                }
                [first, _] if own.is_empty() => format!("branch above {first}"),
                _ => format!("{column} {own}"),
            },
            (Feature::Levels { columns, .. }, name) => {
                let level = self.upwards(input, node).count().clamp(1, columns.len()) - 1;
                format!("{} {}", columns[level], if name.is_empty() { "missing" } else { name })
            }
            (_, "") => "missing".into(),
            (_, name) => name.into(),
        }
    }

    /// The first and the last leaf at or below a node of a hierarchy, in which a node's descendants come next.
    fn outer_leaves(&self, input: usize, node: usize) -> [usize; 2] {
        let (parents, [mut first, mut last]) = (self.parents(input), [node; 2]);
        while let Some(&parent) = parents.get(last + 1).filter(|&&parent| parent as usize >= node) {
            last += 1;
            first = if parent as usize == first { last } else { first };
        }
        [first, last]
    }

    fn path(&self, input: usize, node: usize) -> String {
        match &self.0.features[input] {
            _ if node == 0 => format!("any {}", self.title(input)),
            Feature::Levels { .. } => {
                let mut labels =
                    Vec::from_iter(self.upwards(input, node).map(|node| self.label(input, node)));
                labels.reverse();
                labels.join("/")
            }
            Feature::Category { column, .. } => format!("{column} = {}", self.label(input, node)),
            _ => self.label(input, node),
        }
    }

    fn condition(&self, input: usize, disc: Disc) -> String {
        let column = self.title(input);
        match disc {
            Disc::Node(node) => self.path(input, node as usize),
            Disc::Outside(node) if matches!(self.0.features[input], Feature::Category { .. }) => {
                format!("{column} ≠ {}", self.label(input, node as usize))
            }
            Disc::Outside(node) => format!("not {}", self.path(input, node as usize)),
            Disc::Missing => format!("{column} missing"),
            Disc::Range { low, high } => {
                match [low, high].map(|end| end.is_finite().then(|| rounded(end, 6))) {
                    [Some(low), Some(high)] => format!("{low} < {column} ≤ {high}"),
                    [Some(low), None] => format!("{column} > {low}"),
                    [None, Some(high)] => format!("{column} ≤ {high}"),
                    [None, None] => format!("{column} known"),
                }
            }
        }
    }
}
