//! The baseline: a classification tree, grown in full by Gini impurity.

use std::collections::BTreeMap;

use polydisc::Hierarchy;

use crate::Row;

/// How many rows have each parent.
type Counts = BTreeMap<usize, f64>;

/// Whether a clue is at or below a node. Such questions let the tree see all that the codes hold.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Question {
    clue: usize,
    node: usize,
}

impl Question {
    fn holds(self, tree: &Hierarchy, row: &Row) -> bool {
        tree.common_ancestor(self.node, row.clues[self.clue]) == self.node
    }
}

pub enum DecisionTree {
    Answer(usize),
    /// The branches for no and for yes.
    Ask(Question, Box<[Self; 2]>),
}

impl DecisionTree {
    pub fn grow(tree: &Hierarchy, rows: &[Row]) -> Self {
        let Some(question) = best_question(tree, rows) else { return Self::Answer(majority(rows)) };
        let (yes, no): (Vec<_>, Vec<_>) = rows.iter().partition(|row| question.holds(tree, row));
        Self::Ask(question, Box::new([Self::grow(tree, &no), Self::grow(tree, &yes)]))
    }

    pub fn predict(&self, tree: &Hierarchy, row: &Row) -> usize {
        match self {
            Self::Answer(parent) => *parent,
            Self::Ask(question, branches) => {
                branches[usize::from(question.holds(tree, row))].predict(tree, row)
            }
        }
    }
}

/// The commonest parent.
pub fn majority(rows: &[Row]) -> usize {
    counts(rows).into_iter().max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(parent, _)| parent)
}

fn counts(rows: &[Row]) -> Counts {
    let mut counts = Counts::new();
    rows.iter().for_each(|row| *counts.entry(row.parent).or_default() += 1.0);
    counts
}

/// The question that leaves the least impurity, unless the rows agree or no question parts them.
fn best_question(tree: &Hierarchy, rows: &[Row]) -> Option<Question> {
    let mut agreeing = BTreeMap::<Question, Counts>::new();
    for (row, clue) in rows.iter().flat_map(|row| [(row, 0), (row, 1)]) {
        for node in std::iter::successors(Some(row.clues[clue]), |&node| tree.parent(node)) {
            *agreeing.entry(Question { clue, node }).or_default().entry(row.parent).or_default() += 1.0;
        }
    }
    let all = counts(rows);
    let squares = |counts: &Counts| counts.values().map(|count| count * count).sum::<f64>();
    let all_squares = squares(&all);
    let purity = |(question, yes): (Question, Counts)| {
        let size: f64 = yes.values().sum();
        let lost: f64 = yes.iter().map(|(parent, count)| count * (2.0 * all[parent] - count)).sum();
        let rest = rows.len() as f64 - size;
        (rest > 0.0 && all.len() > 1).then(|| (question, squares(&yes) / size + (all_squares - lost) / rest))
    };
    agreeing.into_iter().filter_map(purity).max_by(|a, b| a.1.total_cmp(&b.1)).map(|(question, _)| question)
}
