//! Selmer's cubic 3x³ + 4y³ + 5z³ = 0 has no rational point, yet it has a point over every Q_p.

use polydisc::{Qp, Result, Solubility, Solver};

fn main() -> Result<()> {
    let cubic = ["3x^3 + 4y^3 + 5z^3".parse()?];
    for field in (2..100).filter_map(|p| Qp::new(p).ok()) {
        match Solver::new(&field).precision(4).soluble_projective(&cubic)? {
            Solubility::Soluble(witness) => println!("{field}: {witness}"),
            verdict => println!("{field}: {verdict:?}"),
        }
    }
    Ok(())
}
