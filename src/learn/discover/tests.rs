use std::sync::{Arc, Mutex};

use Interaction::{Add, Exp, Linear, Multiply, Squared};
use Structure::{Input, Node};

use super::fitter::{Fitted, Fitter};
use super::*;
use crate::budget::Budget;
use crate::learn::{Inputs, Rule};
use crate::{Graph, Qp};

/// Rewards each part of a hidden structure, and takes `Linear` to change nothing.
struct Hidden(Arc<Mutex<Vec<Structure>>>);

fn hidden() -> Structure {
    Node(Add, vec![Input(2), Node(Exp, vec![Node(Multiply, vec![Input(0), Input(1)])])])
}

fn without_linear(structure: &Structure) -> Structure {
    match structure {
        Node(Linear, operands) => without_linear(&operands[0]),
        Node(kind, operands) => Node(*kind, operands.iter().map(without_linear).collect()).sorted(),
        Input(_) => structure.clone(),
    }
}

impl Fitter for Hidden {
    fn rows(&self) -> usize {
        100
    }

    fn interactions(&self) -> Vec<Interaction> {
        vec![Add, Multiply, Squared, Linear, Exp]
    }

    fn prepare(&mut self, _: &Budget) -> crate::Result<Vec<Structure>> {
        Ok(Vec::new())
    }

    fn fit(&self, structure: &Structure, _: &Budget) -> Option<Fitted> {
        self.0.lock().unwrap().push(structure.clone());
        let function = without_linear(structure);
        let loss = hidden().parts().into_iter().filter(|part| !function.contains(part)).count() as f64;
        let inputs = (0..4).filter(|&i| structure.contains(&Input(i)));
        let rule = Rule::RealGraph(inputs.map(Graph::Input).sum());
        let (surprisal, fingerprint) = (100.0 * loss, function.key());
        Some(Fitted {
            rule,
            loss,
            surprisal,
            parameters: 0,
            constants: None,
            fingerprint,
            is_perfect: loss == 0.0,
            is_conclusive: false,
        })
    }
}

fn logged() -> (Lattice, Arc<Mutex<Vec<Structure>>>) {
    let (log, inputs) = (Arc::default(), Inputs::new(["a", "b", "c", "d"]));
    let lattice = Lattice::over(Box::new(Hidden(Arc::clone(&log))), &inputs, "y", Some(&Qp::new(3).unwrap()));
    (lattice.samples(20_000), log)
}

fn lattice() -> Lattice {
    logged().0
}

#[test]
fn a_nested_structure_is_found_with_its_inputs_and_nothing_is_fitted_twice() {
    let (mut lattice, log) = logged();
    let found = lattice.run().unwrap();
    assert_eq!(found[0].structure, hidden());
    let marginals = lattice.marginals(&found);
    assert!(marginals[..3].iter().all(|&p| p > 0.999) && marginals[3] < 0.2, "{marginals:?}");
    assert!(found.iter().any(|candidate| candidate.complexity == 1), "the Pareto front is kept");
    let log = log.lock().unwrap();
    assert!(log.len() < 20_000);
    assert_eq!(log.iter().collect::<std::collections::HashSet<_>>().len(), log.len());
}

#[test]
fn equal_seeds_give_equal_results_on_any_thread_count() {
    let run = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let mut lattice = lattice().seed(5).islands(3).samples(500);
        let found = pool.install(|| lattice.run().unwrap());
        (
            lattice.posterior(&found),
            lattice.weights(),
            found.into_iter().map(|c| c.structure).collect::<Vec<_>>(),
        )
    };
    assert_eq!(run(1), run(3));
}

