//! Monomials by number: exponents packed into words, each monomial stored once.

use std::cmp::Ordering;

use crate::algebra::Monomial;

/// The number of a monomial in its [`Table`].
pub type Id = u32;

pub const ONE: Id = 0;
pub const VACANT: u32 = u32::MAX;

/// 2^64 over the golden ratio, whose multiples are evenly spread.
const SPREAD: u64 = 0x9e37_79b9_7f4a_7c15;

/// How exponents lie in words, with later variables in higher places.
#[derive(Clone, Copy)]
struct Packing {
    words: usize,
    per_word: usize,
    bits: usize,
    /// The top bit of each exponent. It is kept clear, so that one subtraction compares a whole word.
    guards: u64,
}

impl Packing {
    /// The fewest words that hold exponents up to `degree`, with all the room that they leave.
    fn new(variables: usize, degree: u32) -> Self {
        let needed = degree.max(1).ilog2() as usize + 2;
        let words = variables.div_ceil(64 / needed).max(1);
        let per_word = variables.div_ceil(words).max(1);
        let bits = (64 / per_word).min(33);
        Self { words, per_word, bits, guards: (1..=per_word).map(|k| 1 << (k * bits - 1)).sum() }
    }

    fn greatest_exponent(&self) -> u64 {
        (1 << (self.bits - 1)) - 1
    }

    fn pack(&self, words: &mut [u64], place: usize, exponent: u32) {
        words[place / self.per_word] |= u64::from(exponent) << (place % self.per_word * self.bits);
    }

    /// The places and values of the exponents that are not zero.
    fn unpack(self, words: &[u64]) -> impl Iterator<Item = (usize, u32)> {
        let exponents = move |(i, &word): (usize, &u64)| {
            (0..self.per_word).map(move |k| {
                (i * self.per_word + k, (word >> (k * self.bits) & self.greatest_exponent()) as u32)
            })
        };
        words.iter().enumerate().filter(|word| *word.1 != 0).flat_map(exponents).filter(|power| power.1 > 0)
    }

    /// The guards of the exponents of `a` that are at least those of `b`.
    #[inline]
    fn at_least(&self, a: u64, b: u64) -> u64 {
        ((a | self.guards) - b) & self.guards
    }

    #[inline]
    fn max(&self, a: u64, b: u64) -> u64 {
        let guards = self.at_least(a, b);
        let from_a = guards - (guards >> (self.bits - 1));
        a & from_a | b & !from_a
    }
}

/// Monomials in some variables, in graded reverse lexicographic order.
pub struct Table {
    variables: Vec<usize>,
    packing: Packing,
    exponents: Vec<u64>,
    degrees: Vec<u64>,
    /// Which variables occur, by their places modulo 64. It rules out most divisors.
    masks: Vec<u64>,
    /// A hash table with linear probing, whose size is a power of two.
    slots: Vec<Id>,
    /// The exponents that are being looked up.
    sought: Vec<u64>,
}

impl Table {
    /// A table for these variables, in rising order, with room for monomials up to `degree`.
    pub fn new(variables: Vec<usize>, degree: u32) -> Self {
        let packing = Packing::new(variables.len(), degree);
        let mut table = Self {
            variables,
            packing,
            exponents: Vec::with_capacity(64),
            degrees: Vec::with_capacity(64),
            masks: Vec::with_capacity(64),
            slots: vec![VACANT; 256],
            sought: vec![0; packing.words],
        };
        table.intern();
        table
    }

    /// Makes room for products up to this degree. Numbers stay as they are.
    pub fn allow_degree(&mut self, degree: u64) -> Option<()> {
        let degree = u32::try_from(degree).ok()?;
        if u64::from(degree) > self.packing.greatest_exponent() {
            let wider = Packing::new(self.variables.len(), degree);
            let mut exponents = vec![0; self.len() * wider.words];
            for (words, id) in exponents.chunks_mut(wider.words).zip(0..) {
                self.packing.unpack(self.words(id)).for_each(|(place, k)| wider.pack(words, place, k));
            }
            (self.packing, self.exponents, self.sought) = (wider, exponents, vec![0; wider.words]);
            self.rehash(self.slots.len());
        }
        Some(())
    }

    pub fn len(&self) -> usize {
        self.degrees.len()
    }

    pub fn variables(&self) -> &[usize] {
        &self.variables
    }

    /// The steps that so many products take.
    pub fn steps(&self, products: usize) -> usize {
        1 + products * (3 + self.packing.words) / 24
    }

    pub fn insert(&mut self, monomial: &Monomial) -> Id {
        self.sought.fill(0);
        for (variable, exponent) in monomial.factors() {
            self.packing.pack(&mut self.sought, self.variables.partition_point(|&i| i < variable), exponent);
        }
        self.intern()
    }

