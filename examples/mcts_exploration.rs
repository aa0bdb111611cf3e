//! Draws the trees that Monte Carlo search grows on |T² − 1| over Q₂ at three exploration constants.
//!
//! `cargo run --example mcts_exploration -- FOLDER` writes a picture and an animation of each.

use std::path::PathBuf;

use polydisc::plot::SearchTree;
use polydisc::{Backup, Closure, Expression, Mcts, Optimiser, Polydisc, Polydiscs, Qp};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let folder = PathBuf::from(std::env::args_os().nth(1).unwrap_or_default());
    let expression: Expression = "|T^2 - 1|".parse()?;
    // An expression's bounds lead any search straight to a root. A closure has none, so exploration matters.
    let objective = Closure::fallible(|disc: &Polydisc| expression.value(disc));
    let space = Polydiscs::unit(&Qp::new(2)?, 1).precision(8);

    for (name, exploration) in [("low", 0.0), ("standard", 0.25), ("high", 10.0)] {
        let search = Mcts::new()
            .backup(Backup::Best)
            .exploration(exploration)
            .patience(1)
            .search(&space, &objective)?;
        let tree = SearchTree::record(search.evaluations(61))?;
        let title = format!("MCTS on |T² − 1| over Q₂, {name} exploration ({exploration})");
        for (suffix, picture) in [("", tree.picture()), ("-animated", tree.animation())] {
            let path = folder.join(format!("mcts-{name}{suffix}.svg"));
            std::fs::write(&path, picture.title(&title).to_string())?;
            println!("wrote {}", path.display());
        }
    }
    Ok(())
}