#[test]
fn every_fitted_structure_keeps_to_the_limits() {
    let (lattice, log) = logged();
    let part = Node(Squared, vec![Input(3)]);
    lattice.interactions([Add, Squared]).max_complexity(8).require(part.clone()).samples(77).run().unwrap();
    let log = log.lock().unwrap();
    assert_eq!(log.len(), 77);
    for structure in log.iter() {
        assert!(structure.complexity() <= 8 && structure.contains(&part));
        assert!(structure.parts().iter().all(|part| matches!(part, Input(_) | Node(Add | Squared, _))));
    }
}

#[test]
fn an_input_whose_weight_is_zero_has_no_marginal() {
    let column = |f: fn(i32) -> i32| (1..40).map(f).collect::<Vec<_>>();
    let columns = [("x", column(|n| n)), ("z", column(|n| n % 7)), ("y", column(|n| 3 * n))];
    let (table, inputs) = (crate::Table::from_columns(columns).unwrap(), Inputs::new(["x", "z"]));
    let mut lattice = Lattice::new(&table, &inputs, "y", Target::Real, None).unwrap();
    let candidates = lattice.fit(&[Node(Add, vec![Input(0), Input(1)])]).unwrap();
    assert_eq!(lattice.marginals(&candidates), [1.0, 0.0]);
}

#[test]
fn a_small_space_is_exhausted() {
    assert_eq!(lattice().max_complexity(2).run().unwrap().len(), 12);
    assert_eq!(lattice().interactions([]).run().unwrap().len(), 4);
}

#[test]
fn equivalent_structures_pool_their_evidence() {
    let mut lattice = lattice();
    let structures = [Input(0), Node(Linear, vec![Input(0)]), Input(1)];
    lattice.fit(&structures).unwrap();
    let candidates = lattice.fit(&structures).unwrap();
    // A node is one of nine symbols, so the second structure weighs a ninth as much as the others.
    for (found, exact) in lattice.posterior(&candidates).into_iter().zip([10.0 / 19.0, 0.0, 9.0 / 19.0]) {
        assert!((found - exact).abs() < 1e-9);
    }
    assert_eq!(lattice.prune(candidates, 3).len(), 2);
}

#[test]
fn the_distribution_moves_towards_what_the_user_reinforces() {
    let weight_of_d = |mut lattice: Lattice| {
        let chosen = lattice.fit(&[Node(Squared, vec![Input(3)])]).unwrap();
        (0..20).for_each(|_| lattice.update(&chosen));
        lattice.weights().into_iter().find(|point| point.0 == "input").unwrap().1[3].1
    };
    assert!(weight_of_d(lattice().learning_rate(0.5)) > 0.6);
    assert_eq!(weight_of_d(lattice().learning_rate(0.0)), 0.25);
}

#[test]
fn learning_saves_samples() {
    let samples = |rate, seed| {
        let (lattice, log) = logged();
        assert!(lattice.learning_rate(rate).seed(seed).run().unwrap()[0].is_perfect);
        log.lock().unwrap().iter().position(|structure| without_linear(structure) == hidden()).unwrap()
    };
    let [learned, fixed] = [0.1, 0.0].map(|rate| (0..10).map(|seed| samples(rate, seed)).sum::<usize>());
    assert!(learned < fixed, "{learned} against {fixed}");
}

#[test]
fn any_rate_leaves_every_option_a_chance() {
    let mut lattice = lattice().learning_rate(f64::MAX).samples(500);
    lattice.run().unwrap();
    assert!(lattice.weights().iter().flat_map(|point| &point.1).all(|option| option.1 > 0.0));
}

#[test]
fn settings_that_allow_nothing_are_refused() {
    for mut lattice in [
        lattice().islands(0),
        lattice().islands(usize::MAX),
        lattice().max_complexity(0),
        lattice().learning_rate(f64::NAN),
        lattice().require(Input(4)),
        lattice().require(Node(Add, vec![])),
        lattice().require(hidden()).max_complexity(5),
    ] {
        assert!(lattice.run().is_err() && lattice.sample(1).is_err(), "{lattice:?}");
    }
    assert!(lattice().samples(0).run().is_err());
}
