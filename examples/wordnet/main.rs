//! Places new words in WordNet's hierarchy by p-adic regression, beside a majority vote and a decision tree.
//!
//! `cargo run --release --example wordnet -- /usr/share/wordnet/data.noun mammal`

mod decision_tree;
mod synsets;

use std::error::Error;

use decision_tree::{DecisionTree, majority};
use polydisc::{Encoding, Hierarchy, HierarchyReader, Loss, Model, Rational, Regression, Table};
use synsets::Synset;

const FOLDS: usize = 5;

/// A leaf to place, as nodes of the hierarchy.
#[derive(Clone, Copy)]
struct Row {
    /// The kinds that the last word of its name, and its definition, mention. The root stands for none.
    clues: [usize; 2],
    parent: usize,
}

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [file, root] = &arguments[..] else { return Err("give WordNet's data.noun and a word".into()) };
    let text = std::fs::read_to_string(file)?;
    let synsets = synsets::below(&text, root).ok_or("no synset starts with that word")?;
    let column = |cell: fn(&Synset) -> String| synsets.iter().map(cell).collect::<Vec<_>>();
    let links =
        [("id", column(|synset| synset.id.into())), ("parent", column(|synset| synset.parents.join(",")))];
    let codes = Encoding::new(HierarchyReader::new().table(&Table::from_columns(links)?)?)?;
    let tree = codes.hierarchy();
    let rows = synsets::rows(&synsets, tree);
    if rows.len() < FOLDS {
        return Err("that synset has too few leaves".into());
    }

    let mut guesses: [Vec<(usize, usize)>; 5] = Default::default();
    for fold in 0..FOLDS {
        let part = |is_held_out: bool| -> Vec<Row> {
            (0..rows.len()).filter(|row| (row % FOLDS == fold) == is_held_out).map(|row| rows[row]).collect()
        };
        let (train, test) = (part(false), part(true));
        let absolute = regress(&codes, Loss::Absolute, &train, &test)?;
        let flat = regress(&codes, Loss::Power(Rational::ONE / 10), &train, &test)?;
        let (commonest, decisions) = (majority(&train), DecisionTree::grow(tree, &train));
        for (i, row) in test.iter().enumerate() {
            let deeper_clue = row.clues.into_iter().max_by_key(|&clue| tree.depth(clue)).unwrap_or(0);
            let answers = [commonest, decisions.predict(tree, row), absolute[i], flat[i], deeper_clue];
            guesses.iter_mut().zip(answers).for_each(|(list, guess)| list.push((guess, row.parent)));
        }
    }

    println!("{} nodes, {} leaves, {}", tree.nodes().len(), rows.len(), codes.field());
    println!("| Method | Right parent | Shared depth | Steps away |");
    for (method, guesses) in
        ["Majority", "Decision tree", "Regression, absolute loss", "Regression, power 1/10", "Deeper clue"]
            .iter()
            .zip(guesses)
    {
        println!("| {method} | {} |", scores(tree, &guesses));
    }
    Ok(())
}

/// Fits an affine model, and decodes its prediction for each held-out row.
fn regress(codes: &Encoding, loss: Loss, train: &[Row], test: &[Row]) -> polydisc::Result<Vec<usize>> {
    let regression =
        Regression::new(codes.field(), Model::affine("parent")).loss(loss.clone()).evaluations(10);
    let fit = regression.fit(&coded(codes, train)?)?;
    let parameters: Vec<_> = fit.parameters.iter().map(ToString::to_string).collect();
    println!("{loss:?}: {}", parameters.join(", "));
    let predictions = fit.predictor.predict(&coded(codes, test)?)?;
    let names = codes.decode_predictions(&predictions[0])?;
    let tree = codes.hierarchy();
    let node = |name| tree.nodes().find(|&node| Some(tree.name(node)) == name).unwrap_or(0);
    Ok(names.into_iter().map(node).collect())
}

/// The rows with each node as its code.
fn coded(codes: &Encoding, rows: &[Row]) -> polydisc::Result<Table> {
    let column = |node: fn(&Row) -> usize| rows.iter().map(move |row| codes.code(node(row)));
    Table::from_columns([
        ("name", column(|row| row.clues[0])),
        ("definition", column(|row| row.clues[1])),
        ("parent", column(|row| row.parent)),
    ])
}

fn scores(tree: &Hierarchy, guesses: &[(usize, usize)]) -> String {
    let mean = |score: &dyn Fn(usize, usize) -> usize| {
        guesses.iter().map(|&(guess, truth)| score(guess, truth)).sum::<usize>() as f64 / guesses.len() as f64
    };
    let shared = |a, b| tree.depth(tree.common_ancestor(a, b));
    let steps = mean(&|a, b| tree.depth(a) + tree.depth(b) - 2 * shared(a, b));
    format!("{:.1}% | {:.2} | {steps:.2}", 100.0 * mean(&|a, b| usize::from(a == b)), mean(&shared))
}
