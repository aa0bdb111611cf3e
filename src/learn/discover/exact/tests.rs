use rand::RngExt;

use super::Interaction::*;
use super::*;
use crate::budget::Budget;
use crate::field::Padic;
use crate::learn::Notation;

/// A table of `y` on random integers `a` to `d`.
pub fn planted(law: impl Fn(&[Rational]) -> Rational) -> (Table, Inputs) {
    let mut rng = Random::seed_from_u64(1);
    let mut row = || {
        let mut x: Vec<Rational> = (0..4).map(|_| rng.random_range(-20..=20).into()).collect();
        x.push(law(&x));
        x
    };
    let rows: Vec<_> = (0..200).map(|_| row()).collect();
    let column = |i: usize| rows.iter().map(|row| row[i].to_string()).collect::<Vec<_>>();
    let columns = ["a", "b", "c", "d", "y"].into_iter().zip((0..5).map(column));
    (Table::from_columns(columns).unwrap(), Inputs::new(["a", "b", "c", "d"]))
}

fn node<const N: usize>(interaction: Interaction, operands: [Structure; N]) -> Structure {
    Structure::Node(interaction, operands.into())
}

pub fn letters<T>(input: fn(usize) -> T) -> [impl Fn() -> T; 4] {
    [0, 1, 2, 3].map(|i| move || input(i))
}

fn fitter(law: &Graph) -> Box<dyn Fitter> {
    let (table, inputs) = planted(|x| law.exact(x).unwrap());
    super::fitter(&table, &inputs, "y", None).unwrap()
}

fn perfect_text(fitted: Option<Fitted>) -> String {
    let fitted = fitted.unwrap();
    let (Rule::Law(graph, _) | Rule::PadicGraph(graph)) = fitted.rule else { panic!("not on a p-adic wire") };
    let text = graph.text(&Inputs::new(["a", "b", "c", "d"]), Notation::Plain);
    assert!(fitted.is_perfect && fitted.surprisal == 0.0, "{text}");
    text
}

fn fit(fitter: &dyn Fitter, structure: &Structure) -> Option<Fitted> {
    fitter.fit(structure, &Budget::unlimited())
}

#[test]
fn a_quotient_gets_exact_weights() {
    let [a, b, c, _] = letters(Graph::Input);
    let fitter = fitter(&((a() * 1234 - b() / 7) / (c().pow(2) + 5)));
    let [a, b, c, _] = letters(Structure::Input);
    let structure = node(Multiply, [node(Add, [a(), b()]), node(Inverse, [node(Squared, [c()])])]);
    assert_eq!(perfect_text(fit(&*fitter, &structure)), "(1234*a - b/7)/(c^2 + 5)");
}

#[test]
fn each_step_towards_a_nested_law_lowers_the_surprise() {
    let [a, b, c, d] = letters(Graph::Input);
    let fitter = fitter(&(((a() * b() + 3).pow(2) - 2 * c()).pow(2) - 7 * d()));
    let [a, b, c, d] = letters(Structure::Input);
    let (product, square) = (|| node(Multiply, [a(), b()]), |x| node(Squared, [x]));
    let inner = || square(node(Linear, [product()]));
    let outer = || square(node(Add, [inner(), c()]));
    let steps = [a(), square(square(product())), square(inner()), outer(), node(Add, [outer(), d()])];
    let surprises = steps.each_ref().map(|step| fit(&*fitter, step).unwrap().surprisal);
    assert!(surprises.is_sorted_by(|x, y| x > y), "{surprises:?}");
    assert_eq!(perfect_text(fit(&*fitter, &steps[4])), "((a*b + 3)^2 - 2*c)^2 - 7*d");
}

#[test]
fn a_miss_too_small_for_floats_is_not_perfect() {
    let [a, b, ..] = letters(Graph::Input);
    let fitter = fitter(&((a().pow(2) + 1) * Rational::from(10).pow(30) + b()));
    assert!(!fit(&*fitter, &node(Squared, [Structure::Input(0)])).unwrap().is_perfect);
}

#[test]
fn laws_with_exp_and_log_are_found_from_residues() {
    for (p, q, digits) in [(2, 4, 30), (5, 5, 14), (7, 7, 30)] {
        let field = Qp::new(p).unwrap();
        let [a, b, c, _] = letters(Graph::Input);
        let laws = [
            3 * (q * a()).apply(crate::Function::Exp) - b() * c(),
            5 * (p * a() + 1i64).apply(crate::Function::Log) + b(),
        ];
        let [a, b, c, _] = letters(Structure::Input);
        let structures = [
            node(Add, [node(Exp, [a()]), node(Multiply, [b(), c()])]),
            node(Add, [node(Log, [node(Linear, [a()])]), b()]),
        ];
        for (law, structure) in laws.iter().zip(&structures) {
            let residue = |y: Padic| y.truncate(digits).unwrap().centre();
            let (table, inputs) = planted(|x| residue(law.padic(&field, x).unwrap()));
            let fitter = super::fitter(&table, &inputs, "y", Some(&field)).unwrap();
            assert_eq!(perfect_text(fit(&*fitter, structure)), law.text(&inputs, Notation::Plain));
            assert!(fit(&*fitter, &c()).unwrap().surprisal > 200.0);
        }
    }
}

#[test]
fn powers_of_one_base_are_gathered() {
    let fitter = fitter(&(-64 * Graph::Input(0).pow(3)));
    let a = || Structure::Input(0);
    assert_eq!(perfect_text(fit(&*fitter, &node(Multiply, [a(), node(Squared, [a()])]))), "-64*a^3");
}
