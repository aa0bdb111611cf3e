//! Columns as bytes, coded so that each disc is a range of codes.

use std::cmp::Reverse;

use super::additive::has_nodes;
use super::design::Design;
use super::quantiles::Quantiles;
use super::{Shape, Values};

/// The largest discs of a tree can enter products, if they have enough rows.
const MOST_DISCS: usize = 128;
const LEAST_ROWS: u32 = 10;
pub const GRADES: u8 = 32;

#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "snake_case"))]
pub enum Feature {
    /// The bin of a real column.
    Bins { column: usize },
    /// The place of the nearest of these nodes, which are in preorder.
    Discs { column: usize, nodes: Vec<u32> },
    /// The value of a tree column, or with no column the additive sum, in steps of `width` from `low`.
    /// A range of grades is a union of discs of like effect, each of which may be too small to stand alone.
    Grades { column: Option<usize>, low: f32, width: f32 },
}

/// The codes of some rows, row by row.
#[derive(Clone, Default)]
pub struct Codes {
    pub width: usize,
    pub bytes: Vec<u8>,
}

impl Codes {
    pub fn new(rows: usize, width: usize) -> Self {
        Self { width, bytes: vec![0; rows * width] }
    }

    #[inline]
    pub fn row(&self, row: usize) -> &[u8] {
        &self.bytes[row * self.width..][..self.width]
    }

    pub fn set(&mut self, feature: usize, codes: impl IntoIterator<Item = u8>) {
        self.bytes.chunks_exact_mut(self.width).zip(codes).for_each(|(row, code)| row[feature] = code);
    }
}

impl Feature {
    /// The bins or the large discs of a column, unless it has only one.
    pub fn of_column(design: &Design, column: usize) -> Option<Self> {
        let Some(tree) = design.shapes[column].tree() else {
            return design.first_terms[column].map(|_| Self::Bins { column });
        };
        let counts = &design.counts[column];
        let mut large: Vec<u32> =
            (1..counts.len() as u32).filter(|&node| counts[node as usize] >= LEAST_ROWS).collect();
        large.sort_unstable_by_key(|&node| (Reverse(counts[node as usize]), node));
        large.truncate(MOST_DISCS);
        let (mut nodes, mut stack) = (Vec::new(), vec![0]);
        while let Some(node) = stack.pop() {
            nodes.push(node);
            stack.extend(large.iter().filter(|&&child| tree.parents[child as usize] == node));
        }
        large.iter().any(|&node| counts[node as usize] < counts[0]).then_some(Self::Discs { column, nodes })
    }

    pub fn column(&self) -> Option<usize> {
        match *self {
            Self::Bins { column } | Self::Discs { column, .. } => Some(column),
            Self::Grades { column, .. } => column,
        }
    }

    /// The ranges of codes, with both ends, that a split may single out.
    pub fn ranges(&self, design: &Design) -> Vec<[u8; 2]> {
        match self {
            Self::Bins { column } => {
                let last = design.quantiles[*column].missing() - 1;
                let mut ranges: Vec<_> = (0..last).map(|code| [0, code]).collect();
                if design.columns[*column].reals().iter().any(|x| x.is_nan()) {
                    ranges.extend((0..=last).map(|code| [code, last]));
                }
                ranges
            }
            Self::Discs { column, nodes } => {
                let Some(tree) = design.shapes[*column].tree() else { return Vec::new() };
                let mut ranges: Vec<_> = (0..nodes.len() as u8).map(|code| [code; 2]).collect();
                for place in (1..nodes.len()).rev() {
                    let parent = nodes
                        .iter()
                        .position(|&node| node == tree.parents[nodes[place] as usize])
                        .unwrap_or(0);
                    ranges[parent][1] = ranges[parent][1].max(ranges[place][1]);
                }
                ranges.split_off(1)
            }
            Self::Grades { .. } => (0..GRADES - 1).map(|code| [0, code]).collect(),
        }
    }

    /// The codes of `rows`. For grades, `value` gives what is graded, from the column and the row.
    pub fn codes(
        &self,
        (shapes, quantiles, columns): (&[Shape], &[Quantiles], &[Values]),
        rows: impl Iterator<Item = usize>,
        mut value: impl FnMut(Option<usize>, usize) -> f32,
    ) -> Vec<u8> {
        match *self {
            Self::Bins { column } => {
                rows.map(|row| quantiles[column].code(columns[column].reals()[row])).collect()
            }
            Self::Discs { column, ref nodes } => {
                let places = shapes[column].tree().map(|tree| tree.nearest(nodes)).unwrap_or_default();
                rows.map(|row| places[columns[column].nodes()[row] as usize] as u8).collect()
            }
            Self::Grades { column, low, width } => {
                rows.map(|row| (((value(column, row) - low) / width) as u8).min(GRADES - 1)).collect()
            }
        }
    }

    pub fn is_valid(&self, shapes: &[Shape]) -> bool {
        match self {
            Self::Bins { column } => shapes.get(*column) == Some(&Shape::Real),
            Self::Discs { column, nodes } => nodes.len() <= 256 && has_nodes(shapes, *column, nodes),
            Self::Grades { column, .. } => column.is_none_or(|column| has_nodes(shapes, column, &[0])),
        }
    }
}
