//! Ctrl-C and the progress bar, for as long as a search runs.

use std::io::{self, IsTerminal};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{LazyLock, Mutex};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use polydisc::{
    Approximator, Cancellation, Candidate, Everywhere, Hyperelliptic, Lattice, LawSearch, LocalField, Node,
    Norms, Optimiser, Progress, Regression, Search, Solver,
};

use crate::task::Settings;

const QUIET_START: Duration = Duration::from_millis(500);
const REDRAW: Duration = Duration::from_millis(100);

static SEARCHING: AtomicBool = AtomicBool::new(false);
static ON_TERMINAL: LazyLock<bool> = LazyLock::new(|| io::stderr().is_terminal());
static CANCELLATION: LazyLock<Cancellation> = LazyLock::new(Cancellation::new);

/// Makes Ctrl-C end a search with its best so far. At any other time, or a second time, it exits.
pub fn catch_interrupts() {
    // This fails if the signal is ignored, as in a shell's background job, and so leaves it ignored.
    let _ = ctrlc::try_set_handler(|| {
        if interrupted() || !SEARCHING.load(Ordering::Relaxed) {
            end_by_interrupt();
        }
        CANCELLATION.cancel();
    });
}

/// Ends the process as an uncaught Ctrl-C would. A shell goes on with its loop after a mere exit status.
pub fn end_by_interrupt() -> ! {
    #[cfg(unix)]
    let _ = signal_hook::low_level::emulate_default_handler(signal_hook::consts::SIGINT);
    std::process::exit(130)
}

pub fn interrupted() -> bool {
    CANCELLATION.is_cancelled()
}

/// A builder with the limits of `settings`: Ctrl-C, the time that is left, and evaluations by the setter named.
macro_rules! limited {
    ($builder:expr, $settings:expr $(, $count:ident)?) => {{
        let mut builder = $builder.cancellation(&CANCELLATION);
        if let Some(left) = $settings.time_left() {
            builder = builder.time_limit(left);
        }
        $(if let Some(budget) = $settings.evaluations {
            builder = builder.$count(budget);
        })?
        builder
    }};
}

/// Runs a search with the seed and budgets of `settings`.
pub fn run<'a, N: Node + 'a, M: Optimiser<N>, T>(
    search: Search<'a, N, M>,
    settings: &Settings,
    run: impl FnOnce(Search<'a, N, M>) -> T,
) -> T {
    let mut search = limited!(search.seed(settings.seed), settings, evaluations);
    if let Some(left) = settings.time_left() {
        // Its clock started when it was made.
        let limit = left.saturating_add(search.progress().elapsed());
        search = search.time_limit(limit);
    }
    if let Some(mut bar) = Bar::new(settings) {
        search = search.observe(move |progress: &Progress<'_, N>| {
            bar.draw(progress.elapsed(), progress.evaluations(), || {
                format!(", best {}", progress.estimate())
            });
        });
    }
    interruptible(|| run(search))
}

/// Does some work with a solver that has the precision, seed and budgets of `settings`.
pub fn solve<K: LocalField, T>(field: &K, settings: &Settings, work: impl FnOnce(Solver<K>) -> T) -> T {
    let solver = Solver::new(field).precision(settings.precision).seed(settings.seed);
    let mut solver = limited!(solver, settings, evaluations);
    if let Some(observer) = counter(settings) {
        solver = solver.observe(observer);
    }
    interruptible(|| work(solver))
}

/// Does some work with a regression that has the precision, seed and budgets of `settings`.
pub fn fit<T>(regression: Regression, settings: &Settings, work: impl FnOnce(Regression) -> T) -> T {
    let regression = regression.precision(settings.precision).seed(settings.seed);
    let mut regression = limited!(regression, settings, evaluations);
    if let Some(observer) = counter(settings) {
        regression = regression.observe(observer);
    }
    interruptible(|| work(regression))
}

