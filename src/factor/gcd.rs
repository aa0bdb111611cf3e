//! Greatest common divisors of exact polynomials.

use num_prime::nt_funcs::is_prime64;

use crate::algebra::Dense;
use crate::arith::{FiniteField, Natural, Rational, Rationals, Ring, WordModulus, reconstruct};
use crate::budget::Budget;
use crate::field::LocalField;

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
