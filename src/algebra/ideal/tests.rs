use std::cmp::{Ordering, Reverse};

use proptest::prelude::*;
use rand::{Rng, SeedableRng};

use super::*;
use crate::algebra::Dense;
use crate::arith::testing::{any_prime, config};
use crate::arith::{BigModulus, Random, Rationals, WordModulus};
use crate::budget::ENDLESS;

type Terms = Vec<(Vec<u32>, i64)>;

fn grevlex(a: &Monomial, b: &Monomial) -> Ordering {
    let key = |m: &Monomial| (m.degree(), Reverse(Vec::from_iter(m.factors().rev())));
    key(a).cmp(&key(b))
}

fn top<E: Clone>(f: &Sparse<E>) -> &(Monomial, E) {
    f.terms().iter().max_by(|a, b| grevlex(&a.0, &b.0)).unwrap()
}

/// The monic multiple of `f` with this leading monomial.
fn raised<R: Ring>(field: &R, f: &Sparse<R::Elem>, lead: &Monomial) -> Sparse<R::Elem> {
    f.mul(field, &Sparse::new(field, [(lead.over(&top(f).0), field.inverse(&top(f).1).unwrap())]))
}

fn remainder<R: Ring>(field: &R, mut f: Sparse<R::Elem>, basis: &[Sparse<R::Elem>]) -> Sparse<R::Elem> {
    let leads: Vec<_> = basis.iter().map(|g| &top(g).0).collect();
    let divisor = |term: &(Monomial, _)| Some((term.clone(), leads.iter().position(|m| m.divides(&term.0))?));
    while let Some(((m, c), i)) = f.terms().iter().rev().find_map(divisor) {
        f = f.add_multiple(field, &raised(field, &basis[i], &m), &field.neg(&c));
    }
    f
}

/// Buchberger's algorithm, with the product criterion alone.
fn buchberger<R: Ring>(field: &R, generators: &[Sparse<R::Elem>]) -> Vec<Sparse<R::Elem>> {
    let (mut waiting, mut basis) = (generators.to_vec(), Vec::<Sparse<R::Elem>>::new());
    while let Some(least) = (0..waiting.len()).min_by_key(|&i| waiting[i].degree()) {
        let f = remainder(field, waiting.swap_remove(least), &basis);
        if f.is_zero() {
            continue;
        }
        let lead = &top(&f).0;
        for g in &basis {
            let lcm = lead.over(&top(g).0).times(&top(g).0);
            if lcm.degree() < f.degree() + g.degree() {
                waiting.push(raised(field, &f, &lcm).add(field, &raised(field, g, &lcm).neg(field)));
            }
        }
        basis.push(raised(field, &f, lead));
    }
    basis.sort_by(|f, g| grevlex(&top(f).0, &top(g).0));
    let mut reduced = Vec::new();
    for f in basis {
        if !reduced.iter().any(|g| top(g).0.divides(&top(&f).0)) {
            reduced.push(remainder(field, f, &reduced));
        }
    }
    reduced
}

fn build<R: Ring>(field: &R, terms: &Terms) -> Sparse<R::Elem> {
    let monomial = |exponents: &[u32]| exponents.iter().copied().enumerate().collect();
    Sparse::new(field, terms.iter().map(|(exponents, c)| (monomial(exponents), field.integer(*c))))
}

/// Holds the basis, a normal form and each minimal polynomial against plain arithmetic.
fn check<R: Ring>(field: &R, system: &[Terms], probe: &Terms) {
    let system: Vec<_> = system.iter().map(|terms| build(field, terms)).collect();
    let (ideal, probe) = (Ideal::new(field, &system, &ENDLESS).unwrap(), build(field, probe));
    assert_eq!(ideal.basis(), buchberger(field, &system));
    assert_eq!(ideal.normal_form(&probe, &ENDLESS).unwrap(), remainder(field, probe, ideal.basis()));
    for i in variables(&system).into_iter().filter(|_| ideal.is_zero_dimensional()) {
        let relation = ideal.powers(&Sparse::variable(field, i), i, &ENDLESS).unwrap().1;
        assert_eq!(ideal.minimal_polynomial(i, &ENDLESS), Some(Dense::from_sparse(field, &relation)));
    }
}

