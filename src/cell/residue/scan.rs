//! Evaluating a system at every point over a small prime field.
//!
//! A table holds one finite difference of the equations, several to a word, at all the points of a sub-cube side by
//! side. Moving to the next sub-cube adds a few tables to others, so a point costs a small part of a vector operation.

use fearless_simd::{Level, dispatch};
use rustc_hash::FxHashMap;

use crate::algebra::{Monomial, Sparse};
use crate::arith::FiniteField;
use crate::budget::Budget;
use crate::parallel;
use crate::sort::Arrange;

/// The largest field that is scanned.
const LARGEST: usize = 1 << 12;
/// The points that one thread takes at a time, and the most such shares between two looks at the budget.
const SHARE: usize = 1 << 20;
const MOST_SHARES: usize = 16;
/// A step of a budget is worth this many points of one word.
const POINTS_PER_STEP: f64 = 256.0;
/// The equations whose tables one thread makes. They fill whole words for every prime.
const GROUP: usize = 480;

type Lanes = [u16; 32];

/// The order of each finite difference that can be other than zero, and its packed values at the origin.
type Differences = FxHashMap<Monomial, Vec<u16>>;

/// The cost of a point and its number.
pub type Hit = (u16, u64);

/// What a point costs where an equation holds, and where it fails.
pub type Costs = [u16; 2];

/// Residues packed into a word, with a spare bit each for the carry. Modulo 2 there is no carry.
#[derive(Clone, Copy)]
struct Packing {
    p: u16,
    bits: u32,
    /// A one in the lowest bit of each residue.
    ones: u16,
}

impl Packing {
    fn new(p: usize) -> Self {
        let bits = if p == 2 { 1 } else { p.next_power_of_two().ilog2() + 1 };
        Self { p: p as u16, bits, ones: (0..u16::BITS / bits).map(|place| 1 << (place * bits)).sum() }
    }

    /// The word and the shift of an equation.
    fn place(self, equation: usize) -> (usize, u32) {
        let count = (u16::BITS / self.bits) as usize;
        (equation / count, (equation % count) as u32 * self.bits)
    }

    #[inline(always)]
    fn add(self, sums: &mut [u16], terms: &[u16]) {
        let pairs = sums.iter_mut().zip(terms);
        if self.p == 2 {
            return pairs.for_each(|(a, b)| *a ^= b);
        }
        let top = self.bits - 1;
        let (carries, moduli) = (self.ones << top, self.ones * self.p);
        for (a, b) in pairs {
            let sum = a.wrapping_add(*b);
            let over = sum.wrapping_add(carries - moduli) & carries;
            *a = sum.wrapping_sub(over.wrapping_sub(over >> top) & moduli);
        }
    }

    /// Moves one variable on by 1, given each table with that of its difference along the variable.
    #[inline(always)]
    fn shift(self, tables: &mut [u16], width: usize, pairs: &[(usize, usize)]) {
        for &(to, from) in pairs {
            let (low, high) = tables.split_at_mut(from * width);
            self.add(&mut low[to * width..][..width], &high[..width]);
        }
    }
}

pub struct Scan {
    packing: Packing,
    words: usize,
    origin: Vec<usize>,
    /// The points of a sub-cube, and the lanes that hold them.
    points: usize,
    lanes: usize,
    tables: Vec<u16>,
    /// For each variable outside the sub-cube, its pairs among the tables that involve no later one.
    shifts: Vec<Vec<(usize, usize)>>,
}

impl Scan {
    /// The steps that scanning so many equations in so many variables takes, if the field can be scanned.
    pub fn steps(field: &impl FiniteField, equations: usize, variables: usize) -> Option<usize> {
        let p = usize::try_from(field.size())
            .ok()
            .filter(|&p| p <= LARGEST && field.characteristic() == p.into())?;
        let points = (p as u64).checked_pow(variables.try_into().ok()?)?;
        let words = Packing::new(p).place(equations.saturating_sub(1)).0 + 1;
        Some((points as f64 * words as f64 / POINTS_PER_STEP) as usize + 64 * words)
    }

