//! The irreducible factors of a polynomial.

use polydisc::{Factor, Factorisation, LocalField, Polynomial, Solver};

use crate::answer::Answer;
use crate::error::Result;
use crate::fields::Fields;
use crate::json::{Value, json};
use crate::options::options;
use crate::settings::{Settings, in_field};
use crate::task::Task;
use crate::values::{note_on_constants, valuation_json};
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
        let (f, variables) = one_polynomial(field, settings, &self.polynomials)?;
        let Factorisation { factors, complete, .. } = answer.timed(|| factors(field, settings, &f))?;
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
        answer.lines(note_on_constants(field, &variables));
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

/// The only polynomial in some texts, and its variables.
pub fn one_polynomial<K: LocalField>(
    field: &K,
    settings: &Settings,
    texts: &[String],
) -> Result<(Polynomial, Vec<String>)> {
    let (polynomials, variables) = settings.polynomials(field, texts)?;
    let [f] = polynomials
        .try_into()
        .map_err(|all: Vec<_>| format!("expected one polynomial, in quotes, but found {}", all.len()))?;
    Ok((f, variables))
}

pub fn factors<K: LocalField>(field: &K, settings: &Settings, f: &Polynomial) -> Result<Factorisation<K>> {
    let solver = limited!(Solver::new(field).precision(settings.precision), settings, evaluations, observe);
    Ok(interruptible(|| solver.factor(f))?)
}
