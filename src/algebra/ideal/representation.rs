//! The rational univariate representation of zeros over Q: guessed from many primes, and then verified.
//!
//! The staircase bounds the dimension of the quotient. So once that is seen to map onto `Q[t]/(f)` for an `f` of as
//! high a degree, the two are the same, and the roots of `f` are all the zeros, with their multiplicities.

use rand::{Rng, SeedableRng};
use rustc_hash::FxHashMap;

use super::f4::Products;
use super::rational::{FiniteSystem, images};
use super::{Shape, krylov};
use crate::algebra::{Algebra, Dense, Monomial, Sparse};
use crate::arith::{BitTest, Integer, Natural, Random, Rational, Rationals, Remainders, Ring};
use crate::arith::{UnsignedAbs, WordModulus, primes_below};
use crate::budget::Budget;
use crate::parallel;

/// The bits of the primes.
const BITS: u32 = 62;

/// Work at one prime is worth a thread from this many steps.
const THREADED_STEPS: usize = 4000;

/// The bits of the random weights of each form that is tried after the last variable. Short weights give short numbers.
const WEIGHT_BITS: [u32; 7] = [4, 4, 6, 6, 9, 14, 30];

/// So many forms that fail at a multiple zero suggest that it lies on no smooth curve, and that every form will.
const REPEATED_FORMS: usize = 2;

/// So many primes that do not suit show that the trace is at fault.
const MOST_FAILURES: usize = 8;

/// A linear form, as variables and their weights.
type Form = Vec<(usize, i64)>;

impl FiniteSystem {
    /// The zeros in terms of one variable. `None` too if there is none, or the Jacobian loses more than one rank at some.
    pub fn shape(&mut self, budget: &Budget) -> Option<Shape<Rational>> {
        (!self.is_unit()).then(|| find(self, budget))?
    }
}

fn find(system: &mut FiniteSystem, budget: &Budget) -> Option<Shape<Rational>> {
    let (n, mut rng) = (system.variables, Random::seed_from_u64(0));
    let random = |bits: u32| {
        // Symmetric systems have zeros that equal weights cannot tell apart.
        let (mut form, range) = (Form::new(), (1 << bits).max(2 * n as u64));
        while form.len() < n {
            let weight = (rng.next_u64() % range) as i64 - range as i64 / 2;
            if weight != 0 && form.iter().all(|term| term.1 != weight) {
                form.push((form.len(), weight));
            }
        }
        form
    };
    let mut primes = Primes::new();
    for (attempt, form) in [vec![(n - 1, 1)]].into_iter().chain(WEIGHT_BITS.map(random)).enumerate() {
        let products = system.trace.products(&Vec::from_iter(form.iter().map(|term| term.0)), budget)?;
        let work = |field: &WordModulus, budget: &Budget| image(system, &products, &form, field, budget);
        let mut tries = (0..MOST_FAILURES).map_while(|_| primes.batch(1, budget, &work));
        let (field, first) = tries.find_map(|mut batch| batch.pop())?;
        let (zeros, first) = match first {
            Image::Shape { distinct, coefficients } => (distinct, coefficients),
            Image::TooFewValues { is_repeated: true } if attempt >= REPEATED_FORMS => return None,
            Image::TooFewValues { .. } => continue,
        };
        let mut known = Remainders::new(first.len());
        known.join(&field, &first);
        let mut failures = 0;
        while failures < MOST_FAILURES {
            let guess = known.fractions().map(|fractions| assemble(fractions, products.size));
            if let Some(shape) = guess.filter(|shape| separates(shape, &form))
                && solves(&shape, &system.equations, budget)?
            {
                return Some(shape);
            }
            let words = known.modulus.bit_len() / 64;
            let count = 2 + words / 16 * 2;
            budget.charge(count * known.values.len() * (1 + words / 8) + words * words)?;
            failures += count;
            for (field, image) in primes.batch(count, budget, &work)? {
                if let Image::Shape { distinct, coefficients } = image
                    && distinct == zeros
                {
                    known.join(&field, &coefficients);
                    failures -= 1;
                }
            }
        }
        return None;
    }
    None
}

/// A supply of primes for one kind of work.
struct Primes {
    rest: Box<dyn Iterator<Item = u64>>,
    /// The steps that the work last took at one prime.
    steps: usize,
}

impl Primes {
    fn new() -> Self {
        Self { rest: Box::new(primes_below(BITS)), steps: 0 }
    }

