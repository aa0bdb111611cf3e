//! Lifts a simple root of an integer polynomial one word at a time, in the radix B of the largest power of p in a
//! word.
//!
//! In that radix, truncation is free and nothing is ever divided by a long number. The polynomial is a circuit of
//! about 2√n products, and each word of each product is worked out once, as soon as the words below it are known.
//! So a whole lift costs half a schoolbook product for each gate, which beats Newton's method up to a thousand words.

use std::ops::Range;

use dashu_base::UnsignedAbs;
use dashu_int::{IBig, UBig};
use num_modular::Normalized2by1Divisor;
use rustc_hash::FxHashMap;

/// The numbers of the two series that are not gates.
const ONE: usize = 0;
const ROOT: usize = 1;
const FIRST_GATE: usize = 2;

/// A sum of products of words, modulo 2^192.
#[derive(Clone, Copy, Default)]
struct Column {
    low: u128,
    high: u64,
}

impl Column {
    #[inline(always)]
    fn plus(self, low: u128, high: u64) -> Self {
        let (low, carried) = self.low.overflowing_add(low);
        Self { low, high: self.high.wrapping_add(high).wrapping_add(carried.into()) }
    }

    #[inline(always)]
    fn plus_product(self, a: u64, b: u64) -> Self {
        self.plus(u128::from(a) * u128::from(b), 0)
    }

    #[inline(always)]
    fn minus(self, other: Self) -> Self {
        self.plus(!other.low, !other.high).plus(1, 0)
    }

    /// Adds `a[j]·b[place - j]` for each `j`.
    #[inline(always)]
    fn plus_products(self, a: &[u64], b: &[u64], place: usize, range: Range<usize>) -> Self {
        if range.is_empty() {
            return self;
        }
        let pairs = a[range.clone()].iter().zip(b[place + 1 - range.end..=place - range.start].iter().rev());
        pairs.fold(self, |sum, (a, b)| sum.plus_product(*a, *b))
    }
}

/// A coefficient times an earlier series.
struct Term {
    series: usize,
    /// The lowest word of the coefficient's size, and where all its words are.
    first: u64,
    words: Range<usize>,
}

/// A series in the radix: the product of two earlier ones, plus some terms, less some others.
#[derive(Default)]
struct Gate {
    product: Option<(usize, usize)>,
    terms: [Vec<Term>; 2],
}

/// A polynomial, made ready for lifting its roots.
pub struct Online {
    p: u64,
    /// The digits in a word.
    digits: u32,
    radix: u64,
    divisor: Normalized2by1Divisor<u64>,
    coefficients: Vec<u64>,
    longest: usize,
    /// The last is the polynomial.
    gates: Vec<Gate>,
}

impl Online {
    /// The longest root that is worth lifting this way.
    pub const MOST_WORDS: usize = 1200;

    /// Takes the terms that are not zero, by rising exponent. `None` unless p is below 2^63.
    pub fn new(p: u64, terms: &[(usize, IBig)]) -> Option<Self> {
        let digits = Some((1u64 << 63).ilog(p)).filter(|&digits| digits > 0)?;
        let radix = p.pow(digits);
        let divisor = Normalized2by1Divisor::<u64>::new(radix << radix.leading_zeros());
        let mut circuit =
            Self { p, digits, radix, divisor, coefficients: Vec::new(), longest: 0, gates: Vec::new() };
        // Half the powers are squares, which cost half, so blocks are long.
        let width = if terms.last()?.0 <= 4 { 5 } else { (3 * terms.len() / 2).isqrt() };
        let (mut powers, mut above) = (FxHashMap::default(), None);
        for block in terms
            .chunk_by(|a, b| a.0 / width == b.0 / width)
            .rev()
            .chain((terms[0].0 >= width).then_some(&[][..]))
        {
            let base = block.first().map_or(0, |term| term.0 / width * width);
            let product = above.map(|(series, higher)| (series, circuit.power(higher - base, &mut powers)));
            let mut gate = Gate { product, ..Gate::default() };
            for (exponent, c) in block {
                let start = circuit.coefficients.len();
                match u64::try_from(c.unsigned_abs()) {
                    Ok(size) if size < radix => circuit.coefficients.push(size),
                    _ => circuit.coefficients.extend(c.unsigned_abs().to_digits(radix).into_iter().rev()),
                }
                let (first, words) = (circuit.coefficients[start], start..circuit.coefficients.len());
                circuit.longest = circuit.longest.max(words.len());
                let series = circuit.power(exponent - base, &mut powers);
                gate.terms[usize::from(*c < IBig::ZERO)].push(Term { series, first, words });
            }
            above = Some((circuit.push(gate), base));
        }
        Some(circuit)
    }

