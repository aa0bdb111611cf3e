//! The irreducible factors of a polynomial.

use polydisc::{Factor, Factorisation, LocalField, Solver};

use crate::answer::Answer;
use crate::error::Result;
use crate::fields::Fields;
use crate::json::{Value, json};
use crate::options::options;
use crate::settings::{Settings, in_field};
use crate::task::Task;
use crate::values::valuation_json;
use crate::watch::{interruptible, limited};

options! {
    pub struct Factorise {
        /// A polynomial in one variable, such as 'x^4 + 1'
        #[arg(required = true, value_name = "POLYNOMIAL")]
        pub polynomials: Vec<String> = Fields::required,
    }
}

impl Task for Factorise {
    fn solve(&self, settings: &Settings, answer: &mut Answer) -> Result<()> {
        in_field!(settings, |field| self.solve_over(field, settings, answer))
    }
}

impl Factorise {
    fn solve_over<K: LocalField>(&self, field: &K, settings: &Settings, answer: &mut Answer) -> Result<()> {
        let (polynomials, variables) = settings.polynomials(field, &self.polynomials)?;
        let [polynomial] = &polynomials[..] else {
            return Err(format!("factor takes one polynomial, not {}", polynomials.len()).into());
        };
        let solver =
            limited!(Solver::new(field).precision(settings.precision), settings, evaluations, observe);
        let Factorisation { factors, complete, .. } =
            answer.timed(|| Ok(interruptible(|| solver.factor(polynomial))?))?;
        if answer.is_json {
            let factor = |factor: &Factor<K>| {
                json! {
                    "coefficients": Vec::from_iter(factor.coefficients.iter().map(ToString::to_string)),
                    "digits": valuation_json(&factor.digits),
                    "multiplicity": factor.multiplicity,
                    "ramification": factor.ramification,
                    "residue_degree": factor.residue_degree,
                }
            };
            answer.fields(json! {"variables": variables, "factors": Value::from_iter(factors.iter().map(factor)), "complete": complete});
            return Ok(());
        }
        answer.lines(factors.iter().map(|factor| {
            let repeats = if factor.multiplicity > 1 {
                format!(", multiplicity {}", factor.multiplicity)
            } else {
                String::new()
            };
            format!("{factor}  (e = {}, f = {}{repeats})", factor.ramification, factor.residue_degree)
        }));
        let count =
            format!("{} irreducible factor{}", factors.len(), if factors.len() == 1 { "" } else { "s" });
        answer.line(match complete {
            true => format!("{count}, and no others (proved)"),
            false => format!("{count} proved; the rest needs more time, or more digits in the coefficients"),
        });
        Ok(())
    }
}
