//! Fréchet means.
//!
//! The cost `Σ w·Dᵏ` is convex along every path of a tree. So the mean is found by walking down from the root
//! while the discs ahead pull harder than those behind, where a disc pulls with `w·Dᵏ⁻¹`.

use std::cmp::Ordering;

use super::Metric;
use super::metric::fraction;
use super::moments::Moments;
use super::tree::{Tree, common_space};
use crate::arith::Rational;
use crate::error::{Error, Limit, Result};
use crate::extension::precompiled;
use crate::field::{LocalField, Valuation};
use crate::objective::{Real, Value};
use crate::sort::Arrange;
use crate::space::{Disc, Polydisc};

const POWER: Limit = Limit { what: "the power of the distances", most: 64 };

/// Coupled coordinates have settled when each moves by at most this share of its digits or of the mean distance.
const TOLERANCE: f64 = 1e-13;
const MOST_SWEEPS: usize = 10_000;

/// Finds the polydisc or point `x` that minimises `Σ wᵢ·distance(x, aᵢ)^power`.
///
/// ```
/// use polydisc::{FrechetMean, Metric, Polydisc, Qp};
///
/// let q2 = Qp::new(2)?;
/// let discs = [Polydisc::new(&q2, [0], [4])?, Polydisc::new(&q2, [1], [1])?];
/// assert_eq!(FrechetMean::new(Metric::Valuative).power(2).of(&discs)?.to_string(), "O(2^(3/2))");
/// assert_eq!(FrechetMean::new(Metric::Valuative).weights([1, 2]).of(&discs)?, discs[1]);
/// # Ok::<(), polydisc::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct FrechetMean {
    metric: Metric,
    power: u32,
    weights: Option<Vec<Rational>>,
}

/// The polydiscs of positive weight.
struct Sample<'a, K: LocalField> {
    field: &'a K,
    /// One for each coordinate.
    trees: Vec<Tree<'a, K>>,
    weights: Vec<&'a Rational>,
}

impl FrechetMean {
    /// The mean for the plain sum of distances.
    pub fn new(metric: Metric) -> Self {
        Self { metric, power: 1, weights: None }
    }

    /// Raises each distance to this power, from 1 to 64.
    pub fn power(self, power: u32) -> Self {
        Self { power, ..self }
    }

    /// Gives each polydisc a weight, which may be zero but not negative.
    pub fn weights(self, weights: impl IntoIterator<Item = impl Into<Rational>>) -> Self {
        Self { weights: Some(weights.into_iter().map(Into::into).collect()), ..self }
    }

    /// A mean among all polydiscs. With power 1 it is the largest one, and exact.
    ///
    /// With a higher power it may lie inside an edge. Its digits are then exact for the valuative metric with
    /// power 2 in one dimension, and otherwise floats. In several dimensions a higher power couples the
    /// coordinates, which are improved in turn until they settle.
    ///
    /// # Errors
    /// If there is nothing of positive weight, fields or dimensions differ, a setting is out of range, the metric
    /// is valuative and a coordinate is a point, or coupled coordinates do not settle.
    pub fn of<K: LocalField>(&self, polydiscs: &[Polydisc<K>]) -> Result<Polydisc<K>> {
        let best =
            precompiled!(FrechetMean::best_polydisc, fn(&FrechetMean, &[Polydisc<K>]) -> Result<Polydisc<K>>);
        best(self, polydiscs)
    }

    fn best_polydisc<K: LocalField>(&self, polydiscs: &[Polydisc<K>]) -> Result<Polydisc<K>> {
        let Sample { field, trees, weights } = self.sample(polydiscs)?;
        if self.power == 1 || trees.len() == 1 {
            let discs = trees.iter().map(|tree| self.descend(tree, &weights, None));
            return Ok(Polydisc::of(field, discs));
        }
        // A one-sided derivative is a sum over the coordinates, so where none can improve alone is a minimum.
        let mut mean: Vec<_> = trees.iter().map(|tree| tree.disc(0)).collect();
        let mut parts: Vec<_> = trees.iter().zip(&mean).map(|(tree, x)| self.distances(tree, x)).collect();
        let mut totals: Vec<Rational> =
            (0..weights.len()).map(|i| parts.iter().map(|part| part[i].clone()).sum()).collect();
        let weight: Rational = weights.iter().copied().cloned().sum();
        for _ in 0..MOST_SWEEPS {
            let mut settled = true;
            let spread = totals.iter().zip(&weights).map(|(total, &w)| total * w).sum::<Rational>() / &weight;
            let noise = Value::from(spread).times(&TOLERANCE.into());
            for ((tree, disc), part) in trees.iter().zip(&mut mean).zip(&mut parts) {
                let others: Vec<_> = totals.iter().zip(&*part).map(|(total, own)| total - own).collect();
                let next = self.descend(tree, &weights, Some(&others));
                let join = disc.join_digits(field, &next);
                settled &=
                    [disc.digits(), next.digits()].iter().all(|digits| close(&join, digits, TOLERANCE))
                        || self.metric.between_discs(field, disc, &next) <= noise;
                (*part, *disc) = (self.distances(tree, &next), next);
                totals = others.iter().zip(&*part).map(|(others, own)| others + own).collect();
            }
            if settled {
                return Ok(Polydisc::of(field, mean));
            }
        }
        Err(Error::Invalid(format!("the mean did not settle in {MOST_SWEEPS} sweeps; lower the power")))
    }

