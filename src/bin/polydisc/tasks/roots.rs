//! Every root of a polynomial, or every solution of a system.

use clap::Args;
use polydisc::{Domain, LocalField, Polydisc, Root, Roots};

use crate::fields::Fields;
use crate::json::Value;
use crate::task::{Answer, Settings, Task, Timed, timed};
use crate::values::{named, polydisc_json};
use crate::{Result, watch};

const DOMAINS: [(&str, Domain); 2] = [("Qp", Domain::Field), ("Zp", Domain::Integers)];
/// The undecided regions that are shown to people.
const SHOWN_REGIONS: usize = 10;

#[derive(Args)]
pub struct FindRoots {
    /// Polynomials or equations, such as 'x^2 = 2'
    #[arg(required = true)]
    pub polynomials: Vec<String>,
    /// Where solutions may lie: Qp or Zp
    #[arg(long, default_value = "Qp", value_parser = read_domain)]
    pub domain: Domain,
}

fn read_domain(text: &str) -> std::result::Result<Domain, &'static str> {
    let known = DOMAINS.iter().find(|domain| domain.0.eq_ignore_ascii_case(&text.replace('_', "")));
    known.map(|domain| domain.1).ok_or("the domain must be Qp or Zp")
}

impl Task for FindRoots {
    fn from_json(fields: &mut Fields) -> Result<Self> {
        let polynomials = fields.required("polynomials")?;
        Ok(Self { polynomials, domain: fields.choice("domain", &DOMAINS)?.unwrap_or_default() })
    }

    fn solve<K: LocalField>(self, field: &K, settings: &Settings) -> Result<Timed<Box<dyn Answer>>> {
        let polynomials = settings.parser()?.over(field)?.polynomials(&self.polynomials)?;
        let variables = polynomials.first().map_or_else(Vec::new, |f| f.coordinates(field));
        let (found, seconds) = timed(|| {
            Ok(watch::solve(field, settings, |solver| solver.domain(self.domain).roots(&polynomials))?)
        })?;
        Ok((Box::new(Found { variables, found }), seconds))
    }
}

struct Found<K: LocalField> {
    variables: Vec<String>,
    found: Roots<K>,
}

impl<K: LocalField> Answer for Found<K> {
    fn json(&self) -> Vec<(&'static str, Value)> {
        let root_json =
            |root: &Root<K>| polydisc_json(&root.enclosure()).with("multiplicity", root.multiplicity);
        vec![
            ("variables", self.variables.clone().into()),
            ("roots", self.found.roots.iter().map(root_json).collect()),
            ("complete", self.found.complete.into()),
            ("infinite", self.found.infinite.into()),
            ("undecided", self.found.undecided.iter().map(polydisc_json).collect()),
            ("evaluations", self.found.evaluations.into()),
        ]
    }

    fn text(&self) -> String {
        let Roots { roots, complete, infinite, undecided, .. } = &self.found;
        let line = |root: &Root<K>| match (named(&self.variables, &root.enclosure()), root.multiplicity) {
            (place, Some(m @ 2..)) => format!("{place}  (multiplicity {m})"),
            (place, _) => place,
        };
        let mut lines: Vec<_> = roots.iter().map(line).collect();
        lines.extend(undecided_lines(&self.variables, undecided));
        let count = format!("{} root{}", roots.len(), if roots.len() == 1 { "" } else { "s" });
        lines.push(match (infinite, complete) {
            (true, _) if self.variables.len() <= 1 => {
                "the polynomial is zero, so every number is a root".into()
            }
            (true, _) => "infinitely many roots (proved)".into(),
            (_, true) if roots.is_empty() => "no roots (proved)".into(),
            (_, true) => format!("{count}, and no others (proved)"),
            (_, false) => format!("{count} proved; there may be others"),
        });
        lines.join("\n")
    }
}

/// The first few regions that are left open, for people.
pub fn undecided_lines<K: LocalField>(variables: &[String], regions: &[Polydisc<K>]) -> Vec<String> {
    let shown = regions.iter().take(SHOWN_REGIONS).map(|region| named(variables, region));
    let more =
        (regions.len() > SHOWN_REGIONS).then(|| format!("{} more regions", regions.len() - SHOWN_REGIONS));
    shown.chain(more).map(|line| format!("undecided: {line}")).collect()
}