    /// The results at those of the next `count` primes that give one.
    fn batch<T: Send>(
        &mut self,
        count: usize,
        budget: &Budget,
        work: &(dyn Fn(&WordModulus, &Budget) -> Option<T> + Sync),
    ) -> Option<Vec<(WordModulus, T)>> {
        let fields: Vec<_> = self.rest.by_ref().take(count).map(WordModulus::new).collect();
        // An allowance is for one thread, so each prime gets a share of its own.
        let share = budget.steps_left() / count;
        let counted = |field: &WordModulus| {
            let own = budget.whole().allowing(share);
            (work(field, &own).map(|result| (*field, result)), share - own.steps_left())
        };
        let is_threaded = count > 1 && self.steps > THREADED_STEPS;
        let done =
            if is_threaded { parallel::map(&fields, counted) } else { fields.iter().map(counted).collect() };
        self.steps = done.iter().map(|result| result.1).max()?;
        budget.charge(self.steps.saturating_mul(count))?;
        budget.check()?;
        Some(done.into_iter().filter_map(|result| result.0).collect())
    }
}

/// What one prime says of a form.
enum Image {
    Shape {
        /// The number of zeros.
        distinct: usize,
        /// The lower ones of its minimal polynomial, then those of a denominator and of its products with the
        /// variables, all from the top down.
        coefficients: Vec<u64>,
    },
    /// The powers of the form do not span the quotient.
    TooFewValues { is_repeated: bool },
}

fn image(
    system: &FiniteSystem,
    products: &Products,
    form: &Form,
    field: &WordModulus,
    budget: &Budget,
) -> Option<Image> {
    let (size, weights) = (products.size, form.iter().map(|term| field.integer(term.1)).collect());
    let rows = products.remainders(field, system.image(field, budget)?, weights, budget)?;
    let (matrix, vectors) = rows.split_at(size);
    let mut rng = Random::seed_from_u64(0);
    let projection = (0..size).map(|_| field.word(rng.next_u64())).collect();
    let sequences = krylov::projections(field, matrix, projection, vectors, 2 * size, budget)?;
    let f = krylov::recurrence(field, &sequences[0], budget)?;
    let repeated = f.gcd_while(field, &f.derivative(field), budget)?;
    if f.degree() < size {
        return Some(Image::TooFewValues { is_repeated: repeated.degree() > 0 });
    }
    // This denominator is a unit, and keeps the numerators about as short as `f`.
    let derivative = f.div_rem(field, &repeated).0.derivative(field);
    budget.charge(vectors.len() * size * size / 16)?;
    // Each sequence is the expansion at infinity of a fraction over `f`. The numerators are as 1 to the coordinates.
    let numerator = |terms: &Vec<u64>| {
        Dense::new(field, (1..=size).map(|k| field.dot(f.coefficients()[k..].iter().zip(terms))).collect())
    };
    let algebra = Algebra { base: *field, modulus: f.clone() };
    let scale = algebra.mul(&derivative, &algebra.inverse(&numerator(&sequences[0]))?);
    let coordinates = sequences[1..].iter().map(|terms| algebra.mul(&numerator(terms), &scale));
    let parts = [f.clone(), derivative].into_iter().chain(coordinates);
    let coefficients = parts.flat_map(|g| g.padded(field, size).into_iter().rev()).collect();
    Some(Image::Shape { distinct: size - repeated.degree(), coefficients })
}

/// The shape over Z, from fractions in the order of an [`Image`].
fn assemble(fractions: Vec<(Integer, Natural)>, size: usize) -> Shape<Rational> {
    let over = |common: &Natural, fractions: &[(Integer, Natural)]| -> Vec<_> {
        fractions.iter().rev().map(|(n, d)| Rational::integer(n * (common / d))).collect()
    };
    let (lead, common) = (&fractions[size - 1].1, &fractions[fractions.len() - 1].1);
    let mut coefficients = over(lead, &fractions[..size]);
    coefficients.push(Rational::integer(lead.clone().into()));
    let mut parts = fractions[size..].chunks(size).map(|x| Dense::new(&Rationals, over(common, x)));
    Shape {
        characteristic: Dense::new(&Rationals, coefficients),
        denominator: parts.next().expect("an image has one"),
        numerators: parts.collect(),
    }
}

