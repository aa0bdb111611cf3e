//! What one call of a solver may spend.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use crate::optimise::Cancellation;

/// The settings from which each call's [`Budget`] is made.
#[derive(Clone, Default)]
pub struct Limits {
    pub evaluations: Option<u64>,
    pub time: Option<Duration>,
    pub cancellation: Option<Cancellation>,
    pub observer: Option<Arc<dyn Fn(u64, Duration) + Send + Sync>>,
}

pub struct Budget {
    limits: Limits,
    started: Instant,
    spent: AtomicU64,
}

impl Budget {
    pub fn new(limits: Limits) -> Self {
        Self { limits, started: Instant::now(), spent: AtomicU64::new(0) }
    }

    /// Counts `n` evaluations. False, with none counted, if they do not fit or the work must stop.
    pub fn spend(&self, n: u64) -> bool {
        let most = self.limits.evaluations.unwrap_or(u64::MAX);
        let add = |spent: u64| spent.checked_add(n).filter(|&total| total <= most);
        self.has_time() && self.spent.fetch_update(Ordering::Relaxed, Ordering::Relaxed, add).is_ok()
    }

    /// False after the time limit or a cancellation.
    pub fn has_time(&self) -> bool {
        let Limits { time, cancellation, observer, .. } = &self.limits;
        if let Some(observer) = observer {
            observer(self.spent(), self.started.elapsed());
        }
        !cancellation.as_ref().is_some_and(Cancellation::is_cancelled)
            && time.is_none_or(|limit| self.started.elapsed() < limit)
    }

    /// The evaluations so far.
    pub fn spent(&self) -> u64 {
        self.spent.load(Ordering::Relaxed)
    }
}
