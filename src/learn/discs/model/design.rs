//! The trees of weights that a table gives, shared by all outputs and folds.

use std::borrow::Cow;

use super::quantiles::Quantiles;
use super::solver::{Branch, Prior};
use super::{Shape, Tree, Values};

/// A disc needs this many rows for a slope of its own.
const SLOPE_ROWS: u32 = 16;
/// Bounds on the slopes that vary by disc: on their number, and on that times the number of rows.
const MOST_SLOPES: usize = 32;
const MOST_SLOPE_CELLS: usize = 2_000_000;
/// The terms of real columns need twice the evidence when there are this many rows for each column.
const CAUTION: f64 = 10.0;
/// A constant in every term speeds the fit, but their doubts feed on each other unless each has this many rows.
const CONSTANT_ROWS: usize = 20;

pub struct Design<'a> {
    pub shapes: &'a [Shape],
    pub columns: &'a [Values],
    /// For each column; empty for a tree.
    pub quantiles: Vec<Quantiles>,
    /// For each column, the rows at or below each node; empty for a real column.
    pub counts: Vec<Vec<u32>>,
    pub terms: Vec<Term<'a>>,
    /// For each column, the place of its first term. Slopes by disc come last, so dropping them moves none of these.
    pub first_terms: Vec<Option<usize>>,
}

/// It adds to each row the weight of the row's node, times the row's factor.
pub struct Term<'a> {
    pub column: usize,
    pub role: Role,
    pub prior: Prior,
    /// Empty if all rows are at the root.
    pub nodes: Cow<'a, [u32]>,
    /// Empty if all are one.
    pub factors: Vec<f32>,
    /// Whether the data can tell each group's steps from noise.
    pub is_shared: Vec<bool>,
    /// Whether some row stops short of a leaf.
    pub stops_short: bool,
    /// How many times the evidence of noise its weights need, to be given any variance.
    pub caution: f64,
}

pub enum Role {
    /// The discs of a tree.
    Discs,
    /// The slope of a real column.
    Line,
    /// The nested discs of a real column's quantiles, with the node of each code.
    Curve(Vec<u32>),
    /// The slope of a real column in the large discs of the column `tree`, about the mean in each.
    Slopes { tree: usize, nodes: Vec<u32>, centres: Vec<f32> },
}

impl<'a> Design<'a> {
    pub fn new(shapes: &'a [Shape], columns: &'a [Values]) -> Self {
        let quantiles = crate::parallel::map(columns, |values| Quantiles::new(values.reals()));
        let count = |(shape, values): (&Shape, &Values)| {
            let Some(tree) = shape.tree() else { return Vec::new() };
            let mut own = vec![0; tree.parents.len()];
            values.nodes().iter().for_each(|&node| own[node as usize] += 1);
            tree.gather(own)
        };
        let counts = shapes.iter().zip(columns).map(count).collect();
        let mut design = Self {
            shapes,
            columns,
            quantiles,
            counts,
            terms: Vec::new(),
            first_terms: vec![None; shapes.len()],
        };
        let reals: Vec<usize> =
            (0..shapes.len()).filter(|&at| !design.quantiles[at].cuts.is_empty()).collect();
        let mut trees: Vec<usize> = (0..shapes.len()).filter(|&at| design.counts[at].len() > 1).collect();
        // What few weights can explain goes first.
        trees.sort_by_key(|&column| design.counts[column].len());
        let mut terms: Vec<Term> = reals.iter().map(|&column| design.line(column)).collect();
        terms.extend((0..shapes.len()).filter_map(|column| design.curve(column)));
        terms.extend(trees.iter().filter_map(|&column| design.discs(column)));
        let constants = terms.iter_mut().rev().filter(|term| term.factors.is_empty());
        constants.skip(1 + design.rows() / CONSTANT_ROWS).for_each(|term| term.is_shared[0] = false);
        let pairs = trees.iter().rev().flat_map(|&tree| reals.iter().map(move |&real| (tree, real)));
        let most = MOST_SLOPES.min(MOST_SLOPE_CELLS / design.rows().max(1));
        terms.extend(pairs.filter_map(|(tree, real)| design.slopes(tree, real)).take(most));
        // Of many columns, some fit the noise of few rows by chance.
        let columns = shapes.len() as f64;
        let caution = 1.0 + (CAUTION * columns / design.rows() as f64).min(columns.ln());
        terms
            .iter_mut()
            .filter(|term| !matches!(term.role, Role::Discs))
            .for_each(|term| term.caution = caution);
        for (place, term) in terms.iter().enumerate() {
            design.first_terms[term.column].get_or_insert(place);
        }
        design.terms = terms;
        design
    }

    pub fn rows(&self) -> usize {
        self.columns.first().map_or(0, Values::len)
    }

