//! Leaving out the inputs that the target does not depend on.

use super::form::{Base, Term};
use super::pool::Piece;
use super::sample::{Column, Sample, median_size};
use super::sparse::{Pursuit, Span};
use crate::budget::Budget;
use crate::learn::least_squares::{centred, root_mean_square};

/// The most inputs that pools are made of, and the number up to which none is screened out.
const INPUTS: usize = 10;
const FEW: usize = 4;

/// The inputs that the target depends on, strongest first, as far as a sparse polynomial of low degree can tell.
pub fn screen(sample: &Sample, budget: &Budget) -> Vec<usize> {
    let count = sample.columns.len();
    if count <= FEW {
        return (0..count).collect();
    }
    let standard = |column: &[f64]| {
        let spread = centred(column).1;
        let deviation = root_mean_square(&spread).max(1e-300);
        Column::from_iter(spread.iter().map(|x| x / deviation))
    };
    let length = 2.0 + (count as f64).ln();
    let input = |i| Piece { term: Term::input(i, 1.0), values: standard(sample.columns[i]), length };
    let times = |a: &Piece, b: &Piece| {
        a.times(b, a.length + if a.term.power_of(&b.term.factors[0].0).is(0.0) { length } else { 0.5 })
    };
    let singles: Vec<_> = (0..count).map(input).collect();
    let mut pieces = singles.clone();
    for (i, x) in singles.iter().enumerate() {
        pieces.extend(std::iter::successors(Some(times(x, x)), |power| Some(times(power, x))).take(3));
        for (j, other) in singles[..i].iter().enumerate().filter(|_| count <= 40) {
            let pair = times(x, other);
            let thirds = singles[..j].iter().chain([x, other]).filter(|_| count <= 16);
            pieces.extend(thirds.map(|third| times(&pair, third)));
            pieces.push(pair);
        }
    }
    let (typical, ones) = (median_size(sample.y).max(1e-300), vec![1.0; sample.rows()]);
    let span = Span::new(sample.y.iter().map(|y| (y / typical).asinh()).collect(), [ones.clone()]);
    let pursuit =
        Pursuit { pieces: &Vec::from_iter(&pieces), weights: &ones, effective_rows: sample.rows() as f64 };
    let sets = pursuit.sets(&span, 1, (sample.rows() / 4).min(80), 1e-20 * span.error(), budget);
    // A piece has to be well clear of chance, since one spare input multiplies the size of a pool.
    let cost = |set: &&(f64, Vec<usize>)| set.0 + 3.0 * set.1.len() as f64;
    let chosen = sets.iter().min_by(|a, b| cost(a).total_cmp(&cost(b))).into_iter().flat_map(|set| &set.1);
    let mut inputs = Vec::new();
    for factor in chosen.flat_map(|&place| &pieces[place].term.factors) {
        if let Base::Input(i) = factor.0
            && !inputs.contains(&i)
        {
            inputs.push(i);
        }
    }
    inputs.truncate(INPUTS);
    if inputs.is_empty() { (0..count.min(INPUTS)).collect() } else { inputs }
}
