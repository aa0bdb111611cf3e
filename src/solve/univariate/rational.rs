//! Short cuts for coefficients in Q. Other fields pass them by.

use num_prime::nt_funcs::is_prime64;

use super::terms::Terms;
use crate::algebra::Dense;
use crate::arith::{
    BitTest, FiniteField, Integer, Natural, Rational, Rationals, RemEuclid, Ring, UnsignedAbs, WordModulus,
    common_denominator, reconstruct,
};
use crate::budget::Budget;
use crate::field::LocalField;

/// The prime modulo which a candidate must be a root before it is tried exactly.
const SIEVE: u64 = u64::MAX - 58;

/// Bits beyond those that fix a candidate, which rule out nearly every irrational root at once.
const SPARE_BITS: usize = 10;

/// Scales fractions to integers, which are short in every truncated ring.
pub fn scale_to_integers<K: LocalField>(
    field: &K,
    coefficients: &mut [K::Element],
    errors: &mut [(usize, i64)],
) {
    let common = common_denominator(coefficients.iter().filter_map(K::as_rational));
    if let Some(Ok(scale)) = (common != Rational::ONE).then(|| field.rational(&common)) {
        coefficients.iter_mut().for_each(|c| *c = field.exact().mul(c, &scale));
        let order = field.order(&scale).unwrap_or(0);
        errors.iter_mut().for_each(|error| error.1 = error.1.saturating_add(order));
    }
}

/// A rational root of an integer polynomial, times the leading coefficient, is an integer of bounded size.
pub struct Denominators {
    leading: Integer,
    /// The numerator of a root divides the constant term.
    constant: Integer,
    bits: usize,
    /// The digits of a root that fix that integer.
    pub digits: u32,
}

impl Denominators {
    pub fn new<K: LocalField>(field: &K, coefficients: &[K::Element]) -> Option<Self> {
        let integers: smallvec::SmallVec<[_; 16]> =
            coefficients.iter().map(|c| K::as_rational(c)?.as_integer()).collect::<Option<_>>()?;
        let (&leading, lower) = integers.split_last()?;
        // Fujiwara's bound: a complex root is at most twice the largest |a(n − k)/a(n)|^(1/k).
        let excess = |c: &Integer| (c.bit_len() + 2).saturating_sub(leading.bit_len());
        let size = lower.iter().rev().zip(1..).map(|(c, k)| excess(c).div_ceil(k)).max()?;
        let bits = leading.bit_len() + size + 2;
        let digits = (bits + SPARE_BITS).div_ceil(field.prime().get().bit_len() - 1) as u32;
        Some(Self { leading: leading.clone(), constant: lower[0].clone(), bits, digits })
    }

    /// The only fraction that the root near `x` could be. `modulus` is at least `p^digits`.
    pub fn candidate(&self, x: &Rational, modulus: Natural) -> Option<Rational> {
        let above = (x.as_integer()? * &self.leading).rem_euclid(Integer::from(modulus.clone()));
        let below = modulus - &above;
        let numerator = if above < below { Integer::from(above) } else { -Integer::from(below) };
        if (&numerator).unsigned_abs().bit_len() > self.bits {
            return None;
        }
        let x = Rational::fraction(numerator * self.leading.signum(), (&self.leading).unsigned_abs());
        (x.is_zero() || (&self.constant % x.numerator()).is_zero()).then_some(x)
    }
}

/// Whether `f(x)` is zero. The exact value can be huge, so a fraction is first tried modulo a prime.
pub fn vanishes<K: LocalField>(field: &K, f: &[K::Element], x: &K::Element) -> bool {
    let (ring, exact) = (WordModulus::new(SIEVE), field.exact());
    let image = |c| ring.rational(K::as_rational(c)?);
    let horner = |x| f.iter().rev().try_fold(0, |high, c| Some(ring.mul_add(&high, &x, &image(c)?)));
    image(x).and_then(horner).is_none_or(|value| value == 0)
        && exact.is_zero(&Terms::new(exact, f).evaluate(exact, x))
}

/// The monic gcd over the exact field. `None` if time runs out.
pub fn gcd<K: LocalField>(
    field: &K,
    a: &Dense<K::Element>,
    b: &Dense<K::Element>,
    budget: &Budget,
) -> Option<Dense<K::Element>> {
    let fractions = |f: &Dense<K::Element>| {
        let coefficients = f.coefficients().iter().map(|c| K::as_rational(c).cloned());
        Some(Dense::new(&Rationals, coefficients.collect::<Option<_>>()?)).filter(|f| !f.is_zero())
    };
    let Some(pair) = fractions(a).zip(fractions(b)) else { return a.gcd_while(field.exact(), b, budget) };
    let gcd = modular_gcd(pair.into(), budget)?;
    Some(gcd.map(field.exact(), |c| field.rational(c).expect("the field contains Q")))
}

/// Euclid's algorithm over Q has huge remainders, so this joins the gcds modulo primes until the result divides.
fn modular_gcd(pair: [Dense<Rational>; 2], budget: &Budget) -> Option<Dense<Rational>> {
    let (mut images, mut modulus, mut count) = (Vec::<Natural>::new(), Natural::ONE, 0u32);
    for prime in (0..1 << 62).rev().filter(|&n| is_prime64(n)) {
        let ring = WordModulus::new(prime);
        let reduce = |f: &Dense<Rational>| {
            let image =
                Dense::new(&ring, f.coefficients().iter().map(|c| ring.rational(c)).collect::<Option<_>>()?);
            (!image.is_zero() && image.degree() == f.degree()).then_some(image)
        };
        let [Some(a), Some(b)] = pair.each_ref().map(reduce) else { continue };
        let gcd = a.gcd_while(&ring, &b, budget)?;
        if gcd.degree() == 0 {
            return Some(Dense::new(&Rationals, vec![Rational::ONE]));
        }
        // An unlucky prime gives too high a degree.
        if count == 0 || gcd.coefficients().len() < images.len() {
            (images, modulus, count) = (vec![Natural::ZERO; gcd.coefficients().len()], Natural::ONE, 0);
        } else if gcd.coefficients().len() > images.len() {
            continue;
        }
        let inverse = ring.inverse(&ring.nth(&modulus)).expect("the primes differ");
        for (image, c) in images.iter_mut().zip(gcd.coefficients()) {
            *image += &modulus * ring.value(ring.mul(&ring.sub(c, &ring.nth(image)), &inverse));
        }
        (modulus, count) = (modulus * prime, count + 1);
        let fractions = images.iter().map(|c| budget.has_time().then(|| reconstruct(c, &modulus))?);
        if let Some(Some(guess)) = count.is_power_of_two().then(|| fractions.collect()) {
            let guess = Dense::new(&Rationals, guess);
            let divides =
                |f: &Dense<Rational>| Some(f.div_rem_while(&Rationals, &guess, budget)?.1.is_zero());
            if divides(&pair[0])? && divides(&pair[1])? {
                return Some(guess);
            }
        }
    }
    None
}