    /// How many equations let so few points through that the rest are better checked one point at a time.
    pub fn enough_equations(field: &impl FiniteField) -> usize {
        let p = usize::try_from(field.size()).map_or(LARGEST, |p| p.min(LARGEST));
        let count = (u16::BITS / Packing::new(p).bits) as usize;
        (u16::MAX as usize).ilog(p).next_multiple_of(count as u32) as usize
    }

    /// A scan of the `variables`, which include all that occur, from the point `origin` onwards.
    pub fn new<'a, F: FiniteField>(
        field: &F,
        system: impl IntoIterator<Item = &'a Sparse<F::Elem>>,
        variables: &[usize],
        origin: Vec<usize>,
    ) -> Self {
        let small = |n| usize::try_from(n).expect("the field can be scanned");
        let local =
            |m: &Monomial| m.factors().map(|(i, k)| (variables.partition_point(|&j| j < i), k)).collect();
        let terms = |f: &&Sparse<F::Elem>| {
            f.terms().iter().map(|(m, c)| (local(m), small(field.number(c)))).collect()
        };
        let (packing, system) = (Packing::new(small(field.size())), Vec::from_iter(system));
        let differences = |group: &[_]| differences(packing, &Vec::from_iter(group.iter().map(terms)));
        if system.len() <= GROUP {
            return Self::joined(packing, vec![differences(&system)], origin);
        }
        Self::joined(packing, parallel::map_owned(system.chunks(GROUP).collect(), differences), origin)
    }

    /// One scan for groups of equations, whose tables are made on several threads.
    fn joined(packing: Packing, groups: Vec<Differences>, origin: Vec<usize>) -> Self {
        // An order comes after those that divide it, and after those with only earlier variables.
        let mut orders = Vec::from_iter(groups.iter().flat_map(|group| group.keys().cloned()));
        orders.arrange_by_key(|order| (last_variable(order), order.clone()));
        orders.dedup();
        let scan = |group: &Differences| Self::of(packing, orders.clone(), group, origin.clone());
        if let [group] = &groups[..] {
            return scan(group);
        }
        let mut scans = parallel::map(&groups, scan);
        let mut tables = Vec::with_capacity(scans.iter().map(|scan| scan.tables.len()).sum());
        for table in 0..scans[0].tables.len() / (scans[0].words * scans[0].lanes) {
            for scan in &scans {
                tables.extend_from_slice(
                    &scan.tables[table * scan.words * scan.lanes..][..scan.words * scan.lanes],
                );
            }
        }
        Self { words: scans.iter().map(|scan| scan.words).sum(), tables, ..scans.swap_remove(0) }
    }

    fn of(
        packing: Packing,
        mut monomials: Vec<Monomial>,
        differences: &Differences,
        origin: Vec<usize>,
    ) -> Self {
        let (p, n, words) = (usize::from(packing.p), origin.len(), differences[&Monomial::default()].len());
        let zeros = vec![0; words];
        let mut tables = Vec::from_iter(
            monomials.iter().flat_map(|order| differences.get(order).unwrap_or(&zeros)).copied(),
        );
        let mut width = words;
        for (variable, &steps) in origin.iter().enumerate() {
            let pairs = pairs(&monomials, variable);
            (0..steps).for_each(|_| packing.shift(&mut tables, width, &pairs));
        }
        let mut inner = 0;
        while inner < n
            && (width / words * p <= 1024 || width / words < 128 && width / words * p <= 4 * LARGEST)
        {
            // Each table that is left takes in its values at every digit of this variable.
            let (pairs, old) = (pairs(&monomials, inner), monomials.clone());
            let kept: Vec<_> = (0..old.len()).filter(|&at| old[at].exponent(inner) == 0).collect();
            let mut wider = vec![0; kept.len() * width * p];
            for digit in 0..p {
                for (table, &at) in wider.chunks_mut(width * p).zip(&kept) {
                    table[digit * width..][..width].copy_from_slice(&tables[at * width..][..width]);
                }
                packing.shift(&mut tables, width, &pairs);
            }
            monomials.retain(|monomial| monomial.exponent(inner) == 0);
            (tables, width, inner) = (wider, width * p, inner + 1);
        }
        // Each word gets a run of whole vectors, whose spare lanes repeat the first points.
        let (points, lanes) = (width / words, (width / words).next_multiple_of(size_of::<Lanes>() / 2));
        let run =
            |table: &[u16], word| Vec::from_iter((0..lanes).map(|lane| table[lane % points * words + word]));
        let tables = tables
            .chunks(width)
            .flat_map(|table| (0..words).flat_map(move |word| run(table, word)))
            .collect();
        let up_to = |i: usize| &monomials[..monomials.partition_point(|m| last_variable(m) <= Some(i))];
        let shifts = (inner..n).map(|variable| pairs(up_to(variable), variable)).collect();
        Self { packing, words, origin, points, lanes, tables, shifts }
    }

    /// The value of each variable at the point with this number.
    pub fn point<F: FiniteField>(&self, field: &F, mut number: u64) -> Vec<F::Elem> {
        let p = u64::from(self.packing.p);
        let digit = |&start: &usize| {
            let digit = (start as u64 + number) % p;
            number /= p;
            field.nth(&digit.into())
        };
        self.origin.iter().map(digit).collect()
    }

    /// Hands the common zeros to `visit`, in order. `None` if that or the budget stops it.
    pub fn zeros(&self, budget: &Budget, visit: &mut dyn FnMut(u64) -> Option<()>) -> Option<()> {
        self.run(&[], 1, usize::MAX, budget, &mut |hits| hits.into_iter().try_for_each(|hit| visit(hit.1)))
    }

    /// Up to `most` of the cheapest points that cost less than `limit`, by their costs and then their numbers.
    pub fn cheapest(&self, costs: &[Costs], limit: u16, most: usize, budget: &Budget) -> Option<Vec<Hit>> {
        let mut all = Vec::new();
        self.run(costs, limit, most, budget, &mut |hits| {
            all.extend(hits);
            keep_least(&mut all, most);
            Some(())
        })?;
        Some(all)
    }

    fn run(
        &self,
        costs: &[Costs],
        limit: u16,
        most: usize,
        budget: &Budget,
        take: &mut dyn FnMut(Vec<Hit>) -> Option<()>,
    ) -> Option<()> {
        let (p, width) = (usize::from(self.packing.p), self.words * self.lanes);
        let levels = ((SHARE / self.points).max(1).ilog(p) as usize).min(self.shifts.len());
        let (lower, upper) = self.shifts.split_at(levels);
        let (share, used) =
            (self.points * p.pow(levels as u32), lower.iter().flatten().map(|pair| pair.1).max());
        let (mut tables, mut digits, mut first) = (self.tables.clone(), vec![0; upper.len()], 0);
        let (mut count, mut has_more) = (1, true);
        while has_more {
            let mut shares = Vec::new();
            while has_more && shares.len() < count {
                shares.push((tables[..(used.unwrap_or(0) + 1) * width].to_vec(), first));
                (has_more, first) = (self.advance(&mut tables, upper, &mut digits), first + share as u64);
            }
            let work = (self.words + costs.len() / 2) * shares.len() * share;
            budget.charge((work as f64 / POINTS_PER_STEP) as usize)?;
            let sweep = |(tables, first)| dispatch!(Level::new(), _simd => self.sweep(tables, lower, first, costs, limit, most));
            let hits = if shares.len() > 1 {
                parallel::map_owned(shares, sweep)
            } else {
                shares.into_iter().map(sweep).collect()
            };
            hits.into_iter().try_for_each(&mut *take)?;
            count = MOST_SHARES.min(2 * count);
        }
        Some(())
    }

    /// Moves to the next sub-cube, as an odometer does. A full turn of a variable leaves the tables as they were.
    #[inline(always)]
    fn advance(&self, tables: &mut [u16], shifts: &[Vec<(usize, usize)>], digits: &mut [u16]) -> bool {
        for (pairs, digit) in shifts.iter().zip(digits) {
            self.packing.shift(tables, self.words * self.lanes, pairs);
            *digit += 1;
            if *digit < self.packing.p {
                return true;
            }
            *digit = 0;
        }
        false
    }

    /// With no `costs`, a point costs nothing just where every equation holds.
    #[inline(always)]
    fn sweep(
        &self,
        mut tables: Vec<u16>,
        shifts: &[Vec<(usize, usize)>],
        mut first: u64,
        costs: &[Costs],
        mut limit: u16,
        most: usize,
    ) -> Vec<Hit> {
        let (mut hits, mut digits, mut totals) = (Vec::new(), vec![0; shifts.len()], vec![0u16; self.lanes]);
        let mask = (1 << self.packing.bits) - 1u16;
        loop {
            let word = |word: usize| &tables[word * self.lanes..][..self.lanes];
            if !costs.is_empty() {
                totals.fill(0);
                for (equation, &[holds, fails]) in costs.iter().enumerate() {
                    let (place, shift) = self.packing.place(equation);
                    for (total, value) in totals.iter_mut().zip(word(place)) {
                        *total = total.saturating_add(if value & mask << shift == 0 { holds } else { fails });
                    }
                }
            } else if self.words > 1 {
                totals.copy_from_slice(word(0));
                (1..self.words)
                    .for_each(|place| totals.iter_mut().zip(word(place)).for_each(|(a, b)| *a |= b));
            }
            let totals = if costs.is_empty() && self.words == 1 { word(0) } else { &totals };
            if totals.iter().fold(u16::MAX, |least, &total| least.min(total)) < limit {
                hits.extend(totals[..self.points].iter().copied().zip(first..).filter(|hit| hit.0 < limit));
                if hits.len() / 2 > most {
                    keep_least(&mut hits, most);
                    limit = hits.last().map_or(0, |last| last.0);
                }
            }
            first += self.points as u64;
            if !self.advance(&mut tables, shifts, &mut digits) {
                return hits;
            }
        }
    }
}

