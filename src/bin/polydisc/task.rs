//! What all tasks share. A task is solved by the same code whether it came as arguments or as JSON.

use clap::Args;

use crate::answer::Answer;
use crate::error::Result;
use crate::fields::Fields;
use crate::files::Files;
use crate::json::Value;
use crate::options::FromJson;
use crate::output::print;
use crate::settings::Settings;

/// The part of a problem that is particular to one task.
pub trait Task {
    /// Every file that solving reads or writes.
    fn files(&self) -> Files<'_> {
        Files::default()
    }

    /// Reads the problem's text, and then calls the library inside [`Answer::timed`].
    fn solve(&self, settings: &Settings, answer: &mut Answer) -> Result<()>;
}

/// A task as a subcommand.
#[derive(Args)]
pub struct Invocation<T: Args> {
    #[command(flatten)]
    task: T,
    #[command(flatten)]
    settings: Settings,
    /// Print the answer as JSON, as `polydisc run` does
    #[arg(long)]
    json: bool,
}

impl<T: Args + Task> Invocation<T> {
    pub fn run(&self) -> Result<()> {
        let answer = solve(&self.task, &self.settings, self.json)?;
        if self.json { print(&answer.into_json()) } else { print(&answer.into_text()) }
    }
}

/// A task as a line of `polydisc run`.
pub fn answer<T: FromJson + Task>(mut fields: Fields) -> Result<Value> {
    let (settings, task) = (Settings::from_json(&mut fields, "")?, T::from_json(&mut fields, "")?);
    fields.finish()?;
    solve(&task, &settings, true).map(Answer::into_json)
}

fn solve(task: &dyn Task, settings: &Settings, is_json: bool) -> Result<Answer> {
    settings.check()?;
    task.files().claim()?;
    let mut answer = Answer::new(is_json);
    task.solve(settings, &mut answer).map(|()| answer)
}
