//! Trains a network with two cubic units on exact data, and recovers its weights.

use polydisc::{BranchAndBound, Expression, Optimiser, Outcome, Polydiscs, Polynomial, Qp, Result};

/// Two slopes and a bias for each unit.
const WEIGHTS: [[i64; 3]; 2] = [[3, -14, 7], [26, 5, -11]];

fn network(weights: &[[Polynomial; 3]; 2], [x, y]: [i64; 2]) -> Polynomial {
    weights.iter().map(|[a, b, c]| (x * a.clone() + y * b.clone() + c.clone()).pow(3)).sum()
}

fn train() -> Result<Outcome> {
    let teacher = WEIGHTS.map(|unit| unit.map(Polynomial::from));
    let student = [1, 2].map(|unit| [1, 2, 3].map(|input| Polynomial::variable(&format!("w{unit}{input}"))));
    let inputs = (0..4).flat_map(|x| (0..4).map(move |y| [x, y]));
    let loss: Expression = inputs.map(|x| (network(&student, x) - network(&teacher, x)).abs()).sum();
    BranchAndBound::new().minimise(&Polydiscs::unit(&Qp::new(5)?, 6), &loss)
}

fn main() -> Result<()> {
    let outcome = train()?;
    println!("teacher: {WEIGHTS:?}");
    println!("student: {}", outcome.best);
    println!("loss {}, proved least: {}", outcome.value, outcome.is_optimal());
    Ok(())
}

#[test]
fn the_weights_come_back_up_to_the_order_of_the_units() {
    let found = train().unwrap().best.to_string();
    assert!(["(3, -14, 7, 26, 5, -11)", "(26, 5, -11, 3, -14, 7)"].contains(&&*found), "{found}");
}
