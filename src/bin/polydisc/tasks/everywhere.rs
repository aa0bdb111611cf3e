//! Whether a curve y² = f(x) has a point at every place of Q.

use polydisc::{Everywhere, Hyperelliptic};

use crate::json::Value;
use crate::task::{Answer, Settings, Timed, timed};
use crate::{Result, watch};

pub fn solve(polynomials: &[String], settings: &Settings) -> Result<Timed<Box<dyn Answer>>> {
    let polynomials = settings.parser()?.polynomials(polynomials)?;
    let [equation] = &polynomials[..] else {
        return Err("`everywhere` takes one equation, y^2 = f(x)".into());
    };
    let (answer, seconds) = timed(|| Ok(watch::everywhere(Hyperelliptic::new(equation)?, settings)?))?;
    Ok((Box::new(answer), seconds))
}

fn names(items: &[impl ToString]) -> Vec<String> {
    items.iter().map(ToString::to_string).collect()
}

impl Answer for Everywhere {
    fn json(&self) -> Vec<(&'static str, Value)> {
        vec![
            ("soluble", self.soluble().into()),
            ("failing", names(&self.failing).into()),
            ("undecided", names(&self.undecided).into()),
            ("unfactored", names(&self.unfactored).into()),
        ]
    }

    fn text(&self) -> String {
        let verdict = match self.soluble() {
            Some(true) => "soluble over R and every Q_p".into(),
            Some(false) => format!("insoluble over {}", names(&self.failing).join(", ")),
            None => "soluble at every place that was decided".into(),
        };
        let open = self.unfactored.iter().map(|n| format!("\nundecided: the prime factors of {n}"));
        let places = match &self.undecided[..] {
            [] => String::new(),
            [only] => format!("\nundecided: {only}"),
            [first, ..] => format!("\nundecided: {} places, from {first}", self.undecided.len()),
        };
        verdict + &places + &open.collect::<String>()
    }
}
