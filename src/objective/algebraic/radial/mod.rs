//! Search nodes for real radii.
//!
//! A minimum may lie inside an edge of the tree, where bounds for vertices do not hold. So a region here gives each
//! coordinate either a stretch of one edge or a whole subtree. Subtrees split by digits, and stretches in half. Interval
//! arithmetic alone closes in on a smooth minimum too slowly, so the bound also uses the mean value theorem.

mod envelope;

use std::sync::Arc;

use smallvec::SmallVec;

use super::node::{ExpressionNode, Source, Whole};
use super::outer::absolute;
use super::problem::{Problem, Term};
use super::score::{Score, mix};
use crate::arith::{Rational, Ring, Truncated};
use crate::budget::Budget;
use crate::cell::{Cell, Substitution};
use crate::error::Result;
use crate::field::{LocalField, Valuation};
use crate::objective::formula::Fold;
use crate::objective::real::Interval;
use crate::objective::{Estimate, Expansion, Expression, Real, Split, Value};
use crate::space::{Disc, Polydisc, Polydiscs};
use envelope::{Envelope, Sizes};

/// A stretch is not halved once it is this short, or once its share of the gap is this small.
const NEGLIGIBLE: f64 = 1.0 / (1u64 << 50) as f64;

/// The resolution is larger by this many rounding errors of the value at the start.
const ROUNDING_MARGIN: f64 = 1024.0;

/// The radii of one coordinate. Heights are measured up from the cell's own vertex, in edges.
#[derive(Clone, Copy, Debug)]
enum Span {
    /// The subtree at the vertex, which is `room` edges deep, with the edge above it up to a height.
    Subtree {
        room: u32,
        above: f64,
    },
    Stretch {
        low: f64,
        high: f64,
    },
}

impl Span {
    /// The height of the polydisc that stands for the region.
    fn middle(self) -> f64 {
        if let Self::Stretch { low, high } = self { low.midpoint(high) } else { 0.0 }
    }
}

type Spans = SmallVec<[Span; 4]>;

/// A vertex polydisc, with the sizes of each term's Taylor coefficients on it.
struct Vertex<K: LocalField> {
    problem: Arc<Problem<K, K::Wide>>,
    cell: Cell<K::Element>,
    sizes: Vec<Arc<Sizes<K>>>,
}

pub struct Region<K: LocalField> {
    vertex: Arc<Vertex<K>>,
    spans: Spans,
    value: Estimate,
    bound: Estimate,
    /// A bound for the polydiscs past the precision that were set aside on the way here.
    set_aside: Estimate,
    /// The coordinate to split, if that could still raise the bound.
    next: Option<usize>,
}

pub fn root<K: LocalField>(expression: &Expression, space: &Polydiscs<K>) -> Result<ExpressionNode<K>> {
    let field = space.start.field();
    // A coefficient matters if it is within `degree` digits of the largest. This leaves as many again to spare.
    let problem =
        Arc::new(Problem::new(&expression.subject_to([]), space, field.wide(4 * expression.degree() + 6))?);
    let span = |(disc, room): (&Disc<K>, &Option<u32>)| match room
        .zip(disc.order(field))
        .zip(disc.digits().to_rational())
    {
        Some(((room, order), digits)) => {
            let exact = Rational::from(order) - digits * i64::from(field.ramification());
            let near = exact.to_f64();
            Span::Subtree {
                room,
                above: if Rational::from_f64(near) > Some(exact) { near.next_down() } else { near },
            }
        }
        None => Span::Stretch { low: 0.0, high: 0.0 },
    };
    let spans = space.start.discs().iter().zip(&problem.room).map(span).collect();
    Region::node(&Vertex::new(&problem, problem.start.clone(), None)?, spans, Estimate::infinite(1.0), 0)
}

impl<K: LocalField> Vertex<K> {
    /// A `parent` comes with the coordinate in which it differs.
    fn new(
        problem: &Arc<Problem<K, K::Wide>>,
        cell: Cell<K::Element>,
        parent: Option<(&Self, usize)>,
    ) -> Result<Arc<Self>> {
        let sizes = |(number, term): (usize, &Term<K>)| match parent {
            Some((parent, i)) if !term.depends_on(&problem.field, i) => Ok(parent.sizes[number].clone()),
            _ => {
                let at_least = parent.map_or(i64::MIN, |(parent, _)| parent.sizes[number].order);
                Sizes::of(problem, term, &cell, at_least).map(Arc::new)
            }
        };
        let sizes = problem.terms.iter().enumerate().map(sizes).collect::<Result<_>>()?;
        Ok(Arc::new(Self { problem: problem.clone(), cell, sizes }))
    }