    pub fn table(&self) -> (&[Shape], &[Quantiles], &[Values]) {
        (self.shapes, &self.quantiles, self.columns)
    }

    fn discs(&self, column: usize) -> Option<Term<'a>> {
        let (tree, nodes) = (self.shapes[column].tree()?, self.columns[column].nodes());
        let mut term = Term::new(column, Role::Discs, Prior::new(tree), nodes.into(), Vec::new());
        if term.prior.pooling == 0.0 {
            term.is_shared[1..].fill(false);
            for (branch, &count) in term.prior.branches.iter().zip(&self.counts[column]) {
                term.is_shared[usize::from(branch.group)] |= count > 1;
            }
        }
        let mut is_inner = vec![false; tree.parents.len()];
        tree.parents[1..].iter().for_each(|&parent| is_inner[parent as usize] = true);
        term.stops_short = nodes.iter().any(|&node| is_inner[node as usize]);
        Some(term)
    }

    fn line(&self, column: usize) -> Term<'a> {
        let standard = |&x: &f64| self.quantiles[column].standard(x).unwrap_or(0.0);
        let prior = Prior { branches: vec![Branch::ROOT], pooling: 0.0 };
        Term::new(
            column,
            Role::Line,
            prior,
            Cow::default(),
            self.columns[column].reals().iter().map(standard).collect(),
        )
    }

    /// Discs nest outwards from the middle bin, so neighbouring bins are always one step apart: a balanced tree
    /// would put its largest step between the two bins at the median.
    fn curve(&self, column: usize) -> Option<Term<'a>> {
        let (quantiles, values) = (&self.quantiles[column], self.columns[column].reals());
        let bins = u32::from(quantiles.missing());
        if bins < 3 && !values.iter().any(|x| x.is_nan()) {
            return None;
        }
        let middle = bins / 2;
        let places: Vec<u32> =
            (0..=bins).map(|code| if code <= middle { middle - code } else { code }).collect();
        let step = |node| Branch {
            parent: if node == middle + 1 { 0 } else { node - 1 },
            length: 1.0 / bins as f32,
            group: 1,
        };
        let missing = Branch { group: 2, ..Branch::ROOT };
        let branches = [Branch::ROOT].into_iter().chain((1..bins).map(step)).chain([missing]).collect();
        let nodes = values.iter().map(|&x| places[usize::from(quantiles.code(x))]).collect();
        Some(Term::new(column, Role::Curve(places), Prior { branches, pooling: 0.0 }, nodes, Vec::new()))
    }

    fn slopes(&self, tree: usize, column: usize) -> Option<Term<'a>> {
        let (whole, counts) = (self.shapes[tree].tree()?, &self.counts[tree]);
        let kept: Vec<u32> =
            (0..counts.len() as u32).filter(|&node| counts[node as usize] >= SLOPE_ROWS).collect();
        if kept.len() < 3 {
            return None;
        }
        let places = whole.nearest(&kept);
        let parents: Vec<u32> =
            kept.iter().map(|&node| places[whole.parents[node as usize] as usize]).collect();
        let nodes: Vec<u32> = self.columns[tree].nodes().iter().map(|&node| places[node as usize]).collect();
        let cells =
            || self.columns[column].reals().iter().map(|&x| self.quantiles[column].standard(x)).zip(&nodes);
        let mut sums = vec![[0.0f64; 2]; kept.len()];
        for (x, node) in cells().filter_map(|(x, &node)| Some((x?, node as usize))) {
            sums[node] = [sums[node][0] + 1.0, sums[node][1] + f64::from(x)];
        }
        // A centre leans on its parent's by one row, as a disc may have no rows outside its large children.
        let mut centres = vec![0.0; kept.len()];
        for (node, [count, sum]) in sums.into_iter().enumerate() {
            centres[node] = ((sum + f64::from(centres[parents[node] as usize])) / (count + 1.0)) as f32;
        }
        let factors = cells().map(|(x, &node)| x.map_or(0.0, |x| x - centres[node as usize])).collect();
        let prior = Prior::new(&Tree { parents, lengths: None });
        Some(Term::new(column, Role::Slopes { tree, nodes: kept, centres }, prior, nodes.into(), factors))
    }
}

impl<'a> Term<'a> {
    fn new(column: usize, role: Role, prior: Prior, nodes: Cow<'a, [u32]>, factors: Vec<f32>) -> Self {
        Self {
            column,
            role,
            is_shared: vec![true; prior.groups()],
            prior,
            nodes,
            factors,
            stops_short: false,
            caution: 1.0,
        }
    }

    /// A row's node and factor.
    #[inline]
    pub fn cell(&self, row: usize) -> (usize, f64) {
        (
            self.nodes.get(row).map_or(0, |&node| node as usize),
            self.factors.get(row).map_or(1.0, |&x| x.into()),
        )
    }
}
