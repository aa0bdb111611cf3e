//! What the command's tasks ask of their surroundings. Here `calls` looks for Ctrl-C and shows progress.

#[path = "../../../src/bin/polydisc/watch/limits.rs"]
mod limits;

use std::cell::RefCell;
use std::time::Duration;

use polydisc::Cancellation;

pub(crate) use self::limits::{limited, search};
use crate::settings::Settings;

thread_local! {
    static CURRENT: RefCell<Option<Cancellation>> = const { RefCell::new(None) };
}

/// Puts back the cancellation of an outer call, since a thread of a pool may take on one job within another.
struct Outer(Option<Cancellation>);

impl Drop for Outer {
    fn drop(&mut self) {
        CURRENT.set(self.0.take());
    }
}

/// Does work whose builders stop at this cancellation.
pub fn under<T>(cancellation: &Cancellation, work: impl FnOnce() -> T) -> T {
    let _outer = Outer(CURRENT.replace(Some(cancellation.clone())));
    work()
}

pub fn cancellation() -> Cancellation {
    CURRENT.with_borrow(Clone::clone).unwrap_or_default()
}

/// There is no bar to draw.
pub fn counter(_: &Settings) -> Option<fn(u64, Duration)> {
    None
}

/// The whole call is interruptible already.
pub fn interruptible<T>(work: impl FnOnce() -> T) -> T {
    work()
}