    /// A mean of points among the points of the field. Each coordinate is one of those given.
    ///
    /// # Errors
    /// As for [`of`](Self::of). Also if a polydisc is not a point, or both the power and the dimension exceed 1.
    pub fn among_points<K: LocalField>(&self, points: &[Polydisc<K>]) -> Result<Polydisc<K>> {
        let best =
            precompiled!(FrechetMean::best_point, fn(&FrechetMean, &[Polydisc<K>]) -> Result<Polydisc<K>>);
        best(self, points)
    }

    fn best_point<K: LocalField>(&self, points: &[Polydisc<K>]) -> Result<Polydisc<K>> {
        if let Some(disc) = points.iter().find(|x| x.discs().iter().any(|disc| !disc.digits().is_infinite()))
        {
            return Err(Error::Invalid(format!("{disc} is not a point")));
        }
        let Sample { field, trees, weights } = self.sample(points)?;
        if self.power > 1 && trees.len() > 1 {
            return Err(Error::Unsupported(
                "a mean among points of several coordinates needs power 1".into(),
            ));
        }
        Ok(Polydisc::of(field, trees.iter().map(|tree| self.best_leaf(tree, &weights))))
    }

    fn sample<'a, K: LocalField>(&'a self, polydiscs: &'a [Polydisc<K>]) -> Result<Sample<'a, K>> {
        static ONE: Rational = Rational::ONE;
        let (field, dimension) = common_space(polydiscs)?;
        POWER.check(self.power)?;
        if self.power == 0 {
            return Err(Error::Setting("the power of the distances must be at least 1".into()));
        }
        let weights =
            self.weights.as_ref().map_or_else(|| vec![&ONE; polydiscs.len()], |w| w.iter().collect());
        if weights.len() != polydiscs.len() {
            return Err(Error::Dimension {
                what: "weights",
                expected: polydiscs.len(),
                found: weights.len(),
            });
        }
        if weights.iter().any(|w| w.is_negative()) || weights.iter().all(|w| w.is_zero()) {
            return Err(Error::Invalid("weights must not be negative, nor all zero".into()));
        }
        let (polydiscs, weights): (Vec<_>, Vec<_>) =
            polydiscs.iter().zip(weights).filter(|(_, w)| !w.is_zero()).unzip();
        let mut discs = polydiscs.iter().flat_map(|polydisc| polydisc.discs());
        if self.metric == Metric::Valuative && discs.any(|disc| disc.digits().is_infinite()) {
            return Err(Error::Unsupported(
                "a point is at infinite valuative distance; use the absolute metric, or finite digits".into(),
            ));
        }
        let tree = |i| Tree::new(field, polydiscs.iter().map(|polydisc| &polydisc.discs()[i]).collect());
        Ok(Sample { field, trees: (0..dimension).map(tree).collect(), weights })
    }

    fn distances<K: LocalField>(&self, tree: &Tree<K>, from: &Disc<K>) -> Vec<Rational> {
        let distance = |to: &&Disc<K>| fraction(&self.metric.between_discs(tree.field, from, to));
        tree.discs.iter().map(|to| distance(to).expect("the distance is finite")).collect()
    }

