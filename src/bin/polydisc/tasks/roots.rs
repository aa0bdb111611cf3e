//! Every root of a polynomial, or every solution of a system.

use polydisc::{Domain, LocalField, Polydisc, Root, Roots, Solver};

use crate::answer::Answer;
use crate::error::Result;
use crate::fields::Fields;
use crate::json::{Value, json};
use crate::options::options;
use crate::settings::{Settings, in_field};
use crate::task::Task;
use crate::values::{named, polydisc_json};
use crate::watch::{interruptible, limited};

const DOMAINS: [(&str, Domain); 2] = [("Qp", Domain::Field), ("Zp", Domain::Integers)];
/// The undecided regions that are shown to people.
const SHOWN_REGIONS: usize = 10;

options! {
    pub struct FindRoots {
        /// Polynomials or equations, such as 'x^2 = 2'
        #[arg(required = true)]
        pub polynomials: Vec<String> = Fields::required,
        /// Where solutions may lie: Qp or Zp [default: Qp]
        #[arg(long, value_parser = read_domain)]
        pub domain: Option<Domain> = |fields, name| fields.choice(name, &DOMAINS),
    }
}

fn read_domain(text: &str) -> std::result::Result<Domain, &'static str> {
    let known = DOMAINS.iter().find(|domain| domain.0.eq_ignore_ascii_case(&text.replace('_', "")));
    known.map(|domain| domain.1).ok_or("the domain must be Qp or Zp")
}

impl Task for FindRoots {
    fn solve(&self, settings: &Settings, answer: &mut Answer) -> Result<()> {
        in_field!(settings, |field| self.solve_over(field, settings, answer))
    }
}

impl FindRoots {
    pub fn solver<K: LocalField>(&self, field: &K, settings: &Settings) -> Solver<K> {
        let solver = Solver::new(field).domain(self.domain.unwrap_or_default());
        limited!(solver.precision(settings.precision).seed(settings.seed), settings, evaluations, observe)
    }

    fn solve_over<K: LocalField>(&self, field: &K, settings: &Settings, answer: &mut Answer) -> Result<()> {
        let (polynomials, variables) = settings.polynomials(field, &self.polynomials)?;
        let Roots { roots, complete, infinite, undecided, evaluations, .. } =
            answer.timed(|| Ok(interruptible(|| self.solver(field, settings).roots(&polynomials))?))?;
        if answer.is_json {
            let root = |root: &Root<K>| {
                polydisc_json(&root.enclosure()).and(json! {"multiplicity": root.multiplicity})
            };
            answer.fields(json! {
                "variables": variables,
                "roots": Value::from_iter(roots.iter().map(root)),
                "complete": complete,
                "infinite": infinite,
                "undecided": Value::from_iter(undecided.iter().map(polydisc_json)),
                "evaluations": evaluations,
            });
            return Ok(());
        }
        answer.lines(roots.iter().map(|root| {
            match (named(&variables, &root.enclosure()), root.multiplicity) {
                (place, Some(m @ 2..)) => format!("{place}  (multiplicity {m})"),
                (place, _) => place,
            }
        }));
        answer.lines(undecided_lines(&variables, &undecided));
        let count = format!("{} root{}", roots.len(), if roots.len() == 1 { "" } else { "s" });
        answer.line(match (infinite, complete) {
            (true, _) if variables.len() <= 1 => "the polynomial is zero, so every number is a root".into(),
            (true, _) => "infinitely many roots (proved)".into(),
            (_, true) if roots.is_empty() => "no roots (proved)".into(),
            (_, true) => format!("{count}, and no others (proved)"),
            (_, false) => format!("{count} proved; there may be others"),
        });
        Ok(())
    }
}

/// The first few regions that are left open, for people.
pub fn undecided_lines<K: LocalField>(variables: &[String], regions: &[Polydisc<K>]) -> Vec<String> {
    let shown = regions.iter().take(SHOWN_REGIONS).map(|region| named(variables, region));
    let more =
        (regions.len() > SHOWN_REGIONS).then(|| format!("{} more regions", regions.len() - SHOWN_REGIONS));
    shown.chain(more).map(|line| format!("undecided: {line}")).collect()
}
