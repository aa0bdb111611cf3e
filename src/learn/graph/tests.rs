use proptest::prelude::*;

use super::Graph;
use crate::arith::testing::config;
use crate::{Function, Inputs, Notation, Predictor, Qp, Rational, Rule};

fn rational_graph() -> impl Strategy<Value = Graph> {
    let constant = (-5..6i64, 1..4i64).prop_map(|(n, d)| Graph::from(Rational::from(n) / d));
    prop_oneof![constant, (0..2usize).prop_map(Graph::Input)].prop_recursive(4, 16, 3, |inner| {
        let parts = || proptest::collection::vec(inner.clone(), 1..4);
        prop_oneof![
            parts().prop_map(|terms| terms.into_iter().sum()),
            parts().prop_map(|factors| factors.into_iter().product()),
            (inner.clone(), -2..4).prop_map(|(base, k)| base.pow(k)),
        ]
    })
}

proptest! {
    #![proptest_config(config(500))]

    #[test]
    fn text_reads_back_as_the_same_number(graph in rational_graph()) {
        if let Ok(value) = graph.exact(&[7.into(), (-11).into()]) {
            let text = graph.text(&Inputs::new(["a", "b"]), Notation::Plain).replace('a', "(7)").replace('b', "(-11)");
            prop_assert_eq!(text.parse::<Rational>().unwrap(), value, "{}", text);
        }
    }
}

#[test]
fn wires_decide_how_numbers_and_functions_are_written_and_taken() {
    let (q3, inputs, x) = (Qp::new(3).unwrap(), Inputs::new(["x"]), || Graph::Input(0));
    let graph = (x() / 2).apply(Function::Log).apply(Function::Abs).pow(2) * (Rational::from(5) / 2)
        - x().apply(Function::Tanh);
    assert_eq!(
        graph.write(inputs.variables(), Notation::Plain, Some(&q3), true),
        "2.5*|log(x/2)|^2 - tanh(x)"
    );
    assert_eq!(
        graph.write(inputs.variables(), Notation::Pari, Some(&q3), true),
        "2.5*((L != 0)*3^-valuation(L + (L == 0), 3))^2 - tanh(x)".replace('L', "log(x/2 + O(3^40))")
    );
    assert_eq!(graph.real(Some(&q3), &[20.into()]), 2.5 / 81.0 - 20f64.tanh());
    assert!(graph.real(None, &[20.into()]).is_nan());
}

#[test]
fn every_rule_is_written_for_pari_and_no_result_overwrites_an_input() {
    let rules = [
        ("質量", Rule::Real("3*|x - sum|".parse().unwrap())),
        ("y", Rule::Partial("2*sum".parse().unwrap(), vec!["x - 1".parse().unwrap()])),
    ];
    let model = Predictor::new(&Qp::new(2).unwrap(), Inputs::new(["x", "sum"]), rules).unwrap();
    assert_eq!(
        model.formulas(Notation::Pari),
        [
            "x_2 = 3*((x - sum_2 != 0)*2^-valuation(x - sum_2 + (x - sum_2 == 0), 2))",
            "y = if([x - 1] == 0, 2*sum_2, error(\"unknown\"))"
        ]
    );
    assert_eq!(model.key(Notation::Pari), [("sum_2".into(), "sum".into()), ("x_2".into(), "質量".into())]);
}

#[test]
fn a_model_takes_only_what_it_can_save() {
    let root = Graph::Power(Graph::Input(0).into(), Rational::ONE / 2);
    assert_eq!(root.real(None, &[9.into()]), 3.0);
    assert_eq!(root.text(&Inputs::new(["x"]), Notation::Plain), "x^(1/2)");
    for graph in [root.apply(Function::Softplus), Graph::Input(0).apply(Function::Sigmoid) + 1] {
        assert!(graph.exact(&[9.into()]).is_err());
        assert!(Predictor::new(None, Inputs::new(["x"]), [("y", Rule::RealGraph(graph))]).is_err());
    }
}

#[test]
fn roots_waves_and_pi_are_written_taken_and_saved() {
    let (x, z) = (|| Graph::Input(0), || Graph::Input(1));
    let graph = x().apply(Function::Sin) / (4 * Graph::Pi)
        + z().apply(Function::Cos) / x().powf(Rational::ONE / 2) / 3
        + x().powf(Rational::from(7) / 5)
        + (z() * x().apply(Function::Log)).apply(Function::Exp);
    let value =
        2f64.sin() / (4.0 * std::f64::consts::PI) + 3f64.cos() / 2f64.sqrt() / 3.0 + 2f64.powf(1.4) + 8.0;
    assert!((graph.real(None, &[2.into(), 3.into()]) - value).abs() < 1e-12);
    let model = Predictor::new(None, Inputs::new(["x", "z"]), [("y", Rule::RealGraph(graph))]).unwrap();
    assert_eq!(model.formulas(Notation::Plain), ["y = sin(x)/(4*pi) + cos(z)/(3*sqrt(x)) + x^1.4 + x^z"]);
    assert!(model.formulas(Notation::Pari)[0].starts_with("y = sin(x)/(4*acos(-1)) + "));
    assert!(model.formulas(Notation::Latex)[0].ends_with(r"{3 \sqrt{x}} + x^{1.4} + x^{z}"));
    #[cfg(feature = "serde")]
    {
        let saved = serde_json::to_value(&model).unwrap();
        assert_eq!(saved["version"], 3);
        let opened: Predictor = serde_json::from_value(saved).unwrap();
        assert_eq!(opened.formulas(Notation::Plain), model.formulas(Notation::Plain));
    }
}
