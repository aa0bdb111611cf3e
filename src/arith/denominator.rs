//! Fractions over one denominator.

use super::Rational;

/// The least common denominator of `numbers`.
pub fn common_denominator<'a>(numbers: impl IntoIterator<Item = &'a Rational>) -> Rational {
    let fractions = numbers.into_iter().filter(|x| !x.is_integer());
    fractions.fold(Rational::ONE, |common, x| {
        Rational::integer((x * &common).denominator().clone().into()) * common
    })
}

/// The least common denominator of `numbers`, and their numerators over it.
pub fn clear_denominators(numbers: &[Rational]) -> (Rational, Vec<Rational>) {
    let common = common_denominator(numbers);
    let numerators = numbers.iter().map(|x| x * &common).collect();
    (common, numerators)
}
