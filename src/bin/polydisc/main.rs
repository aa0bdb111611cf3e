//! The `polydisc` command: arguments and JSON in, text and JSON out. The library does the mathematics.

// Each module uses only those above it.
mod error;

mod json;

mod fields;
mod files;
mod output;

mod options;
mod values;

mod answer;
mod optimisers;
mod settings;

mod names;
mod task;
mod watch;

mod models;

mod tasks;

mod batch;

use std::ffi::OsString;
use std::io;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// Exact optimisation and learning over the p-adics
#[derive(Parser)]
#[command(version)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    #[command(flatten)]
    Task(Box<tasks::Command>),
    /// Answer problems given as one JSON object a line
    Run {
        /// The file of problems [default: standard input]
        file: Option<PathBuf>,
    },
}

fn main() -> ExitCode {
    let arguments = Arguments::parse_from(std::env::args_os().map(shield_minus));
    watch::catch_interrupts();
    let status = match arguments.command {
        Command::Task(task) => task.run().map(|()| ExitCode::SUCCESS),
        Command::Run { file } => batch::run(file.as_deref()),
    };
    let status = status.unwrap_or_else(|error| {
        // A reader that has gone, such as `head`, wants no message.
        if error.downcast_ref::<io::Error>().is_none_or(|error| error.kind() != io::ErrorKind::BrokenPipe) {
            output::report(&format!("error: {error}"));
        }
        ExitCode::FAILURE
    });
    if watch::interrupted() {
        watch::end_by_interrupt();
    }
    status
}

/// Keeps text such as `-x^2 + 1` from being taken for options, by spelling its sign as a Unicode minus.
/// clap's `allow_hyphen_values` would also swallow the options that follow a list of polynomials.
fn shield_minus(argument: OsString) -> OsString {
    let is_option = |rest: &str| match rest.strip_prefix('p') {
        Some(prime) => prime.trim_start_matches('=').bytes().all(|c| c.is_ascii_digit()),
        None => rest.starts_with('-') || ["", "h", "V"].contains(&rest),
    };
    match argument.to_str().and_then(|text| text.strip_prefix('-')) {
        Some(rest) if !is_option(rest) => format!("−{rest}").into(),
        _ => argument,
    }
}
