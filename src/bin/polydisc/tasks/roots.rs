//! Every root of a polynomial, or every solution of a system.

use polydisc::{Domain, LocalField, Polydisc, Polynomial, Root, Roots, Solver};

use crate::answer::Answer;
use crate::error::Result;
use crate::fields::Fields;
use crate::json::{Value, json};
use crate::options::options;
use crate::settings::{Settings, in_field};
use crate::task::Task;
use crate::values::{Region, named, note_on_constants, polydisc_json};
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
        /// The polydisc in which solutions must lie, such as '1 + O(2^3)'
        #[arg(long, value_name = "POLYDISC", allow_hyphen_values = true)]
        pub start: Option<Region>,
        /// A constraint on the solutions, such as 'x != 0' or '|x| = 1'; repeat for more
        #[arg(long, value_name = "CONSTRAINT", allow_hyphen_values = true)]
        pub subject_to: Vec<String>,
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
    /// The solver, the polynomials, and the names of the coordinates.
    pub fn problem<K: LocalField>(
        &self,
        field: &K,
        settings: &Settings,
    ) -> Result<(Solver<K>, Vec<Polynomial>, Vec<String>)> {
        let polynomials = settings.polynomials(field, &self.polynomials)?.0;
        let mut solver = Solver::new(field).domain(self.domain.unwrap_or_default());
        if !self.subject_to.is_empty() {
            solver = solver.subject_to(settings.constraints(field, &self.subject_to)?);
        }
        let variables = solver.coordinates(&polynomials);
        if self.start.is_some() {
            solver = solver.start(Region::start(self.start.as_ref(), field, variables.len())?);
        }
        let solver = solver.precision(settings.precision).seed(settings.seed);
        Ok((limited!(solver, settings, evaluations, observe), polynomials, variables))
    }

    fn solve_over<K: LocalField>(&self, field: &K, settings: &Settings, answer: &mut Answer) -> Result<()> {
        let (solver, polynomials, variables) = self.problem(field, settings)?;
        let Roots { roots, complete, infinite, undecided, evaluations, .. } =
            answer.timed(|| Ok(interruptible(|| solver.roots(&polynomials))?))?;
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
        answer.lines(note_on_constants(field, &variables));
        answer.lines(roots.iter().map(|root| {
            match (named(&variables, &root.enclosure()), root.multiplicity) {
                (place, Some(m @ 2..)) => format!("{place}  (multiplicity {m})"),
                (place, _) => place,
            }
        }));
        answer.lines(undecided_lines(&variables, &undecided));
        let count = format!("{} root{}", roots.len(), if roots.len() == 1 { "" } else { "s" });
        answer.line(match (infinite, complete) {
            (true, _) if variables.len() <= 1 && self.start.is_none() && self.subject_to.is_empty() => {
                "the polynomial is zero, so every number is a root".into()
            }
            (true, _) if !roots.is_empty() => {
                format!("{}, and infinitely many others (proved)", count.replace("root", "isolated root"))
            }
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
