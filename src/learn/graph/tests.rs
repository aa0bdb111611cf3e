use proptest::prelude::*;

use super::{Graph, Notation};
use crate::arith::testing::config;
use crate::{Inputs, Qp, Rational};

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
    let graph = Graph::Abs(Box::new(Graph::Log(Box::new(x() / 2)))).pow(2) * (Rational::from(5) / 2)
        - Graph::Tanh(Box::new(x()));
    assert_eq!(graph.write(&inputs, Notation::Plain, Some(&q3), true), "2.5*|log(x/2)|^2 - tanh(x)");
    assert_eq!(
        graph.write(&inputs, Notation::Pari, Some(&q3), true),
        "2.5*(3^-valuation(log(x/2 + O(3^20)), 3))^2 - tanh(x)"
    );
    assert_eq!(graph.real(Some(&q3), &[20.into()]), 2.5 / 81.0 - 20f64.tanh());
    assert!(graph.real(None, &[20.into()]).is_nan());
}
