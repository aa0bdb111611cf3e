//! Dixon's method: the exact solution of linear equations, lifted digit by digit from one elimination modulo a prime.

use super::matrix::Echelon;
use crate::arith::{
    BigRing, BitTest, Integer, Natural, Prime, Rational, Ring, clear_denominators, reconstruct,
};
use crate::budget::Budget;

/// A prime that is not near a power of two, so that no table is likely to be built on it.
pub const PRIME: u64 = 4_000_000_000_000_000_037;

/// The primes that are tried, since one may divide a minor.
const TRIES: usize = 3;

/// A digit gets one more word for each so many bits of the longest entry, so that long entries take few steps.
const BITS_PER_WORD: usize = 1024;

/// The solution of independent equations, each of which ends in its right-hand side. Unknowns that they leave free
/// are zero. `None` if time runs out, or `most_bits` do not hold the numerator and denominator of each.
pub fn solve(
    unknowns: usize,
    equations: &[Vec<Rational>],
    most_bits: usize,
    budget: &Budget,
) -> Option<Vec<Rational>> {
    let whole = |row: &Vec<Rational>| {
        budget.has_time().then(|| clear_denominators(row).1.iter().map(|a| a.numerator().clone()).collect())
    };
    let rows: Vec<Vec<Integer>> = equations.iter().map(whole).collect::<Option<_>>()?;
    let words = rows.iter().flatten().map(|a| a.bit_len() / BITS_PER_WORD).max().unwrap_or(0) + 1;
    let primes = (PRIME..).filter_map(|n| Prime::new(&n.into()).ok()).take(TRIES);
    let (ring, columns) = primes.map(|p| BigRing::new(&p, words as u32)).find_map(|ring| {
        let columns = column_echelon(&ring, unknowns, &rows, budget)?;
        Some((ring, columns))
    })?;

    let base = ring.modulus();
    let mut rest: Vec<_> = rows.iter().map(|row| row[unknowns].clone()).collect();
    let (mut x, mut modulus) = (vec![Natural::ZERO; unknowns], Natural::ONE);
    for step in 1usize.. {
        budget.check()?;
        let mut reduced: Vec<_> = rest.iter().map(|b| base.big(b)).collect();
        reduced.resize(rows.len() + unknowns, Natural::ZERO);
        columns.reduce(&mut reduced);
        let digits = &reduced[rows.len()..];
        for (b, row) in rest.iter_mut().zip(&rows) {
            *b = (&*b - row.iter().zip(digits).map(|(a, digit)| a * digit).sum::<Integer>()) / base.get();
        }
        x.iter_mut().zip(digits).for_each(|(x, digit)| *x += digit * &modulus);
        modulus *= base.get();
        if step.is_power_of_two() {
            let solution = fractions(&x, &modulus, &rows, budget);
            if solution.is_some() || modulus.bit_len() > most_bits {
                return solution;
            }
        }
    }
    None
}

/// The columns as rows, if their rank is full. Each carries minus its unit vector, so that reducing a right-hand side
/// leaves the solution in the carried columns.
fn column_echelon(
    ring: &BigRing,
    unknowns: usize,
    rows: &[Vec<Integer>],
    budget: &Budget,
) -> Option<Echelon<BigRing>> {
    let mut echelon = Echelon::new(ring, rows.len());
    for j in 0..unknowns {
        budget.check()?;
        let mut column: Vec<_> = rows.iter().map(|row| ring.modulus().big(&row[j])).collect();
        // Later places are zero in every row so far, and leaving them off saves the work on them.
        column.resize(rows.len() + j, Natural::ZERO);
        column.push(ring.integer(-1));
        echelon.insert(column);
    }
    (echelon.rows().len() == rows.len()).then_some(echelon)
}

/// The fractions with these residues, if they solve the equations.
fn fractions(
    x: &[Natural],
    modulus: &Natural,
    rows: &[Vec<Integer>],
    budget: &Budget,
) -> Option<Vec<Rational>> {
    // The denominators are much the same, so after the first there is little left to reconstruct.
    let (mut numerators, mut common) = (Vec::<Integer>::new(), Natural::ONE);
    for x in x {
        budget.check()?;
        let scaled = reconstruct(&(x * &common), modulus)?;
        numerators.iter_mut().for_each(|n| *n *= scaled.denominator());
        numerators.push(scaled.numerator().clone());
        common *= scaled.denominator();
    }
    let holds = |row: &Vec<Integer>| {
        row.iter().zip(&numerators).map(|(a, n)| a * n).sum::<Integer>() == &row[x.len()] * &common
    };
    rows.iter().all(|row| budget.has_time() && holds(row)).then_some(())?;
    numerators.into_iter().map(|n| budget.has_time().then(|| Rational::fraction(n, common.clone()))).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::algebra::matrix;
    use crate::arith::Rationals;
    use crate::arith::testing::config;
    use crate::budget::ENDLESS;

    proptest! {
        #![proptest_config(config(100))]

        #[test]
        fn it_agrees_with_elimination_in_fractions(
            rows in prop::collection::vec(prop::array::uniform5((-3..4i64, 1..4i64, 0..4usize)), 0..5),
        ) {
            let entry = |&(n, d, k): &(i64, i64, usize)| Rational::from(n) / d * Rational::from(7).pow([0, 0, 23, 400][k]);
            let rows: Vec<Vec<_>> = rows.iter().map(|row| row.iter().map(entry).collect()).collect();
            let plain = matrix::solve(&Rationals, 4, rows.iter().map(|row| (row[..4].to_vec(), row[4].clone())));
            prop_assert_eq!(solve(4, &rows, usize::MAX, &ENDLESS), plain);
        }
    }

    #[test]
    fn a_prime_that_divides_the_determinant_is_passed_over() {
        let equations = [vec![Rational::from(PRIME), Rational::ONE]];
        assert_eq!(
            solve(1, &equations, usize::MAX, &ENDLESS),
            Some(vec![Rational::ONE / Rational::from(PRIME)])
        );
        assert_eq!(solve(1, &equations, 60, &ENDLESS), None);
    }
}