    pub fn monomial(&self, id: Id) -> Monomial {
        self.packing.unpack(self.words(id)).map(|(place, k)| (self.variables[place], k)).collect()
    }

    #[inline]
    pub fn degree(&self, id: Id) -> u64 {
        self.degrees[id as usize]
    }

    #[inline]
    pub fn compare(&self, a: Id, b: Id) -> Ordering {
        let reversed = |id| self.words(id).iter().rev();
        self.degree(a).cmp(&self.degree(b)).then_with(|| reversed(b).cmp(reversed(a)))
    }

    #[inline]
    pub fn divides(&self, a: Id, b: Id) -> bool {
        let fits = |(&a, &b)| self.packing.at_least(b, a) == self.packing.guards;
        self.masks[a as usize] & !self.masks[b as usize] == 0
            && self.words(a).iter().zip(self.words(b)).all(fits)
    }

    /// The least common multiple, unless it is the product.
    pub fn overlap(&mut self, a: Id, b: Id) -> Option<Id> {
        (self.masks[a as usize] & self.masks[b as usize] != 0).then_some(())?;
        let packing = self.packing;
        let lcm = self.combine(a, b, |a, b| packing.max(a, b));
        (self.degree(lcm) < self.degree(a) + self.degree(b)).then_some(lcm)
    }

    pub fn is_lcm(&self, lcm: Id, a: Id, b: Id) -> bool {
        let words = self.words(a).iter().zip(self.words(b));
        words.map(|(&a, &b)| self.packing.max(a, b)).eq(self.words(lcm).iter().copied())
    }

    #[inline]
    pub fn product(&mut self, a: Id, b: Id) -> Id {
        self.combine(a, b, |a, b| a + b)
    }

    /// The product of `a` with each of `others`.
    pub fn products(&mut self, a: Id, others: &[Id]) -> Vec<Id> {
        if a == ONE {
            return others.to_vec();
        }
        if self.packing.words > 1 {
            return others.iter().map(|&b| self.product(a, b)).collect();
        }
        // Most of the symbolic work is here, and one word needs no loops.
        let product = |&b: &Id| {
            let word = self.exponents[a as usize] + self.exponents[b as usize];
            let id = self.slots[self.slot(&[word], |id| self.exponents[id as usize] == word)];
            if id == VACANT { self.product(a, b) } else { id }
        };
        others.iter().map(product).collect()
    }

    /// `a/b`, where `b` divides `a`.
    pub fn quotient(&mut self, a: Id, b: Id) -> Id {
        self.combine(a, b, |a, b| a - b)
    }

    #[inline]
    fn words(&self, id: Id) -> &[u64] {
        &self.exponents[id as usize * self.packing.words..][..self.packing.words]
    }

    #[inline]
    fn combine(&mut self, a: Id, b: Id, operation: impl Fn(u64, u64) -> u64) -> Id {
        let [a, b] = [a, b].map(|id| id as usize * self.packing.words);
        for (k, word) in self.sought.iter_mut().enumerate() {
            *word = operation(self.exponents[a + k], self.exponents[b + k]);
        }
        self.intern()
    }

    /// The first slot for these exponents that is vacant or has a match.
    #[inline]
    fn slot(&self, words: &[u64], is_match: impl Fn(Id) -> bool) -> usize {
        let mix = |hash: u64, word: &u64| {
            let product = u128::from(hash ^ word) * u128::from(SPREAD);
            (product >> 64) as u64 ^ product as u64
        };
        let mut slot = (words.iter().fold(0, mix).wrapping_mul(SPREAD) >> 32) as usize;
        loop {
            slot &= self.slots.len() - 1;
            if self.slots[slot] == VACANT || is_match(self.slots[slot]) {
                return slot;
            }
            slot += 1;
        }
    }

    /// The number of the monomial that is sought, which is added if it is new.
    fn intern(&mut self) -> Id {
        let slot = self.slot(&self.sought, |id| self.words(id).iter().eq(&self.sought));
        if self.slots[slot] != VACANT {
            return self.slots[slot];
        }
        let id = self.len() as Id;
        let add = |(degree, mask): (u64, u64), (place, k): (usize, u32)| {
            (degree + u64::from(k), mask | 1 << (place % 64))
        };
        let (degree, mask) = self.packing.unpack(&self.sought).fold((0, 0), add);
        self.slots[slot] = id;
        self.exponents.extend(&self.sought);
        self.degrees.push(degree);
        self.masks.push(mask);
        if 4 * self.len() > self.slots.len() {
            self.rehash(4 * self.slots.len());
        }
        id
    }

    fn rehash(&mut self, size: usize) {
        self.slots = vec![VACANT; size];
        for id in 0..self.len() as Id {
            let slot = self.slot(self.words(id), |_| false);
            self.slots[slot] = id;
        }
    }
}
