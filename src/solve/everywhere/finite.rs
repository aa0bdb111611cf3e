//! The primes at which a polynomial in one variable may have no root.
//!
//! Modulo an odd prime that does not divide its discriminant, a quadratic has a simple root if the discriminant is a
//! square, and by Stickelberger's theorem a cubic has one if it is not. So let the discriminants of an odd number of
//! quadratic factors, and of any cubic ones, multiply to a square. Their Legendre symbols then multiply to 1, so
//! one of those factors has a root.

use num_prime::nt_funcs;

use super::model::{Form, Model, primitive};
use crate::algebra::Dense;
use crate::algebra::matrix::Echelon;
use crate::arith::{Gcd, Natural, Rational, Rationals, Ring, UnsignedAbs, WordModulus, primes_below};
use crate::budget::Budget;
use crate::factor::{Primitive, irreducibles};
use crate::field::Qp;
use crate::solve::curve::exact_root;

/// A prime that leaves no root is looked for up to this.
const SCANNED: u64 = 1 << 12;
/// The primes at which factors are looked for, and their size. A cubic stays irreducible at one in three, or more.
const FACTORINGS: usize = 40;
const PRIME_BITS: u32 = 16;
/// The primes whose Legendre symbols suggest a product that is a square.
const CHARACTERS: usize = 128;

/// Primitive, with integer coefficients.
type Univariate = Dense<Rational>;

/// What is known of the primes at which a model in two variables has no point.
pub enum Failing {
    /// The forms have no common zero.
    All,
    /// Each divides one of these.
    Among(Vec<Natural>),
    /// Some may divide one of these, and others need not.
    Unbounded(Vec<Natural>),
}

/// `None` if time runs out.
pub fn failing(model: &Model, budget: &Budget) -> Option<Failing> {
    if model.domain.is_none() && model.forms.iter().all(|f| f.degree_in(1) < f.degree()) {
        // (0 : 1) is a point.
        return Some(Failing::Among(Vec::new()));
    }
    let one = Form::constant(&Rationals, Rational::ONE);
    let mut all =
        model.forms.iter().map(|f| Dense::from_sparse(&Rationals, &f.substitute(&Rationals, 0, &one)));
    let f = integral(
        &all.try_fold(Dense::new(&Rationals, Vec::new()), |f, g| f.modular_gcd(&Rationals, &g, budget))?,
    );
    if f.degree() == 0 {
        return Some(Failing::All);
    }
    // No such prime is left by the factors that are sought below.
    if let Some(p) = nt_funcs::primes(SCANNED).into_iter().skip(1).find(|&p| leaves_no_root(&f, p, budget)) {
        return Some(Failing::Unbounded(vec![p.into()]));
    }
    let (linear, curved): (Vec<_>, Vec<_>) =
        small_factors(f, budget)?.into_iter().partition(|g| g.degree() == 1);
    // A root is integral at each prime that does not divide the leading coefficient.
    let lead = |g: &Univariate| match model.is_integral() {
        true => g.coefficients()[g.degree()].numerator().unsigned_abs(),
        false => Natural::ONE,
    };
    if let Some(common) = linear.iter().map(lead).reduce(Gcd::gcd) {
        return Some(Failing::Among(vec![common]));
    }
    let bad = |factors: &[Univariate]| {
        let own = factors.iter().flat_map(|g| [lead(g), discriminant(g).numerator().unsigned_abs()]);
        own.chain([2u8.into()]).collect()
    };
    Some(
        covering(&curved).map_or_else(|| Failing::Unbounded(bad(&curved)), |some| Failing::Among(bad(&some))),
    )
}

fn prime_field(p: u64) -> Qp {
    Qp::new(p).expect("it is prime")
}

fn integral(f: &Dense<Rational>) -> Univariate {
    Dense::from_sparse(&Rationals, &primitive(&f.to_sparse(&Rationals, 0)))
}

fn leaves_no_root(f: &Univariate, p: u64, budget: &Budget) -> bool {
    let field = WordModulus::new(p);
    let reduction = f.map(&field, |c| field.big(c.numerator()));
    reduction.degree() == f.degree()
        && reduction.roots_while(&field, budget).is_some_and(|roots| roots.is_empty())
}

/// Distinct irreducible factors over Q of degree up to 3: those that stay irreducible over one of some fields Q_p.
fn small_factors(mut f: Univariate, budget: &Budget) -> Option<Vec<Univariate>> {
    // By Mignotte's bound, such a factor has coefficients of at most so many bits.
    let bits = f.coefficients().iter().map(Rational::bits).max().unwrap_or(0) + 8;
    let (digits, mut factors) = (2 * bits as u32 / (PRIME_BITS - 1) + 2, Vec::new());
    for field in primes_below(PRIME_BITS).take(FACTORINGS).map(prime_field) {
        if f.degree() == 0 {
            break;
        }
        let stated = Primitive::new(&field, f.coefficients().to_vec(), Vec::new());
        for factor in irreducibles(&field, &stated, digits, budget).0.iter().filter(|it| it.order.is_none()) {
            let g = integral(&factor.polynomial);
            f = (0..factor.multiplicity)
                .try_fold(f, |f, _| Some(f.div_rem_while(&Rationals, &g, budget)?.0))?;
            factors.extend((g.degree() <= 3).then_some(g));
        }
        budget.check()?;
    }
    Some(factors)
}

/// That of a quadratic or a cubic.
fn discriminant(f: &Univariate) -> Rational {
    match f.coefficients() {
        [c, b, a] => b * b - a * c * 4,
        [d, c, b, a] => {
            (b * c).pow(2) - (a * c.pow(3) + b.pow(3) * d) * 4 + a * d * (b * c * 18 - a * d * 27)
        }
        _ => unreachable!("the degree is 2 or 3"),
    }
}

/// An odd number of the quadratics, and some of the cubics, whose discriminants multiply to a square.
fn covering(factors: &[Univariate]) -> Option<Vec<Univariate>> {
    let (signs, discriminants) = (WordModulus::new(2), Vec::from_iter(factors.iter().map(discriminant)));
    let mut symbols = Echelon::new(&signs, factors.len());
    for p in primes_below(62).take(CHARACTERS) {
        let field = WordModulus::new(p);
        let symbol = |d: &Rational| field.pow(&field.big(d.numerator()), &(p / 2).into());
        let row = Vec::from_iter(discriminants.iter().map(symbol));
        if !row.contains(&0) {
            symbols.insert(row.iter().map(|&s| signs.word((s != field.one()).into())).collect());
        }
    }
    (0..factors.len()).filter(|&free| !symbols.is_pivot(free)).find_map(|free| {
        let chosen = factors.iter().zip(symbols.relation(free)).filter(|pair| pair.1 != 0);
        let chosen = Vec::from_iter(chosen.map(|pair| pair.0.clone()));
        let product = chosen.iter().fold(Rational::ONE, |product, g| product * discriminant(g));
        let quadratics = chosen.iter().filter(|g| g.degree() == 2).count();
        (quadratics % 2 == 1 && exact_root(&product).is_some()).then_some(chosen)
    })
}