    /// The mean in one tree, when `offsets` are added to the distances.
    fn descend<K: LocalField>(
        &self,
        tree: &Tree<K>,
        weights: &[&Rational],
        offsets: Option<&[Rational]>,
    ) -> Disc<K> {
        let count = self.power as usize;
        // Power 1 needs only the weights.
        let height = |digits: &Valuation| match self.power {
            1 => Rational::ZERO,
            _ => self.metric.rational_height(tree.field, digits),
        };
        // Running totals of the distances from height zero, which a subtree reads off at its two ends.
        let mut sum = Moments::zero(count);
        let mut totals = Vec::with_capacity((tree.order.len() + 1) * count);
        totals.extend_from_slice(&sum.0);
        for &i in &tree.order {
            let own = -height(tree.discs[i].digits());
            sum.include(weights[i], &offsets.map_or_else(|| own.clone(), |offsets| &offsets[i] + &own));
            totals.extend_from_slice(&sum.0);
        }
        let inside = |node: usize| {
            let total = |place: usize| Moments(totals[place * count..][..count].into());
            total(tree.nodes[node].inside.end).minus(&total(tree.nodes[node].inside.start))
        };

        let (mut node, mut behind) = (0, Moments::zero(count));
        loop {
            let top = height(&tree.nodes[node].digits);
            let all = behind.plus(&inside(node).shifted(&top));
            let mut ways = tree.children(node).map(|child| (child, inside(child).shifted(&top)));
            let Some((child, ahead)) = ways.find(|(_, ahead)| ahead.top() * 2 > *all.top()) else {
                return tree.disc(node);
            };
            let rest = all.minus(&ahead);
            let pull = |drop: &Rational| ahead.shifted(&-drop).top() - rest.shifted(drop).top();
            let (outer, inner) = (&tree.nodes[node].digits, &tree.nodes[child].digits);
            let length = &top - height(inner);
            if pull(&length).is_negative() {
                let digits = if self.power == 2 {
                    let digits = self.metric.digits(tree.field, &(&top - pull(&Rational::ZERO) / &all.0[0]));
                    // Exact digits would grow longer with every sweep.
                    if offsets.is_some() { real(digits.to_f64()) } else { digits }
                } else {
                    balance(outer, inner, |digits| pull(&(&top - height(digits))))
                };
                return tree.disc_above(child, (&digits).clamp(outer, inner).clone());
            }
            (node, behind) = (child, rest.shifted(&length));
        }
    }

    /// The leaf of least cost. The points that part from a leaf at a node are all at that node's radius from it.
    fn best_leaf<K: LocalField>(&self, tree: &Tree<K>, weights: &[&Rational]) -> Disc<K> {
        let mut totals = vec![Rational::ZERO];
        tree.order.iter().enumerate().for_each(|(place, &i)| totals.push(&totals[place] + weights[i]));
        let weight =
            |node: usize| &totals[tree.nodes[node].inside.end] - &totals[tree.nodes[node].inside.start];
        let mut best: Option<(usize, Rational)> = None;
        let mut open = vec![(0, Rational::ZERO)];
        while let Some((node, cost)) = open.pop() {
            if best.as_ref().is_some_and(|best| best.1 <= cost) {
                continue;
            }
            let digits = &tree.nodes[node].digits;
            if digits.is_infinite() {
                best = Some((node, cost));
                continue;
            }
            let (each, all) = (self.metric.rational_height(tree.field, &(digits * self.power)), weight(node));
            let first = open.len();
            open.extend(tree.children(node).map(|child| (child, &cost + (&all - weight(child)) * &each)));
            open[first..].arrange_by(|a, b| b.1.cmp(&a.1));
        }
        tree.disc(best.expect("a tree has a leaf").0)
    }
}

/// Where a falling `pull` changes sign, by bisection on floats.
fn balance(outer: &Valuation, inner: &Valuation, pull: impl Fn(&Valuation) -> Rational) -> Valuation {
    let (mut low, mut high) = (outer.to_f64(), inner.to_f64());
    let mut stride = 1.0;
    while !close(&real(low), &real(high), f64::EPSILON) {
        // Doubling strides find an upper end on the way to a point, and whole digits go first to come out exact.
        let middle = low.midpoint(high).min(low + stride);
        let middle = Some(middle.round()).filter(|&whole| low < whole && whole < high).unwrap_or(middle);
        match pull(&real(middle)).cmp(&Rational::ZERO) {
            Ordering::Greater => (low, stride) = (middle, 2.0 * stride),
            Ordering::Less => high = middle,
            Ordering::Equal => return real(middle),
        }
    }
    real(low)
}

fn real(digits: f64) -> Valuation {
    digits.try_into().expect("digits are a number")
}

fn close(outer: &Valuation, inner: &Valuation, share: f64) -> bool {
    outer == inner || inner.to_f64() - outer.to_f64() <= share * outer.to_f64().abs().max(1.0)
}
