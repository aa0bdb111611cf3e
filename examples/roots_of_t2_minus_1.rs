//! Minimises |T² − 1| over Q₂ with three optimisers, and shows the law |T² − 1| = r/2 near each root.

use polydisc::{
    Doo, ExpressionNode, Greedy, Mcts, Optimiser, Padic, Polydisc, Polydiscs, Polynomial, Qp, Rational,
};

fn main() -> polydisc::Result<()> {
    let q2 = Qp::new(2)?;
    let objective = "T^2 - 1".parse::<Polynomial>()?.abs();

    // The roots agree in their first digit, so each has a disc of two digits to itself.
    for residue in [1, 3] {
        let start = Polydisc::new(&q2, [residue], [2])?;
        println!("From {start}:");
        let space = Polydiscs::inside(start).precision(20);
        let optimisers: [(&str, Box<dyn Optimiser<ExpressionNode>>); 3] = [
            ("greedy", Box::new(Greedy::new())),
            ("DOO", Box::new(Doo::new())),
            ("MCTS", Box::new(Mcts::new())),
        ];
        for (name, optimiser) in optimisers {
            let outcome = optimiser.minimise(&space, &objective)?;
            let root = Padic::new(&q2, &outcome.best.centre()[0], 20)?.reconstruct();
            let (root, best) = (root.map_or("?".into(), |root| root.to_string()), outcome.best.to_string());
            println!(
                "  {name:6}  root {root:>2}  in {best:>17}  |T² − 1| = {}  {} after {} evaluations",
                outcome.value, outcome.stop, outcome.evaluations
            );
        }
    }

    println!("\n{:>6} {:>12} {:>12}", "r", "on B(1, r)", "on B(−1, r)");
    for digits in 1..=8 {
        let radius = Rational::ONE / (1 << digits);
        let norm = |centre| objective.value(&Polydisc::new(&q2, [centre], [digits])?);
        println!("{:>6} {:>12} {:>12}", radius.to_string(), norm(1)?, norm(-1)?);
    }
    Ok(())
}
