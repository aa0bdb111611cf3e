//! The words of every series of a circuit, worked out one place at a time.

use std::array::from_fn;

use super::circuit::{Circuit, FIRST_GATE, Gate, ONE, ROOT, Term};
use super::radix::{Column, Radix, product};

/// One lift. The next word of the root depends on the next `N` columns of each gate.
pub struct Run<'a, const N: usize> {
    radix: &'a Radix,
    circuit: &'a Circuit,
    length: usize,
    series: Vec<i64>,
    states: Vec<State<N>>,
}

#[derive(Clone, Copy)]
struct State<const N: usize> {
    /// The parts of the next columns that come from known words. The first includes the carry.
    pending: [Column; N],
    /// `Σ aᵢ·bᵢ` over the words in the middle of the latest column.
    diagonal: Column,
    /// How far one unit in each limb of a column moves the next word of the root.
    weights: [[i64; N]; 3],
}

impl<'a, const N: usize> Run<'a, N> {
    /// A run with room for `places` words.
    pub fn new(radix: &'a Radix, circuit: &'a Circuit, places: usize) -> Self {
        let length = places + N;
        let mut series = vec![0; (FIRST_GATE + circuit.gates.len()) * length];
        series[ONE * length] = 1;
        Self { radix, circuit, length, series, states: Vec::new() }
    }

    pub fn root(&self) -> &[i64] {
        &self.series[ROOT * self.length..][..self.length]
    }

    /// Starts afresh from the first words of a root, and returns those of the polynomial there.
    pub fn start(&mut self, root: [i64; N]) -> [i64; N] {
        let mut pending = [self.radix.start; N];
        pending[0] = pending[0].plus(self.radix.bias);
        let state = State { pending, diagonal: Column::default(), weights: [[0; N]; 3] };
        self.states.clear();
        self.states.resize(self.circuit.gates.len(), state);
        from_fn(|place| self.append(place, root[place]))
    }

    /// The word of the root at the next place, if the words so far are right and the run is [weighed](Self::weigh).
    #[inline]
    pub fn next_word(&self) -> i64 {
        let mut sums = [Column::default(); N];
        for state in &self.states {
            for (i, column) in state.pending.iter().enumerate() {
                for (limb, weight) in column.limbs().into_iter().zip(&state.weights) {
                    for (sum, &word) in sums[i..].iter_mut().zip(weight) {
                        *sum = sum.plus(unsigned(limb, word));
                    }
                }
            }
        }
        sums.into_iter().fold((0, 0), |(carry, _), sum| self.radix.divide(sum.plus(carry))).1
    }

    /// Gives the root this word at the next place, and returns the word of the polynomial there.
    #[inline]
    pub fn append(&mut self, place: usize, mut word: i64) -> i64 {
        let (radix, circuit, length) = (self.radix, self.circuit, self.length);
        self.series[ROOT * length + place] = word;
        for (number, (gate, state)) in circuit.gates.iter().zip(&mut self.states).enumerate() {
            let (earlier, own) = self.series.split_at_mut((FIRST_GATE + number) * length);
            let known = Known { series: earlier, length, terms: &circuit.terms, gate };
            let carry;
            (carry, word) = radix.divide(known.edge(state.pending[0], place, 0));
            own[place] = word;
            let last = known.middle(radix.start, place + N, N, &mut state.diagonal);
            let first = if N == 1 { last } else { known.edge(state.pending[N - 1], place + 1, 1) };
            state.pending[N - 1] = last;
            state.pending[0] = first.plus(carry);
        }
        word
    }

