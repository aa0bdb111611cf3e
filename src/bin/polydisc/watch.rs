//! Ctrl-C and the progress bar, for as long as a search runs.

use std::io::{self, IsTerminal};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use polydisc::{Cancellation, Node, Optimiser, Outcome, Progress, Search};

use crate::task::Settings;

/// The exit status after Ctrl-C, by the shells' convention.
pub const INTERRUPTED: u8 = 130;
const QUIET_START: Duration = Duration::from_millis(500);
const REDRAW: Duration = Duration::from_millis(100);

static SEARCHING: AtomicBool = AtomicBool::new(false);
static CANCELLATION: LazyLock<Cancellation> = LazyLock::new(Cancellation::new);

/// Makes Ctrl-C end a search with its best so far. At any other time, or a second time, it exits.
pub fn catch_interrupts() {
    // Without a handler Ctrl-C still ends the program, so a failure here is no reason to stop.
    let _ = ctrlc::set_handler(|| {
        if interrupted() || !SEARCHING.load(Ordering::Relaxed) {
            std::process::exit(INTERRUPTED.into());
        }
        CANCELLATION.cancel();
    });
}

pub fn interrupted() -> bool {
    CANCELLATION.is_cancelled()
}

/// Runs a search with the seed and budgets of `settings`.
pub fn run<'a, N: Node + 'a, M: Optimiser<N>>(
    search: Search<'a, N, M>,
    settings: &Settings,
) -> Outcome<N::Polydisc, N::Error> {
    let mut search = search.seed(settings.seed).cancellation(&CANCELLATION);
    let (evaluations, time_limit) = (settings.evaluations, settings.time_limit);
    if let Some(budget) = evaluations {
        search = search.evaluations(budget);
    }
    if let Some(seconds) = time_limit {
        search = search.time_limit(Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX));
    }
    if io::stderr().is_terminal() {
        search = search.observe(progress_bar(evaluations, time_limit));
    }
    SEARCHING.store(true, Ordering::Relaxed);
    let outcome = search.run();
    SEARCHING.store(false, Ordering::Relaxed);
    outcome
}

/// An observer that draws how much of the budget is spent. The bar is cleared when it is dropped.
fn progress_bar<N: Node>(evaluations: Option<u64>, time_limit: Option<f64>) -> impl FnMut(&Progress<'_, N>) {
    let template = match (evaluations, time_limit) {
        (None, None) => "{spinner} {wide_msg}",
        _ => "{bar:24} {percent:>3}% {wide_msg}",
    };
    let (mut bar, mut due) = (None, QUIET_START);
    move |progress| {
        let (elapsed, count) = (progress.elapsed(), progress.evaluations());
        if elapsed < due {
            return;
        }
        due = elapsed + REDRAW;
        let style = || ProgressStyle::with_template(template).expect("the template is valid");
        let bar = bar.get_or_insert_with(|| ProgressBar::new(1000).with_style(style()));
        let of_count = evaluations.map_or(0.0, |budget| count as f64 / budget as f64);
        let of_time = time_limit.map_or(0.0, |seconds| elapsed.as_secs_f64() / seconds);
        bar.set_position((1000.0 * of_count.max(of_time)) as u64);
        bar.set_message(format!("{count} evaluations, best {}", progress.estimate()));
    }
}