fn check_modulo(p: u128, system: &[Terms], probe: &Terms) {
    match u64::try_from(p) {
        Ok(p) => check(&WordModulus::new(p), system, probe),
        Err(_) => check(&BigModulus::new(p.into()), system, probe),
    }
}

/// Up to `most` terms, each a product of up to `degree` of the variables.
fn terms(variables: usize, degree: usize, most: usize) -> impl Strategy<Value = Terms> {
    let exponents = prop::collection::vec(0..=variables, degree).prop_map(move |factors| {
        (0..variables).map(|i| factors.iter().filter(|&&j| j == i).count() as u32).collect()
    });
    prop::collection::vec((exponents, -4..5i64), 1..=most)
}

/// Dense quadrics that vanish where every variable is one.
fn quadrics(field: &WordModulus, variables: usize, count: usize) -> Vec<Sparse<u64>> {
    let mut rng = Random::seed_from_u64(1);
    let factor = |i| Monomial::power(i, (i < variables).into());
    let quadric = |_| {
        let monomials = (0..=variables).flat_map(|i| (0..=i).map(move |j| factor(i).times(&factor(j))));
        let f = Sparse::new(field, monomials.map(|m| (m, field.word(rng.next_u64()))));
        let value = f.evaluate(field, &vec![field.one(); variables]);
        f.add(field, &Sparse::constant(field, field.neg(&value)))
    };
    (0..count).map(quadric).collect()
}

proptest! {
    #![proptest_config(config(100))]

    #[test]
    fn sparse_cubics_agree_with_buchberger(
        p in any_prime(), system in prop::collection::vec(terms(3, 3, 5), 0..5), probe in terms(4, 5, 6),
    ) {
        check_modulo(p, &system, &probe);
    }

    #[test]
    fn quadrics_agree_with_buchberger(
        p in any_prime(), system in prop::collection::vec(terms(4, 2, 14), 3..7), probe in terms(4, 4, 6),
    ) {
        check_modulo(p, &system, &probe);
    }

    #[test]
    fn rational_systems_agree_with_buchberger(
        system in prop::collection::vec(terms(3, 2, 6), 1..5), probe in terms(4, 4, 6),
    ) {
        check(&Rationals, &system, &probe);
    }

    #[test]
    fn binomials_that_outgrow_their_packing_agree_with_buchberger(
        p in any_prime(), system in prop::collection::vec(terms(24, 3, 2), 4..7), probe in terms(24, 9, 3),
    ) {
        check_modulo(p, &system, &probe);
    }
}

#[test]
fn large_matrices_give_a_basis_with_the_planted_zero_on_any_number_of_threads() {
    for p in [(1 << 32) - 5, u64::MAX - 58] {
        let field = WordModulus::new(p);
        let system = quadrics(&field, 8, 8);
        let solve = |threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            let budget = ENDLESS.allowing(1 << 30);
            (pool.install(|| Ideal::new(&field, &system, &budget)).unwrap(), budget.steps_left())
        };
        let ((ideal, steps), (again, steps_again)) = (solve(1), solve(3));
        assert_eq!((ideal.basis(), steps), (again.basis(), steps_again));
        assert!(ideal.basis().iter().all(|f| f.evaluate(&field, &[field.one(); 8]) == 0));
        let minimal = ideal.minimal_polynomial(7, &ENDLESS).unwrap();
        assert_eq!((minimal.degree(), minimal.evaluate(&field, &field.one())), (256, 0));
        assert!(Ideal::new(&field, &system, &ENDLESS.allowing(10_000)).is_none());
    }
}

