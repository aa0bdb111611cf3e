//! Every point over Q_5 where two conics meet. Two of them lie outside Z_5.

use polydisc::{Parser, Qp, Result, Solver};

fn main() -> Result<()> {
    let conics = Parser::new().polynomials(["5x^2 + x - y", "y^2 + x*y - 2"])?;
    let found = Solver::new(&Qp::new(5)?).precision(8).roots(&conics)?;
    for root in &found.roots {
        println!("(x, y) = {root}");
    }
    println!("proved complete: {}", found.complete);
    Ok(())
}
