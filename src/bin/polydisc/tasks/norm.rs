//! The norm of each polynomial on each polydisc.

use polydisc::{LocalField, Norms, Polydisc};

use crate::answer::Answer;
use crate::error::Result;
use crate::fields::Fields;
use crate::json::{Value, json};
use crate::options::options;
use crate::settings::{Settings, in_field};
use crate::task::Task;
use crate::values::{Place, Region, named, norm_text, valuation_json};
use crate::watch::limited;

options! {
    pub struct Norm {
        /// Polynomials, such as 'T^2 - 1'
        #[arg(required = true)]
        polynomials: Vec<String> = Fields::required,
        /// A polydisc, such as '1 + O(2^3)' or '(1/3, O(2^-1))'; repeat for more [default: Z_p^n]
        #[arg(long = "on", visible_alias = "disc", value_name = "POLYDISC")]
        discs: Option<Vec<Region>> = |fields, name| fields.required(name).map(Some),
    }
}

impl Task for Norm {
    fn solve(&self, settings: &Settings, answer: &mut Answer) -> Result<()> {
        in_field!(settings, |field| self.solve_over(field, settings, answer))
    }
}

impl Norm {
    fn solve_over<K: LocalField>(&self, field: &K, settings: &Settings, answer: &mut Answer) -> Result<()> {
        let (polynomials, variables) = settings.polynomials(field, &self.polynomials)?;
        // Only JSON can give inexact centres. They keep their positions among all the rows.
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
        let (exact, loose) = answer.timed(|| {
            let rows = loose.iter().map(|(i, centre, digits)| {
                if settings.time_left().is_some_and(|left| left.is_zero()) {
                    return Err(polydisc::Error::Stopped("every norm").into());
                }
                let row = polynomials.iter().map(|f| f.valuation_around(field, centre, digits));
                Ok((*i, row.collect::<polydisc::Result<Vec<_>>>()?))
            });
            let norms = limited!(Norms::new(field, &polynomials)?, settings);
            Ok((norms.valuations(&discs)?, rows.collect::<Result<Vec<_>>>()?))
        })?;
        if answer.is_json {
            let mut rows: Vec<Value> =
                exact.rows().map(|row| row.map(|v| valuation_json(&v)).collect()).collect();
            for (i, row) in loose {
                rows.insert(i, row.iter().map(valuation_json).collect());
            }
            answer.fields(json! {"variables": variables, "valuations": rows});
            return Ok(());
        }
        let has_list = polynomials.len() != self.polynomials.len();
        let texts =
            if has_list { &polynomials.iter().map(ToString::to_string).collect() } else { &self.polynomials };
        for (disc, row) in discs.iter().zip(exact.rows()) {
            let (p, place) = (field.p().to_string(), named(&variables, disc));
            let line = |(f, v): (&String, _)| format!("|{}| = {}  on {place}", f.trim(), norm_text(&p, &v));
            answer.lines(texts.iter().zip(row).map(line));
        }
        Ok(())
    }
}