    /// The derivative of the polynomial by each series, modulo `B^N` and times `scale`, by the chain rule from the
    /// last gate back. Those of the gates become their weights, and that of the root is returned.
    pub fn weigh(&mut self, scale: [i64; N]) -> [i64; N] {
        let (radix, circuit) = (self.radix, self.circuit);
        let mut sums = vec![[Column::default(); N]; FIRST_GATE + circuit.gates.len()];
        sums[FIRST_GATE + circuit.gates.len() - 1] =
            scale.map(|word| Column::default().plus_product(word, 1));
        for (number, (gate, state)) in circuit.gates.iter().zip(&mut self.states).enumerate().rev() {
            let own = radix.carry(sums[FIRST_GATE + number]);
            let mut pass = |series: usize, word: i64, offset: usize| {
                for (sum, &own) in sums[series][offset..].iter_mut().zip(&own) {
                    *sum = sum.plus_product(own, word);
                }
            };
            for (to, by) in gate.product.into_iter().flat_map(|(a, b)| [(a, b), (b, a)]) {
                (0..N).for_each(|offset| pass(to, self.series[by * self.length + offset], offset));
            }
            for term in &circuit.terms[gate.terms[0]..gate.terms[N]] {
                pass(term.series as usize, term.word, term.offset as usize);
            }
            let shift =
                |words: [i64; N]| radix.carry(words.map(|word| Column::default().plus((word as u128) << 64)));
            let middle = shift(own);
            state.weights = [own, middle, shift(middle)];
        }
        radix.carry(sums[ROOT])
    }
}

/// A gate, and the series that it reads.
struct Known<'a> {
    series: &'a [i64],
    length: usize,
    terms: &'a [Term],
    gate: &'a Gate,
}

impl Known<'_> {
    #[inline(always)]
    fn word(&self, series: usize, place: usize) -> i64 {
        self.series[series * self.length + place]
    }

    /// Adds the products in a column that have a factor from place `low`, and none from a lower one.
    #[inline(always)]
    fn edge(&self, mut sum: Column, place: usize, low: usize) -> Column {
        let high = place - low;
        if let Some((a, b)) = self.gate.product.filter(|_| low <= high) {
            let mirror = if low < high { product(self.word(a, high), self.word(b, low)) } else { 0 };
            sum = sum.plus((product(self.word(a, low), self.word(b, high)) + mirror) as u128);
        }
        let terms = &self.terms[self.gate.terms[low]..self.gate.terms[low + 1]];
        terms.iter().fold(sum, |sum, term| sum.plus_product(term.word, self.word(term.series as usize, high)))
    }

    /// Adds the products in a column that have no factor from a place below `low`.
    #[inline(always)]
    fn middle(&self, mut sum: Column, place: usize, low: usize, diagonal: &mut Column) -> Column {
        if let Some((a, b)) = self.gate.product.filter(|_| place >= 2 * low) {
            let of = |series: usize| &self.series[series * self.length..][low..=place - low];
            sum = if a == b { plus_square(sum, of(a)) } else { plus_product(sum, of(a), of(b), diagonal) };
        }
        let terms = self.terms[self.gate.terms[low]..self.gate.terms[3]].iter();
        terms.take_while(|term| term.offset as usize <= place).fold(sum, |sum, term| {
            sum.plus_product(term.word, self.word(term.series as usize, place - term.offset as usize))
        })
    }
}

/// Adds the longest column of `a²`.
#[inline(always)]
fn plus_square(sum: Column, a: &[i64]) -> Column {
    let pairs = a[..a.len() / 2].iter().zip(a[a.len().div_ceil(2)..].iter().rev());
    let half = pairs.fold(Column::default(), |sum, (a, b)| sum.plus(unsigned(*a as u64, *b)));
    let middle = if a.len() % 2 == 1 { a[a.len() / 2] } else { 0 };
    (sum + half + half).plus(unsigned(middle as u64, middle))
}

/// Adds the longest column of `a·b`, by Karatsuba's identity on each pair of opposite places, which halves the
/// multiplications. `diagonal` is `Σ aᵢ·bᵢ`, and gains its last term here.
#[inline(always)]
fn plus_product(sum: Column, a: &[i64], b: &[i64], diagonal: &mut Column) -> Column {
    let (b, half, upper) = (&b[..a.len()], a.len() / 2, a.len().div_ceil(2));
    *diagonal = diagonal.plus_product(a[a.len() - 1], b[a.len() - 1]);
    let pairs = a[..half].iter().zip(&b[..half]).zip(a[upper..].iter().zip(&b[upper..]).rev());
    pairs.fold(sum + *diagonal, |sum, ((a, b), (x, y))| sum.plus_product(a - x, y - b))
}

#[inline(always)]
fn unsigned(a: u64, b: i64) -> u128 {
    u128::from(a) * u128::from(b as u64)
}