    /// The children along a coordinate that matter, and whether the others hold nothing new.
    fn digits(&self, variable: usize, budget: &Budget) -> (Vec<<K::Wide as Ring>::Elem>, bool) {
        let (problem, field) = (&*self.problem, &self.problem.field);
        let involved =
            || problem.terms.iter().zip(&self.sizes).filter(|(term, _)| term.depends_on(field, variable));
        let complete = involved()
            .all(|(term, _)| (0..self.cell.0.len()).all(|i| i == variable || !term.depends_on(field, i)));
        let digits = problem.digits_at_roots(
            variable,
            involved().map(|(_, sizes)| &sizes.reduction),
            complete,
            budget,
            || None,
        );
        (digits.chosen.unwrap_or_else(|| problem.digits.clone()), digits.complete)
    }
}

impl<K: LocalField> Region<K> {
    fn node(
        vertex: &Arc<Vertex<K>>,
        spans: Spans,
        set_aside: Estimate,
        depth: u32,
    ) -> Result<ExpressionNode<K>> {
        let mut region = Self::new(vertex, spans, set_aside);
        if region.next.is_none() {
            region = region.up_to_precision().unwrap_or(region);
        }
        let (value, bound) = (region.value, region.least());
        ExpressionNode::new(Arc::new(region), 0, depth, Score { value, bound, signature: mix(&value.rank()) })
    }

    fn least(&self) -> Estimate {
        self.bound.fold(Fold::Min, &self.set_aside)
    }

    /// The region without its subtrees past the precision, if it has any.
    fn up_to_precision(&self) -> Option<Self> {
        let stopped = |span: &Span| match *span {
            Span::Subtree { room: 0, above } => Span::Stretch { low: 0.0, high: above },
            other => other,
        };
        let has_any = self.spans.iter().any(|span| matches!(span, Span::Subtree { room: 0, .. }));
        has_any.then(|| Self::new(&self.vertex, self.spans.iter().map(stopped).collect(), self.least()))
    }

    fn new(vertex: &Arc<Vertex<K>>, mut spans: Spans, set_aside: Estimate) -> Self {
        let (problem, n) = (&*vertex.problem, spans.len());
        let (outer, edge) = (&problem.outer, problem.outer.edge());
        let mut envelopes: Vec<_> =
            vertex.sizes.iter().map(|sizes| Envelope::new(sizes, &spans, edge)).collect();
        let slopes = loop {
            let along = |i| outer.slope(&|term| envelopes[term].jet(i), |term| envelopes[term].moves_with(i));
            let slopes: Vec<_> = (0..n)
                .filter(|&i| matches!(spans[i], Span::Stretch { low, high } if low < high))
                .map(|i| (i, along(i)))
                .collect();
            // Where the objective only rises along a stretch, or only falls, its minimum is at one end.
            let end = |(i, slope): &(usize, Interval<Estimate>)| {
                let Span::Stretch { low, high } = spans[*i] else { return None };
                let (falls, rises) = (slope.most.sign()?.is_le(), slope.least.sign()?.is_ge());
                ((falls || rises) && envelopes.iter().all(|envelope| envelope.is_certain_along(*i)))
                    .then_some((*i, if falls { high } else { low }))
            };
            let Some((i, height)) = slopes.iter().find_map(end) else { break slopes };
            spans[i] = Span::Stretch { low: height, high: height };
            for (envelope, sizes) in envelopes.iter_mut().zip(&vertex.sizes).filter(|pair| pair.1.involves(i))
            {
                *envelope = Envelope::new(sizes, &spans, edge);
            }
        };
        let least = |norm: &dyn Fn(&Envelope) -> Interval<Estimate>| {
            outer.range(&|term| norm(&envelopes[term])).least
        };
        let (value, at_middle) =
            (least(&|envelope| Interval::point(envelope.value)), least(&Envelope::at_middle));
        let fall = |(i, slope): &(usize, Interval<Estimate>)| {
            let Span::Stretch { low, high } = spans[*i] else { return (Estimate::default(), *i) };
            (slope.sizes().most * ((high - low) / 2.0).next_up().into(), *i)
        };
        let falls: Vec<_> = slopes.iter().map(fall).collect();
        let bounds = [
            falls.iter().fold(at_middle, |bound, fall| bound - fall.0),
            if slopes.is_empty() { at_middle } else { least(&Envelope::range) },
        ];
        let bound =
            bounds.into_iter().filter(|bound| bound.is_informative()).reduce(|a, b| a.fold(Fold::Max, &b));

        let size = |x: Estimate| if x.is_informative() { x.rank() } else { i64::MAX };
        let is_worth = |&(fall, i): &(Estimate, usize)| {
            matches!(spans[i], Span::Stretch { low, high } if high - low > NEGLIGIBLE)
                && size(fall) > size(value.uncertainty())
        };
        let stretch = falls.into_iter().filter(is_worth).map(|(fall, i)| (size(fall), i));
        let subtree = envelopes
            .iter()
            .filter_map(|envelope| envelope.loose)
            .max()
            .map(|(_, i)| (size(value - at_middle), i));
        let next = stretch.chain(subtree).max().map(|choice| choice.1);
        let bound = bound.unwrap_or_else(|| Estimate::infinite(-1.0));
        Self { vertex: vertex.clone(), spans, value, bound, set_aside, next }
    }