    fn push(&mut self, gate: Gate) -> usize {
        self.gates.push(gate);
        FIRST_GATE + self.gates.len() - 1
    }

    /// The series of a power of the root.
    fn power(&mut self, exponent: usize, known: &mut FxHashMap<usize, usize>) -> usize {
        if let Some(&series) = [ONE, ROOT].get(exponent).or_else(|| known.get(&exponent)) {
            return series;
        }
        let product = Some((self.power(exponent / 2, known), self.power(exponent - exponent / 2, known)));
        let series = self.push(Gate { product, ..Gate::default() });
        known.insert(exponent, series);
        series
    }

    /// The digits that a root and the inverse of its slope's unit must have for [`lift`](Self::lift), where the
    /// slope has this order. `None` if that is too high.
    pub fn needs(&self, slope_order: u32) -> Option<(u32, u32)> {
        (slope_order <= self.digits)
            .then(|| (self.digits * if slope_order == 0 { 1 } else { 2 }, self.digits))
    }

    /// The words that hold so many digits.
    pub fn words(&self, digits: u32) -> usize {
        digits.div_ceil(self.digits) as usize
    }

    /// The first `digits` digits of the root near `x`, at which the slope is `p^slope_order/inverse`.
    pub fn lift(&self, x: &UBig, inverse: &UBig, slope_order: u32, digits: u32) -> UBig {
        // A slope that is no unit moves the trace of one word of the root partly into the next word of the value.
        let (words, ahead) = (self.words(digits), usize::from(slope_order > 0));
        let mut run = Run::new(self, words.max(2) + 1, ahead);
        let (radix, known) = (u128::from(self.radix), 1 + ahead);
        let (start, inverse, slope) = (x % (radix * radix), inverse % self.radix, self.p.pow(slope_order));
        let rest = self.radix / slope;
        run.root()[..known].copy_from_slice(&[(start % radix) as u64, (start / radix) as u64][..known]);
        (0..known).for_each(|place| _ = run.column(place));
        for place in known..words {
            run.settle(place + ahead);
            let mut residual = run.column(place);
            if ahead == 1 {
                residual = self
                    .divide(
                        Column { low: (residual / slope).into(), high: 0 }
                            .plus_product(run.column(place + 1), rest),
                    )
                    .1;
            }
            run.root()[place] = self.divide(Column::default().plus_product(self.radix - residual, inverse)).1;
            run.column(place);
        }
        let root = &mut run.root()[..words];
        root[words - 1] %= self.p.pow(digits - (words as u32 - 1) * self.digits);
        root.reverse();
        UBig::from_digits(self.radix, root).expect("each word is below the radix")
    }

    /// The quotient and remainder by the radix, of a sum that is not negative.
    #[inline(always)]
    fn divide(&self, sum: Column) -> (u128, u64) {
        if self.p == 2 {
            return (sum.low >> 63 | u128::from(sum.high) << 65, sum.low as u64 % (1 << 63));
        }
        let shift = self.radix.leading_zeros();
        let upper =
            (u128::from(sum.high) << 64 | sum.low >> 64) << shift | u128::from(sum.low as u64) << shift >> 64;
        let (high, rest) = self.divisor.div_rem_2by1(upper);
        let (low, rest) =
            self.divisor.div_rem_2by1(u128::from(rest) << 64 | u128::from((sum.low as u64) << shift));
        (u128::from(high) << 64 | u128::from(low), rest >> shift)
    }
}

/// The series of one lift.
struct Run<'a> {
    circuit: &'a Online,
    length: usize,
    ahead: usize,
    series: Vec<u64>,
    /// For each gate and the latest few places: the part of the column that only final words enter, and the carry in.
    partial: Vec<[(Column, u128); Run::KEPT]>,
    /// Every carry is too high by a bias, so that no sum is negative. This is `radix·bias - bias`, which keeps it so.
    restore: Column,
}

