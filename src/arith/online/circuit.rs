//! A polynomial of n terms as about 2√n gates, each of which gives one series of words.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::radix::Radix;
use crate::arith::Integer;

/// The numbers of the two series that are not gates.
pub const ONE: usize = 0;
pub const ROOT: usize = 1;
pub const FIRST_GATE: usize = 2;

/// `word·B^offset` times an earlier series.
pub struct Term {
    pub word: i64,
    pub series: u32,
    pub offset: u32,
}

/// The product of two earlier series, plus some terms.
pub struct Gate {
    pub product: Option<(usize, usize)>,
    /// Where its terms of offset 0, 1 and more begin, and where they end.
    pub terms: [usize; 4],
}

pub struct Circuit {
    /// The last is the polynomial.
    pub gates: Vec<Gate>,
    /// By gate, and then by offset.
    pub terms: Vec<Term>,
}

impl Circuit {
    /// Takes the terms that are not zero, by rising exponent. Coefficients are cut to `length` words.
    pub fn new(radix: &Radix, terms: &[(usize, &Integer)], length: usize) -> Self {
        let mut circuit = Self { gates: Vec::with_capacity(8), terms: Vec::with_capacity(terms.len()) };
        let (lowest, degree) = (terms[0].0, terms[terms.len() - 1].0);
        let width = if degree <= 4 { 5 } else { (5 * terms.len() / 4).isqrt() };
        let (mut powers, mut above) = (FxHashMap::default(), None);
        let blocks = terms.chunk_by(|a, b| a.0 / width == b.0 / width).rev();
        for block in blocks.chain((lowest >= width).then_some(&[][..])) {
            let base = block.first().map_or(0, |term| term.0 / width * width);
            let product = above.map(|(series, higher)| (series, circuit.power(higher - base, &mut powers)));
            let series: SmallVec<[_; 8]> =
                block.iter().map(|term| circuit.power(term.0 - base, &mut powers) as u32).collect();
            let start = circuit.terms.len();
            for ((_, c), series) in block.iter().zip(series) {
                let words = radix.words(c, length).into_iter().zip(0..);
                circuit.terms.extend(words.map(|(word, offset)| Term { word, series, offset }));
            }
            above = Some((circuit.push(product, start), base));
        }
        circuit
    }

    /// Adds a gate that owns the terms from `start` on.
    fn push(&mut self, product: Option<(usize, usize)>, start: usize) -> usize {
        let own = &mut self.terms[start..];
        if !own.is_sorted_by_key(|term| term.offset) {
            own.sort_unstable_by_key(|term| term.offset);
        }
        let terms =
            [0, 1, 2, u32::MAX].map(|offset| start + own.partition_point(|term| term.offset < offset));
        self.gates.push(Gate { product, terms });
        FIRST_GATE + self.gates.len() - 1
    }

    /// The series of a power of the root.
    fn power(&mut self, exponent: usize, known: &mut FxHashMap<usize, usize>) -> usize {
        if let Some(&series) = [ONE, ROOT].get(exponent).or_else(|| known.get(&exponent)) {
            return series;
        }
        let product = Some((self.power(exponent / 2, known), self.power(exponent - exponent / 2, known)));
        let series = self.push(product, self.terms.len());
        known.insert(exponent, series);
        series
    }
}
