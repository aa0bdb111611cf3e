//! Calls into the library: their errors, and the way that long ones leave the interpreter free.
//!
//! Python sees Ctrl-C only on its main thread. Inside the library that thread would miss it during one long
//! operation, or while it waits for the pool of threads. So long work gets a thread of its own, and the caller watches.

use std::cell::Cell;
use std::fmt::Display;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, LazyLock, Mutex};
use std::time::{Duration, Instant};
use std::{mem, process, thread};

use polydisc::Cancellation;
use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

/// How often a long call looks for Ctrl-C.
const POLL: Duration = Duration::from_millis(50);
/// Beside work that takes longer, the cost of a thread is small.
const TRIAL: Duration = Duration::from_millis(1);
/// Any operation on numbers of so many bits ends within the blink of an eye.
const SHORT_BITS: f64 = 8192.0;
/// As much as a main thread has.
const STACK: usize = 8 << 20;

static IMPORTING_PROCESS: LazyLock<u32> = LazyLock::new(process::id);

pub fn value_error(error: impl Display) -> PyErr {
    PyValueError::new_err(error.to_string())
}

/// Does work without the GIL. A signal's exception, such as that of Ctrl-C, cancels it and is raised at once.
/// A step that cannot be cancelled then ends unseen, which is why the work owns what it uses.
pub fn interruptible<T: Send + 'static>(
    py: Python<'_>,
    work: impl FnOnce(&Cancellation) -> T + Send + 'static,
) -> PyResult<T> {
    let (cancellation, (sender, mut receiver)) = (Cancellation::new(), mpsc::channel());
    let flag = cancellation.clone();
    spawn(Box::new(move || drop(sender.send(work(&flag)))))?;
    let mut progress = Progress::start();
    loop {
        let waiting = &mut receiver;
        match py.detach(move || waiting.recv_timeout(POLL)) {
            Ok(result) => return Ok(result),
            Err(RecvTimeoutError::Timeout) => progress.tick(py).inspect_err(|_| cancellation.cancel())?,
            Err(RecvTimeoutError::Disconnected) => {
                return Err(PyRuntimeError::new_err("polydisc has met a fault of its own; please report it"));
            }
        }
    }
}

/// As [`interruptible`], for work that often takes less time than starting a thread. It gets a short trial on this
/// one, and starts again if that is not enough.
pub fn interruptible_if_slow<T: Send + 'static>(
    py: Python<'_>,
    work: impl Fn(&Cancellation) -> T + Send + Sync + 'static,
) -> PyResult<T> {
    thread_local! {
        /// Calls in a loop are alike, so a slow one saves the next its trial.
        static WAS_SLOW: Cell<bool> = const { Cell::new(false) };
    }
    if !WAS_SLOW.get() && !is_forked() {
        let (started, is_cut) = (Instant::now(), Arc::new(AtomicBool::new(false)));
        let cut = is_cut.clone();
        let trial = Cancellation::when(move || {
            let is_over = started.elapsed() > TRIAL;
            cut.fetch_or(is_over, Ordering::Relaxed) || is_over
        });
        let result = py.detach(|| work(&trial));
        if !is_cut.load(Ordering::Relaxed) {
            return Ok(result);
        }
    }
    let (result, time) = interruptible(py, move |cancellation| {
        let started = Instant::now();
        (work(cancellation), started.elapsed())
    })?;
    WAS_SLOW.set(time > TRIAL);
    Ok(result)
}

/// As [`interruptible`], for arithmetic whose time follows from the size of its numbers.
pub fn interruptible_if_large<T: Send + 'static>(
    py: Python<'_>,
    bits: f64,
    work: impl FnOnce() -> T + Send + 'static,
) -> PyResult<T> {
    if bits <= SHORT_BITS { Ok(work()) } else { interruptible(py, |_| work()) }
}

/// Whether this process is a fork of the one that first asked, as under `multiprocessing` or Sage's `@parallel`.
pub fn is_forked() -> bool {
    *IMPORTING_PROCESS != process::id()
}

fn spawn(job: Box<dyn FnOnce() + Send>) -> PyResult<()> {
    let pool = is_forked().then(pool_of_fork).transpose()?;
    thread::Builder::new().stack_size(STACK).spawn(move || match pool {
        Some(pool) => pool.install(job),
        None => job(),
    })?;
    Ok(())
}

/// A fork has none of the threads of its parent's pool, and would wait for them for ever.
fn pool_of_fork() -> PyResult<Arc<ThreadPool>> {
    // It is locked only under the GIL, and so never during a fork.
    static LATEST: Mutex<Option<(u32, Arc<ThreadPool>)>> = Mutex::new(None);
    let mut latest = LATEST.lock().map_err(value_error)?;
    if let Some((_, pool)) = latest.as_ref().filter(|(owner, _)| *owner == process::id()) {
        return Ok(pool.clone());
    }
    let pool = Arc::new(ThreadPoolBuilder::new().stack_size(STACK).build().map_err(value_error)?);
    mem::forget(latest.replace((process::id(), pool.clone())));
    Ok(pool)
}

/// The seconds of a call, which are shown from the first on and cleared at its end.
pub struct Progress {
    started: Instant,
    shown: u64,
}

impl Progress {
    pub fn start() -> Self {
        Self { started: Instant::now(), shown: 0 }
    }

    /// Brings the display up to date, and raises the exception of any signal.
    pub fn tick(&mut self, py: Python<'_>) -> PyResult<()> {
        py.check_signals()?;
        let seconds = self.started.elapsed().as_secs();
        if mem::replace(&mut self.shown, seconds) == seconds { Ok(()) } else { show(py, Some(seconds)) }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if self.shown > 0 {
            Python::attach(|py| show(py, None).unwrap_or_else(|error| error.write_unraisable(py, None)));
        }
    }
}

fn show(py: Python<'_>, seconds: Option<u64>) -> PyResult<()> {
    py.import("polydisc._progress")?.call_method1("show", (seconds,)).map(drop)
}
