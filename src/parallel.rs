//! Work on several threads, through one copy of the thread pool's machinery.
//!
//! Each parallel iterator is compiled again for each closure. Jobs here are long, so a call through a pointer is free.

use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;

/// The result of `work` on each item, in order.
pub fn map<T: Sync, U: Send>(items: &[T], work: impl Fn(&T) -> U + Sync) -> Vec<U> {
    let results: Vec<_> = items.iter().map(|_| Mutex::new(None)).collect();
    for_each(items.len(), &|place| {
        *results[place].lock().expect("one job has it") = Some(work(&items[place]))
    });
    results
        .into_iter()
        .filter_map(|result| result.into_inner().unwrap_or_else(PoisonError::into_inner))
        .collect()
}

/// As [`map`], for work that uses its item up.
pub fn map_owned<T: Send, U: Send>(items: Vec<T>, work: impl Fn(T) -> U + Sync) -> Vec<U> {
    let items: Vec<_> = items.into_iter().map(|item| Mutex::new(Some(item))).collect();
    map(&items, |item| work(item.lock().ok().and_then(|mut item| item.take()).expect("one job has it")))
}

#[inline(never)]
fn for_each(count: usize, job: &(dyn Fn(usize) + Sync)) {
    (0..count).into_par_iter().with_max_len(1).for_each(job);
}
