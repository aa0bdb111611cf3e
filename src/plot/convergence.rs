//! The best value and the lower bound against evaluations.

use super::chart::{Axis, Frame, Picture, Scale, Symbol, brief, series_colour, shorten};
use crate::objective::{Estimate, Node, Value};
use crate::optimise::{Optimiser, Search, StopReason};

/// The lower bound is costly, so it is read only when the evaluations have grown by this factor.
const GROWTH: f64 = 1.15;

/// The course of one search, for [`convergence`].
#[derive(Clone, Debug)]
pub struct Trace {
    name: String,
    values: Vec<(u64, Estimate)>,
    bounds: Vec<(u64, Estimate)>,
    value: Value,
    evaluations: u64,
    stop: StopReason,
}

impl Trace {
    /// Runs a search to its end.
    ///
    /// # Errors
    /// If an evaluation fails.
    pub fn record<N: Node, M: Optimiser<N>>(
        name: impl Into<String>,
        mut search: Search<'_, N, M>,
    ) -> Result<Self, N::Error> {
        let (mut bounds, mut due) = (Vec::new(), 0.0);
        loop {
            let progress = search.progress();
            if progress.evaluations() as f64 >= due {
                due = progress.evaluations() as f64 * GROWTH;
                bounds.extend(progress.lower_bound().map(|bound| (progress.evaluations(), bound.estimate())));
            }
            if search.step().is_break() {
                break;
            }
        }
        let outcome = search.finish();
        let (value, evaluations, stop) = (outcome.value, outcome.evaluations, outcome.stop);
        let mut values: Vec<_> = outcome.history.iter().map(|at| (at.evaluations, at.value)).collect();
        values.push((evaluations, value.estimate()));
        bounds.extend(outcome.lower_bound.map(|bound| (evaluations, bound.estimate())));
        outcome.failure.map_or(Ok(Self { name: name.into(), values, bounds, value, evaluations, stop }), Err)
    }
}

/// The best value and the lower bound of each search against its evaluations.
///
/// ```
/// use polydisc::plot::{self, Trace};
/// use polydisc::{Doo, Expression, Mcts, Optimiser, Polydiscs, Qp};
///
/// let objective: Expression = "|T^2 - 17|".parse()?;
/// let space = Polydiscs::unit(&Qp::new(2)?, 1);
/// let picture = plot::convergence(&[
///     Trace::record("DOO", Doo::new().search(&space, &objective)?)?,
///     Trace::record("MCTS", Mcts::new().search(&space, &objective)?)?,
/// ]);
/// assert!(picture.to_string().contains("MCTS"));
/// # Ok::<(), polydisc::Error>(())
/// ```
pub fn convergence(traces: &[Trace]) -> Picture {
    let samples = traces.iter().flat_map(|trace| trace.values.iter().chain(&trace.bounds));
    let x = Scale::fitting(samples.clone().map(|sample| (sample.0 as f64).into())).padded();
    let y = Scale::fitting(samples.map(|sample| sample.1)).padded();
    let point = |&(count, value): &(u64, Estimate)| (x.fraction(count as f64), y.fraction(value));
    // A value holds until the next one.
    let stairs = |samples: &[(u64, Estimate)]| {
        let mut points: Vec<_> = samples.iter().map(point).collect();
        let last = points.last().copied();
        points.dedup_by(|a, b| (a.0 - b.0).abs() + (a.1 - b.1).abs() < 1e-3);
        points.extend(last);
        points.windows(2).flat_map(|pair| [pair[0], (pair[1].0, pair[0].1)]).chain(last).collect::<Vec<_>>()
    };

    let mut picture = Picture::new("Best value and lower bound".into());
    let mut frame = Frame::new(&mut picture, &Axis::whole(&x, "evaluations"), &Axis::of(&y, "value"));
    for (number, trace) in traces.iter().enumerate() {
        let colour = series_colour(number);
        frame.dashes(stairs(&trace.bounds), colour);
        // Later lines are thinner, so that one does not hide another that it follows.
        frame.line(
            stairs(&trace.values),
            colour,
            1.5 + 2.5 * (traces.len() - 1 - number) as f64 / traces.len() as f64,
        );
        frame.scatter(trace.values.last().map(point), colour);
    }
    for (number, Trace { name, value, evaluations, stop, .. }) in traces.iter().enumerate() {
        picture.key(Symbol::Line(series_colour(number)), name);
        let (name, value) = (shorten(name, 50), brief(value));
        picture = picture.note(format!("{name}: {value} after {evaluations} evaluations, {stop}."));
    }
    if traces.iter().any(|trace| !trace.bounds.is_empty()) {
        picture.key(Symbol::Dashes("grey"), "proved lower bound");
    }
    picture
}
