//! The norm of each polynomial on each polydisc.

use clap::Args;
use polydisc::{LocalField, Norms, Polydisc, Valuation, Valuations};

use crate::fields::Fields;
use crate::json::Value;
use crate::task::{Answer, Settings, Task, Timed, timed};
use crate::values::{Place, Region, named, norm_text, valuation_json};
use crate::{Result, watch};

#[derive(Args)]
pub struct Norm {
    /// Polynomials, such as 'T^2 - 1'
    #[arg(required = true)]
    polynomials: Vec<String>,
    /// A polydisc, such as '1 + O(2^3)' or '(1/3, O(2^-1))'; repeat for more [default: Z_p^n]
    #[arg(long = "on", visible_alias = "disc", value_name = "POLYDISC")]
    discs: Option<Vec<Region>>,
}

impl Task for Norm {
    fn from_json(fields: &mut Fields) -> Result<Self> {
        Ok(Self { polynomials: fields.required("polynomials")?, discs: Some(fields.required("discs")?) })
    }

    fn solve<K: LocalField>(self, field: &K, settings: &Settings) -> Result<Timed<Box<dyn Answer>>> {
        let polynomials = settings.parser()?.over(field)?.polynomials(&self.polynomials)?;
        let variables = polynomials.first().map_or_else(Vec::new, |f| f.coordinates(field));
        let (mut discs, mut loose) = (Vec::new(), Vec::new());
        for (i, region) in self.discs.iter().flatten().enumerate() {
            match region.read(field).map_err(|error| format!("in polydisc {}: {error}", i + 1))? {
                Place::Exact(disc) => discs.push(disc),
                Place::Around { centre, digits } => loose.push((i, centre, digits)),
            }
        }
        if self.discs.is_none() {
            discs.push(Polydisc::unit(field, variables.len()));
        }
        let ((exact, loose), seconds) = timed(|| {
            let rows = loose.iter().map(|(i, centre, digits)| {
                if settings.time_left().is_some_and(|left| left.is_zero()) {
                    return Err(polydisc::Error::Stopped("every norm").into());
                }
                let row = polynomials.iter().map(|f| f.valuation_around(field, centre, digits));
                Ok((*i, row.collect::<polydisc::Result<_>>()?))
            });
            let norms = watch::norms(Norms::new(field, &polynomials)?, settings);
            Ok((norms.valuations(&discs)?, rows.collect::<Result<_>>()?))
        })?;
        let has_list = polynomials.len() != self.polynomials.len();
        let texts =
            if has_list { polynomials.iter().map(ToString::to_string).collect() } else { self.polynomials };
        let table = Table { polynomials: texts, variables, discs, exact, loose };
        Ok((Box::new(table), seconds))
    }
}

struct Table<K: LocalField> {
    polynomials: Vec<String>,
    variables: Vec<String>,
    discs: Vec<Polydisc<K>>,
    exact: Valuations,
    /// The rows for inexact centres, which only JSON can give, with their positions among all the rows.
    loose: Vec<(usize, Vec<Valuation>)>,
}

impl<K: LocalField> Answer for Table<K> {
    fn json(&self) -> Vec<(&'static str, Value)> {
        let mut rows: Vec<Value> =
            self.exact.rows().map(|row| row.map(|v| valuation_json(&v)).collect()).collect();
        for (i, row) in &self.loose {
            rows.insert(*i, row.iter().map(valuation_json).collect());
        }
        vec![("variables", self.variables.clone().into()), ("valuations", rows.into())]
    }

    fn text(&self) -> String {
        let mut lines = Vec::new();
        for (disc, row) in self.discs.iter().zip(self.exact.rows()) {
            let (p, place) = (disc.field().p().to_string(), named(&self.variables, disc));
            let line = |(f, v): (&String, _)| format!("|{}| = {}  on {place}", f.trim(), norm_text(&p, &v));
            lines.extend(self.polynomials.iter().zip(row).map(line));
        }
        lines.join("\n")
    }
}