impl<'a> Run<'a> {
    const KEPT: usize = 4;

    fn new(circuit: &'a Online, length: usize, ahead: usize) -> Self {
        let mut series = vec![0; (FIRST_GATE + circuit.gates.len()) * length];
        series[ONE * length] = 1;
        let square = u128::from(circuit.radix) * u128::from(circuit.radix - 1);
        let (bias, restore) =
            (u128::from(circuit.radix) << 48, Column { low: square << 48, high: (square >> 80) as u64 });
        let partial = vec![[(restore, bias); Self::KEPT]; circuit.gates.len()];
        Self { circuit, length, ahead, series, partial, restore }
    }

    fn root(&mut self) -> &mut [u64] {
        &mut self.series[ROOT * self.length..][..self.length]
    }

    /// The lowest words of a factor that pair, at this place, with words of the other that are not yet final. The
    /// first columns are short, and wholly worked out each time.
    fn margin(&self, place: usize) -> usize {
        if place > 2 * self.ahead { self.ahead + 1 } else { place + 1 }
    }

    /// Adds up the part of each gate's column that will not change.
    fn settle(&mut self, place: usize) {
        let (margin, circuit) = (self.margin(place), self.circuit);
        let of = |series: usize| &self.series[series * self.length..][..self.length];
        for (gate, partial) in circuit.gates.iter().zip(&mut self.partial) {
            let mut sum = self.restore;
            match gate.product {
                Some((a, b)) if a == b => {
                    let half =
                        Column::default().plus_products(of(a), of(a), place, margin..place.div_ceil(2));
                    sum = sum.plus(half.low, half.high).plus(half.low, half.high);
                    if place.is_multiple_of(2) && place >= 2 * margin {
                        sum = sum.plus_product(of(a)[place / 2], of(a)[place / 2]);
                    }
                }
                Some((a, b)) => sum = sum.plus_products(of(a), of(b), place, margin..place + 1 - margin),
                None => {}
            }
            if circuit.longest > margin {
                let [more, less] = gate.terms.each_ref().map(|terms| {
                    terms.iter().fold(Column::default(), |sum, term| {
                        let c = &circuit.coefficients[term.words.clone()];
                        sum.plus_products(c, of(term.series), place, margin..c.len().min(place + 1))
                    })
                });
                sum = sum.plus(more.low, more.high).minus(less);
            }
            partial[place % Self::KEPT].0 = sum;
        }
    }

    /// Works out one word of every gate from the root as it stands, and returns that of the polynomial.
    fn column(&mut self, place: usize) -> u64 {
        // A constant margin unrolls the loops, which would otherwise cost more than their few products.
        match self.margin(place) {
            1 => self.column_within(place, 1),
            2 => self.column_within(place, 2),
            margin => self.column_within(place, margin),
        }
    }

    #[inline(always)]
    fn column_within(&mut self, place: usize, margin: usize) -> u64 {
        let (circuit, length, mut word) = (self.circuit, self.length, 0);
        for (number, (gate, partial)) in circuit.gates.iter().zip(&mut self.partial).enumerate() {
            let (earlier, own) = self.series.split_at_mut((FIRST_GATE + number) * length);
            let of = |series: usize, place: usize| earlier[series * length + place];
            let (settled, carry) = partial[place % Self::KEPT];
            let (mut sum, mut less) = (settled.plus(carry, 0), Column::default());
            if let Some((a, b)) = gate.product {
                for j in 0..margin {
                    sum = sum.plus_product(of(a, j), of(b, place - j));
                    if place - j >= margin {
                        sum = sum.plus_product(of(a, place - j), of(b, j));
                    }
                }
            }
            for (sum, terms) in [&mut sum, &mut less].into_iter().zip(&gate.terms) {
                for term in terms {
                    *sum = sum.plus_product(term.first, of(term.series, place));
                    for j in 1..margin.min(term.words.len()) {
                        *sum = sum.plus_product(
                            circuit.coefficients[term.words.start + j],
                            of(term.series, place - j),
                        );
                    }
                }
            }
            (partial[(place + 1) % Self::KEPT].1, word) = circuit.divide(sum.minus(less));
            own[place] = word;
        }
        word
    }
}