/// An observer that draws the count of evaluations, if there is a terminal.
fn counter(settings: &Settings) -> Option<impl Fn(u64, Duration) + use<>> {
    let bar = Mutex::new(Bar::new(settings)?);
    Some(move |count, elapsed| {
        if let Ok(mut bar) = bar.try_lock() {
            bar.draw(elapsed, count, String::new);
        }
    })
}

/// Norms with the time limit of `settings`.
pub fn norms<K: LocalField>(norms: Norms<K>, settings: &Settings) -> Norms<K> {
    limited!(norms, settings)
}

/// Checks a curve at every place, with the budgets of `settings`.
pub fn everywhere(curve: Hyperelliptic, settings: &Settings) -> polydisc::Result<Everywhere> {
    interruptible(|| limited!(curve, settings, evaluations).everywhere())
}

/// Does some work with an approximator that has the seed and time limit of `settings`.
pub fn approximate<T>(
    approximator: Approximator,
    settings: &Settings,
    work: impl FnOnce(Approximator) -> T,
) -> T {
    interruptible(|| work(limited!(approximator.seed(settings.seed), settings)))
}

/// Does some work with a search for laws that has the seed and time limit of `settings`.
pub fn laws<T>(search: LawSearch, settings: &Settings, work: impl FnOnce(LawSearch) -> T) -> T {
    let spinner =
        ProgressBar::new_spinner().with_message("looking for laws").with_finish(ProgressFinish::AndClear);
    spinner.enable_steady_tick(REDRAW);
    interruptible(|| work(limited!(search.seed(settings.seed), settings)))
}

/// Runs a lattice with the seed and budgets of `settings`.
pub fn discover(lattice: Lattice, settings: &Settings) -> polydisc::Result<(Lattice, Vec<Candidate>)> {
    let mut lattice = limited!(lattice.seed(settings.seed), settings, samples);
    let (mut bar, start) = (Bar::new(settings), Instant::now());
    let candidates = interruptible(|| {
        lattice.run_with(|samples, best| {
            if let Some(bar) = &mut bar {
                bar.draw(start.elapsed(), samples, || format!(", best loss {:.3e}", best.loss));
            }
        })
    })?;
    Ok((lattice, candidates))
}

fn interruptible<T>(work: impl FnOnce() -> T) -> T {
    SEARCHING.store(true, Ordering::Relaxed);
    let result = work();
    SEARCHING.store(false, Ordering::Relaxed);
    result
}

/// Shows how much of the budget is spent. It is cleared when it is dropped.
struct Bar {
    evaluations: Option<u64>,
    time_limit: Option<f64>,
    drawn: Option<ProgressBar>,
    due: Duration,
}

impl Bar {
    /// `None` unless there is a terminal to draw on.
    fn new(&Settings { evaluations, time_limit, .. }: &Settings) -> Option<Self> {
        ON_TERMINAL.then_some(Self { evaluations, time_limit, drawn: None, due: QUIET_START })
    }

    fn draw(&mut self, elapsed: Duration, count: u64, detail: impl FnOnce() -> String) {
        if elapsed < self.due {
            return;
        }
        self.due = elapsed + REDRAW;
        let template = match (self.evaluations, self.time_limit) {
            (None, None) => "{spinner} {wide_msg}",
            _ => "{bar:24} {percent:>3}% {wide_msg}",
        };
        let style = || ProgressStyle::with_template(template).expect("the template is valid");
        let bar = self.drawn.get_or_insert_with(|| ProgressBar::new(1000).with_style(style()));
        let of_count = self.evaluations.map_or(0.0, |budget| count as f64 / budget as f64);
        let of_time = self.time_limit.map_or(0.0, |seconds| elapsed.as_secs_f64() / seconds);
        bar.set_position((1000.0 * of_count.max(of_time)) as u64);
        bar.set_message(format!("{count} evaluations{}", detail()));
    }
}