    fn heights(&self) -> Vec<Rational> {
        self.spans.iter().map(|span| Rational::from_f64(span.middle()).unwrap_or_default()).collect()
    }
}

impl<K: LocalField> Source<K> for Region<K> {
    fn whole(&self) -> &dyn Whole<K> {
        self
    }

    fn polydisc(&self, _: u32) -> Polydisc<K> {
        let field = &self.vertex.problem.field;
        let raised = |(disc, height): (&Disc<K>, Rational)| {
            Disc::canonical(
                field,
                disc.centre(),
                disc.digits() + &(-height / i64::from(field.ramification())).into(),
            )
        };
        Polydisc::of(
            field,
            self.vertex.problem.polydisc(&self.vertex.cell).discs().iter().zip(self.heights()).map(raised),
        )
    }

    fn value(&self, _: u32) -> Value {
        let (problem, heights) = (&self.vertex.problem, self.heights());
        let valuation = |term: usize| {
            self.vertex.sizes[term]
                .order_at(&heights)
                .map_or(Valuation::INFINITE, |order| (order / i64::from(problem.field.ramification())).into())
        };
        let norm = |term| Interval::point(absolute::<Value>(problem.field.prime(), &valuation(term)));
        problem.outer.range(&norm).least
    }

    fn bound(&self, _: u32) -> Value {
        Value::from(self.least()).rounded_down()
    }

    fn bound_to_precision(&self, child: u32) -> Value {
        match self.next {
            // All that is left between the value and the bound is rounding.
            None => self.value(child),
            Some(_) => {
                Value::from(self.up_to_precision().map_or(self.bound, |region| region.bound)).rounded_down()
            }
        }
    }

    fn expand(
        &self,
        node: &ExpressionNode<K>,
        split: &mut Split,
        children: &mut Vec<ExpressionNode<K>>,
    ) -> Result<Expansion> {
        let Some(i) = self.next else { return Ok(Expansion { complete: false, choices: 1 }) };
        let (problem, mut complete) = (&self.vertex.problem, true);
        let parts: Vec<_> = match self.spans[i] {
            Span::Stretch { low, high } => {
                let middle = self.spans[i].middle();
                vec![(None, Span::Stretch { low, high: middle }), (None, Span::Stretch { low: middle, high })]
            }
            Span::Subtree { room, above } if above > 0.0 => {
                vec![
                    (None, Span::Stretch { low: 0.0, high: above }),
                    (None, Span::Subtree { room, above: 0.0 }),
                ]
            }
            Span::Subtree { room, .. } => {
                let digits;
                (digits, complete) = self.vertex.digits(i, split.budget);
                digits
                    .into_iter()
                    .map(|digit| (Some(digit), Span::Subtree { room: room - 1, above: 1.0 }))
                    .collect()
            }
        };
        complete &= parts.len() <= split.limit;
        for (digit, span) in parts.into_iter().take(split.limit) {
            let mut vertex = self.vertex.clone();
            if let Some(digit) = digit {
                let mut cell = vertex.cell.clone();
                cell.narrow(
                    problem.field.exact(),
                    &Substitution::along(
                        i,
                        problem.ring.lift(&digit),
                        problem.ring.lift(&problem.uniformiser),
                    ),
                );
                vertex = Vertex::new(problem, cell, Some((&self.vertex, i)))?;
            }
            let mut spans = self.spans.clone();
            spans[i] = span;
            children.push(Self::node(&vertex, spans, self.set_aside, node.depth + 1)?);
        }
        Ok(Expansion { complete, choices: 1 })
    }

    fn work(&self) -> usize {
        2_000 * self.vertex.sizes.len()
    }
}

impl<K: LocalField> Whole<K> for Region<K> {
    fn setting(&self) -> (&Expression, &Polydiscs<K>) {
        self.vertex.problem.setting()
    }

    fn resolution(&self) -> Value {
        let outer = &self.vertex.problem.outer;
        let rounding =
            outer.range(&|term| Interval::up_to(self.vertex.sizes[term].norm(outer.edge()))).sizes().most
                * (ROUNDING_MARGIN * f64::EPSILON).into();
        let rounding = if rounding.is_finite() { rounding } else { Estimate::default() };
        self.vertex.problem.resolution().plus(&rounding.into())
    }

    fn heap_size(&self, count: usize) -> usize {
        let vertex =
            200 * self.spans.len() + self.vertex.sizes.iter().map(|sizes| sizes.bytes()).sum::<usize>();
        count * (size_of::<Self>() + vertex / 2)
    }
}