#[test]
fn surplus_quadrics_leave_only_the_planted_zero() {
    let field = WordModulus::new(10007);
    let ideal = Ideal::new(&field, &quadrics(&field, 6, 9), &ENDLESS).unwrap();
    let line = |i| Sparse::variable(&field, i).add(&field, &Sparse::constant(&field, field.integer(-1)));
    assert_eq!(ideal.basis(), Vec::from_iter((0..6).rev().map(line)));
}

#[test]
fn many_variables_and_high_degrees_are_handled() {
    let field = WordModulus::new(10007);
    let binomial = |(i, k), (j, l), c: i64| {
        Sparse::new(
            &field,
            [(Monomial::power(i, k), field.one()), (Monomial::power(j, l), field.integer(-c))],
        )
    };
    let minimal = |system: &[_], i| {
        let ideal = Ideal::new(&field, system, &ENDLESS).unwrap();
        ideal.minimal_polynomial(i, &ENDLESS).unwrap().to_sparse(&field, i)
    };
    // The quotient has dimension 2^300, of which the powers of one variable reach very little.
    let mut roots: Vec<_> = (1..300).map(|i| binomial((i, 2), (0, 0), i as i64)).collect();
    roots.push(binomial((0, 2), (299, 1), 1));
    assert_eq!(minimal(&roots, 0), binomial((0, 4), (0, 0), 299));
    let tower = [binomial((0, 300), (1, 1), 1), binomial((1, 2), (0, 0), 5)];
    assert_eq!(minimal(&tower, 0), binomial((0, 600), (0, 0), 5));
    let huge = [binomial((0, 3_000_000_000), (0, 0), 1), binomial((0, 2_000_000_000), (0, 0), 1)];
    assert_eq!(
        Ideal::new(&field, &huge, &ENDLESS).unwrap().basis(),
        [binomial((0, 1_000_000_000), (0, 0), 1)]
    );
}

proptest! {
    #![proptest_config(config(60))]

    /// The zeros are `(a, g(a))` for each listed `a`, seen in sheared coordinates.
    #[test]
    fn a_representation_has_the_planted_zeros_and_multiplicities(
        planted in prop::collection::btree_map(-9..9i64, 1..4u32, 1..5),
        curve in prop::collection::vec(-5..6i64, 1..4),
        shear in -3..4i64,
    ) {
        let (q, number) = (&Rationals, |n: i64| Sparse::constant(&Rationals, n.into()));
        let (x, y) = (Sparse::variable(q, 0), Sparse::variable(q, 1));
        let u = x.add_multiple(q, &y, &shear.into());
        let factors = planted.iter().flat_map(|(&a, &k)| vec![u.add(q, &number(-a)); k as usize]);
        let g = curve.iter().fold(number(0), |g, &c| g.mul(q, &u).add(q, &number(c)));
        let equations = [factors.fold(number(1), |f, factor| f.mul(q, &factor)), g.add(q, &y.neg(q))];
        prop_assume!(equations[1].degree() > 0);
        let mut system = FiniteSystem::new(&equations, 2, None, &ENDLESS).unwrap().unwrap();
        let Shape { characteristic, denominator, numerators } = system.shape(&ENDLESS).unwrap();
        prop_assert_eq!(characteristic.degree() as u32, planted.values().sum::<u32>());
                for (&a, &multiplicity) in &planted {
            let height = curve.iter().fold(0, |g, c| g * a + c);
 let point = [a - shear * height, height];
            let at = |i: usize| numerators[i].sub(q, &denominator.scale(q, &point[i].into()));
            let root = characteristic.gcd(q, &at(0)).gcd(q, &at(1));
            let power = (1..=4).fold(root.clone(), |power, _| power.mul(q, &root));
            prop_assert_eq!(characteristic.gcd(q, &power).degree() as u32, multiplicity);
        }
    }
}