/// Whether the form gives each root back from its point, so that the map from the quotient is onto.
fn separates(Shape { characteristic, denominator, numerators }: &Shape<Rational>, form: &Form) -> bool {
    let shifted = Dense::new(&Rationals, [&[Rational::ZERO], denominator.coefficients()].concat());
    let difference = form.iter().fold(shifted, |rest, &(i, weight)| {
        rest.sub(&Rationals, &numerators[i].scale(&Rationals, &weight.into()))
    });
    difference.div_rem(&Rationals, characteristic).1.is_zero()
}

/// Whether the denominator is a unit, and the coordinates solve equations over Z.
///
/// With the denominator cleared, each equation must be a multiple of the characteristic polynomial. That is checked
/// modulo primes, until their product exceeds every coefficient of both sides.
fn solves(shape: &Shape<Rational>, equations: &[Sparse<Rational>], budget: &Budget) -> Option<bool> {
    let norm_bits = |coefficients: &mut dyn Iterator<Item = &Rational>| {
        coefficients.map(|c| c.numerator().unsigned_abs()).sum::<Natural>().bit_len()
    };
    let bits = |f: &Dense<Rational>| norm_bits(&mut f.coefficients().iter());
    let longest = shape.numerators.iter().chain([&shape.denominator]).map(bits).max()?;
    let side = |f: &Sparse<Rational>| {
        norm_bits(&mut f.terms().iter().map(|term| &term.1)) + f.degree() as usize * longest
    };
    let (left, size) = (equations.iter().map(side).max()?, shape.characteristic.degree());
    let mut known = Remainders::new(equations.iter().map(|f| (f.degree() as usize - 1) * size).sum());
    let work = |field: &WordModulus, budget: &Budget| quotients(shape, equations, field, budget);
    let (mut primes, mut failures) = (Primes::new(), 0);
    while known.modulus.bit_len() < 3 + left.max(known.longest() + bits(&shape.characteristic)) {
        let missing = left.saturating_sub(known.modulus.bit_len()) / BITS as usize;
        let count = if known.modulus.is_one() { 1 } else { 1 + missing.min(15) };
        budget.charge(count * known.values.len() * (1 + known.modulus.bit_len() / 512))?;
        let batch = primes.batch(count, budget, &work)?;
        failures += count - batch.len();
        if failures >= MOST_FAILURES {
            return Some(false);
        }
        batch.iter().for_each(|(field, quotients)| known.join(field, quotients));
    }
    Some(true)
}

/// The coefficients of the quotients modulo a prime. `None` too if a division leaves a remainder, or the
/// characteristic polynomial loses a root there or shares one with the denominator.
fn quotients(
    shape: &Shape<Rational>,
    equations: &[Sparse<Rational>],
    field: &WordModulus,
    budget: &Budget,
) -> Option<Vec<u64>> {
    let reduced = |f: &Dense<Rational>| f.map(field, |c| field.big(c.numerator()));
    let (f, denominator) = (reduced(&shape.characteristic), reduced(&shape.denominator));
    let size = shape.characteristic.degree();
    (f.degree() == size && !denominator.is_zero()).then_some(())?;
    (f.gcd_while(field, &denominator, budget)?.degree() == 0).then_some(())?;
    let numerators: Vec<_> = shape.numerators.iter().map(reduced).collect();
    let mut values = FxHashMap::from_iter([(Monomial::default(), Dense::new(field, vec![field.one()]))]);
    let mut quotients = Vec::new();
    for (image, equation) in images(field, equations).iter().zip(equations) {
        let (mut sum, mut terms) = (Dense::new(field, Vec::new()), image.terms().iter().peekable());
        // Horner's rule in the denominator.
        for degree in 0..=equation.degree() {
            sum = sum.mul_while(field, &denominator, budget)?;
            while let Some((monomial, c)) = terms.next_if(|term| term.0.degree() == degree) {
                let mut part = Monomial::default();
                for i in monomial.factors().flat_map(|(i, k)| std::iter::repeat_n(i, k as usize)) {
                    let next = part.times(&Monomial::power(i, 1));
                    if !values.contains_key(&next) {
                        budget.charge(2 * size * next.degree() as usize)?;
                        values.insert(next.clone(), values[&part].mul_while(field, &numerators[i], budget)?);
                    }
                    part = next;
                }
                sum = sum.add(field, &values[monomial].scale(field, c));
            }
        }
        budget.charge(8 * sum.degree())?;
        let (quotient, rest) = sum.div_rem_while(field, &f, budget)?;
        rest.is_zero().then_some(())?;
        quotients.extend(quotient.padded(field, (equation.degree() as usize - 1) * size));
    }
    Some(quotients)
}
