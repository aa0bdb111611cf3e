//! Factoring an integer with bounded work.

use std::collections::BTreeSet;

use dashu_base::{BitTest, NthRoot};
use num_bigint::BigUint;
use num_prime::{factor::pollard_rho, nt_funcs};

use crate::arith::{Natural, Prime, Rational, to_biguint};

const TRIAL_DIVISORS: u64 = 1 << 12;
/// The steps of Pollard's rho on a number of up to 128 bits. A longer number gets fewer, as each costs more.
const RHO_STEPS: usize = 1 << 20;

/// The prime factors of `n > 0` that were found, and the factors that resisted.
pub fn factor(mut n: Natural) -> (BTreeSet<Natural>, Vec<Natural>) {
    let mut primes: BTreeSet<_> = nt_funcs::primes(TRIAL_DIVISORS).into_iter().map(Natural::from).collect();
    primes.retain(|p| n.remove(p).is_some_and(|times| times > 0));
    let (mut pending, mut resisting) = (vec![n], Vec::new());
    while let Some(n) = pending.pop() {
        if let Ok(word) = u64::try_from(&n) {
            primes.extend(nt_funcs::factorize64(word).into_keys().map(Natural::from));
        } else if Prime::new(&Rational::integer(n.clone().into())).is_ok() {
            primes.insert(n);
        } else if let Some(divisor) = root(&n).or_else(|| rho(&n)) {
            let mut rest = n;
            rest.remove(&divisor);
            pending.extend([divisor, rest]);
        } else {
            resisting.push(n);
        }
    }
    (primes, resisting)
}

/// A number of which `n` is a power. It has no small factor, so the exponent is not large.
fn root(n: &Natural) -> Option<Natural> {
    let exponents = nt_funcs::primes(n.bit_len() as u64 / u64::from(TRIAL_DIVISORS.ilog2()) + 1);
    exponents
        .into_iter()
        .find_map(|k| Some(NthRoot::nth_root(n, k as usize)).filter(|root| root.pow(k as usize) == *n))
}

fn rho(n: &Natural) -> Option<Natural> {
    let steps = RHO_STEPS / n.bit_len().div_ceil(128).pow(2);
    let divisor = pollard_rho(&to_biguint(n), BigUint::from(2u8), BigUint::from(1u8), steps).0?;
    Some(Natural::from_le_bytes(&divisor.to_bytes_le())).filter(|divisor| !divisor.is_one() && divisor != n)
}
