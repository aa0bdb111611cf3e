//! How an expression moves as each of its norms grows.

use crate::objective::real::{Interval, Trend};
use crate::objective::{Formula, Real, Value};

/// Whether a formula rises with every norm.
pub fn is_monotone<N>(formula: &Formula<N>) -> bool {
    trends(formula).into_iter().all(|trend| trend == Trend::Rising)
}

/// The trend of each norm, in the order in which they occur, whatever their sizes.
pub fn trends<N>(formula: &Formula<N>) -> Vec<Trend> {
    let mut trends = Vec::new();
    formula.trends(Trend::Rising, &|_| Interval::up_to(Value::infinite(1.0)), &mut |_, trend| {
        trends.push(trend)
    });
    trends
}
