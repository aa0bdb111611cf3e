//! A priority queue of nodes.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// The least is the most promising: by optimistic value, then by value, then the deepest.
pub type Priority = (i64, i64, Reverse<u32>);

type Entry = (Priority, u32);

#[derive(Clone, Debug)]
pub struct Queue<N> {
    /// Nodes are large, so only the numbers of their slots are moved about.
    slots: Vec<Option<N>>,
    free: Vec<u32>,
    /// In falling order. Children usually come before all older nodes, and then they never enter the heap.
    stack: Vec<Entry>,
    heap: BinaryHeap<Reverse<Entry>>,
}

impl<N> Default for Queue<N> {
    fn default() -> Self {
        Self { slots: Vec::new(), free: Vec::new(), stack: Vec::new(), heap: BinaryHeap::new() }
    }
}

impl<N> Queue<N> {
    /// How far down the stack a new entry may go.
    const REACH: usize = 8;

    pub fn len(&self) -> usize {
        self.stack.len() + self.heap.len()
    }

    /// Twice what is in use, since slots that have been freed stay allocated.
    pub fn bytes(&self) -> usize {
        2 * self.len() * (size_of::<Entry>() + size_of::<Option<N>>())
    }

    #[inline]
    pub fn push(&mut self, priority: Priority, node: N) {
        let slot = self.free.pop().unwrap_or_else(|| {
            self.slots.push(None);
            self.slots.len() as u32 - 1
        });
        self.slots[slot as usize] = Some(node);
        let ahead = self.stack.iter().rev().take(Self::REACH).take_while(|entry| entry.0 < priority).count();
        match ahead {
            0 => self.stack.push((priority, slot)),
            Self::REACH => self.heap.push(Reverse((priority, slot))),
            _ => self.stack.insert(self.stack.len() - ahead, (priority, slot)),
        }
    }

    #[inline]
    pub fn pop(&mut self) -> Option<N> {
        let heap_first =
            self.heap.peek().is_some_and(|top| self.stack.last().is_none_or(|last| top.0.0 < last.0));
        let (_, slot) = if heap_first { self.heap.pop()?.0 } else { self.stack.pop()? };
        self.free.push(slot);
        self.slots[slot as usize].take()
    }

    pub fn iter(&self) -> impl Iterator<Item = &N> + Clone {
        self.slots.iter().flatten()
    }

    /// Removes the less promising half, after showing it to `inspect`.
    pub fn halve(&mut self, inspect: impl FnOnce(&[&N])) {
        let mut entries = std::mem::take(&mut self.heap).into_vec();
        entries.extend(self.stack.drain(..).map(Reverse));
        let half = entries.len() / 2;
        entries.select_nth_unstable(half);
        inspect(
            &entries[..half]
                .iter()
                .filter_map(|entry| self.slots[entry.0.1 as usize].as_ref())
                .collect::<Vec<_>>(),
        );
        for Reverse((_, slot)) in entries.drain(..half) {
            self.slots[slot as usize] = None;
            self.free.push(slot);
        }
        self.heap = entries.into();
    }
}