#[inline(never)]
fn keep_least(hits: &mut Vec<Hit>, most: usize) {
    hits.sort_unstable();
    hits.truncate(most);
}

fn last_variable(monomial: &Monomial) -> Option<usize> {
    monomial.factors().next_back().map(|factor| factor.0)
}

fn differences(packing: Packing, system: &[Vec<(Monomial, usize)>]) -> Differences {
    let (p, words) = (usize::from(packing.p), packing.place(system.len().saturating_sub(1)).0 + 1);
    // Row k has the differences of x^k at 0, of which those from the p-th on are multiples of p.
    let mut powers = vec![vec![1]];
    let mut found = FxHashMap::from_iter([(Monomial::default(), vec![0; words])]);
    for (equation, terms) in system.iter().enumerate() {
        let (word, shift) = packing.place(equation);
        for (monomial, c) in terms {
            let mut orders = vec![(Monomial::default(), *c)];
            for (i, k) in monomial.factors() {
                let k = (k as usize - 1) % (p - 1) + 1;
                while let Some(last) = powers.last().filter(|_| powers.len() <= k) {
                    let next =
                        (0..=last.len()).map(|j| j * (last.get(j).unwrap_or(&0) + last[j.max(1) - 1]) % p);
                    powers.push(next.collect());
                }
                let times = |(order, c): &(Monomial, usize), j: usize| {
                    (order.with_exponent(i, j as u32), c * powers[k][j] % p)
                };
                orders = orders.iter().flat_map(|order| (0..=k).map(move |j| times(order, j))).collect();
            }
            for (order, c) in orders {
                let packed = found.entry(order).or_insert_with(|| vec![0; words]);
                packing.add(&mut packed[word..=word], &[(c as u16) << shift]);
            }
        }
    }
    found
}

/// The place of each order with that of one more difference along a variable, lower orders first.
fn pairs(orders: &[Monomial], variable: usize) -> Vec<(usize, usize)> {
    let pair = |(from, order): (usize, &Monomial)| {
        let lower = order.with_exponent(variable, order.exponent(variable).checked_sub(1)?);
        Some((
            orders.partition_point(|other| (last_variable(other), other) < (last_variable(&lower), &lower)),
            from,
        ))
    };
    orders.iter().enumerate().filter_map(pair).collect()
}
