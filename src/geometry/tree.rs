//! The shape of the tree that some discs span.

use std::ops::Range;

use rayon::prelude::*;

use super::preorder::{BATCH, preorder};
use crate::error::{Error, Result};
use crate::field::{LocalField, Valuation};
use crate::space::{Disc, Polydisc};

/// The given discs and their joins. Nodes are in preorder, so a subtree is a range of nodes and of `order`.
pub struct Tree<'a, K: LocalField> {
    pub field: &'a K,
    pub discs: Vec<&'a Disc<K>>,
    /// The indices of `discs`, in preorder.
    pub order: Vec<usize>,
    pub nodes: Vec<Fork>,
}

pub struct Fork {
    pub digits: Valuation,
    /// The number of nodes in the subtree.
    size: usize,
    /// The places in `order` of the discs that this node contains.
    pub inside: Range<usize>,
}

/// The field and dimension that all the polydiscs share.
pub fn common_space<K: LocalField>(polydiscs: &[Polydisc<K>]) -> Result<(&K, usize)> {
    let first = polydiscs.first().ok_or_else(|| Error::Empty("give at least one polydisc".into()))?;
    polydiscs.iter().try_for_each(|other| other.check_in(first.field(), first.dimension()))?;
    Ok((first.field(), first.dimension()))
}

impl<'a, K: LocalField> Tree<'a, K> {
    /// There must be at least one disc.
    pub fn new(field: &'a K, discs: Vec<&'a Disc<K>>) -> Self {
        let order = preorder(field, &discs);
        let steps = (0..order.len()).into_par_iter().with_min_len(BATCH).map(|place| {
            let disc = discs[order[place]];
            let join = place.checked_sub(1).map(|before| disc.join_digits(field, discs[order[before]]));
            (disc.digits().clone(), join)
        });
        let steps: Vec<_> = steps.collect();

        // Going backwards closes each node after its subtree. An open node has its digits, the number of nodes
        // closed before its subtree, and the end of its discs.
        let mut nodes = Vec::<Fork>::with_capacity(2 * order.len());
        let mut open = Vec::<(Valuation, usize, usize)>::new();
        for (place, (digits, join)) in steps.into_iter().enumerate().rev() {
            if open.last().is_none_or(|top| top.0 < digits) {
                open.push((digits, nodes.len(), place + 1));
            }
            let mut last = None;
            while let Some((digits, before, end)) = open.pop_if(|top| Some(&top.0) > join.as_ref()) {
                nodes.push(Fork { digits, size: nodes.len() + 1 - before, inside: place..end });
                last = Some((before, end));
            }
            if let Some((join, (before, end))) = join.zip(last)
                && open.last().is_none_or(|top| top.0 < join)
            {
                open.push((join, before, end));
            }
        }
        nodes.reverse();
        Self { field, discs, order, nodes }
    }

    pub fn children(&self, node: usize) -> impl Iterator<Item = usize> {
        let end = node + self.nodes[node].size;
        let within = move |child: usize| (child < end).then_some(child);
        std::iter::successors(within(node + 1), move |&child| within(child + self.nodes[child].size))
    }

    /// The indices of the discs that equal this node.
    pub fn members(&self, node: usize) -> &[usize] {
        let inside = &self.nodes[node].inside;
        let end = self.children(node).next().map_or(inside.end, |child| self.nodes[child].inside.start);
        &self.order[inside.start..end]
    }

    /// The disc with these digits that contains the node.
    pub fn disc_above(&self, node: usize, digits: Valuation) -> Disc<K> {
        let first = self.discs[self.order[self.nodes[node].inside.start]];
        Disc::canonical(self.field, first.centre(), digits)
    }

    pub fn disc(&self, node: usize) -> Disc<K> {
        self.disc_above(node, self.nodes[node].digits.clone())
    }
}
