//! The least value of an objective over polydiscs.

use clap::{Args, ValueEnum};
use polydisc::{
    Expression, Fit, LocalField, Optimiser, Outcome, Polydisc, PolydiscSpace, Polydiscs, Qp, Rational,
    Regions, Regression, StopReason, Table,
};

use crate::fields::{Fields, is_string, read};
use crate::json::{Value, json};
use crate::optimisers::Choice;
use crate::task::{Answer, Settings, Task, Timed, timed};
use crate::values::{Region, named, norm_text, polydisc_json, real_json, real_text};
use crate::{Result, watch};

#[derive(Args)]
pub struct Minimise {
    /// An expression in absolute polynomials, such as '|T^2 - 1|'
    objective: String,
    /// The polydisc to search inside, such as '1 + O(2^3)' [default: Z_p^n]
    #[arg(long, value_name = "POLYDISC")]
    start: Option<Region>,
    #[command(flatten)]
    method: Method,
}

/// How to search, for any task that ends in minimising an expression.
#[derive(Args)]
pub struct Method {
    #[command(flatten)]
    choice: Choice,
    /// The gap between value and lower bound that counts as optimal [default: none; optimal then means that no
    /// polydisc with radii down to the precision is better]
    #[arg(long, value_name = "GAP")]
    tolerance: Option<String>,
    /// Whether radii are powers of p, or any reals [default: rational]
    #[arg(long, value_enum, ignore_case = true)]
    radii: Option<Radii>,
    /// The most memory that the search tree takes
    #[arg(long, value_name = "MIB")]
    memory: Option<usize>,
    /// Also print the best value against evaluations
    #[arg(long)]
    history: bool,
    /// Also list the optimal regions, up to this many
    #[arg(long, value_name = "COUNT", num_args = 0..=1, require_equals = true, default_missing_value = "100")]
    regions: Option<usize>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Radii {
    Rational,
    Real,
}

type Found<K> = (Outcome<Polydisc<K>>, Option<Regions<K>>);

impl Task for Minimise {
    fn from_json(fields: &mut Fields) -> Result<Self> {
        let (objective, start) = (fields.required("objective")?, fields.optional("start")?);
        Ok(Self { objective, start, method: Method::from_json(fields)? })
    }

    fn solve<K: LocalField>(self, field: &K, settings: &Settings) -> Result<Timed<Box<dyn Answer>>> {
        let objective = settings.parser()?.over(field)?.expression(&self.objective)?;
        let variables = settings.variables.clone().unwrap_or_else(|| objective.coordinates(field));
        let start = Region::start(self.start.as_ref(), field, variables.len())?;
        let ((outcome, regions), seconds) = timed(|| self.method.minimise(&objective, start, settings))?;
        Ok((
            Box::new(Minimum {
                variables,
                outcome,
                regions,
                history: self.method.history,
                precision: self.method.precision(settings),
            }),
            seconds,
        ))
    }
}

impl Method {
    pub fn from_json(fields: &mut Fields) -> Result<Self> {
        let text = |gap| if is_string(gap) { read(gap) } else { Ok(gap.to_string()) };
        Ok(Self {
            choice: Choice::from_json(fields)?,
            tolerance: fields.given("tolerance").map(text).transpose()?,
            radii: fields.choice("radii", &[("rational", Radii::Rational), ("real", Radii::Real)])?,
            regions: fields.optional("regions")?,
            memory: fields.optional("memory")?,
            history: fields.optional("history")?.unwrap_or(false),
        })
    }

    /// Each option, and whether it is given.
    pub fn given(&self) -> [(&'static str, bool); 7] {
        [
            ("optimiser", self.choice.optimiser.is_some()),
            ("options", !self.choice.options.is_empty()),
            ("tolerance", self.tolerance.is_some()),
            ("radii", self.radii.is_some()),
            ("memory", self.memory.is_some()),
            ("history", self.history),
            ("regions", self.regions.is_some()),
        ]
    }

    fn tolerance(&self) -> Result<Option<Rational>> {
        let Some(text) = &self.tolerance else { return Ok(None) };
        let gap: Rational = text.parse().map_err(|error| format!("in the tolerance: {error}"))?;
        if gap.is_negative() {
            return Err(format!("the tolerance must be at least 0, not {gap}").into());
        }
        Ok(Some(gap))
    }

    fn precision(&self, settings: &Settings) -> Option<i64> {
        self.tolerance.is_none().then_some(settings.precision)
    }

    fn memory(&self) -> Result<Option<usize>> {
        if self.memory.is_some() && !self.choice.keeps_tree() {
            return Err(format!("`memory` is not for {}, which keeps no tree", self.choice.name()).into());
        }
        Ok(self.memory.map(|mebibytes| mebibytes.saturating_mul(1 << 20)))
    }

    /// Minimises a loss. It rises with every norm, so real radii could not lower it.
    pub fn fit(
        &self,
        mut regression: Regression,
        table: &Table,
        settings: &Settings,
    ) -> Result<(Fit, Minimum<Qp>)> {
        if let Some(gap) = self.tolerance()? {
            regression = regression.tolerance(gap);
        }
        if let Some(bytes) = self.memory()? {
            regression = regression.memory(bytes);
        }
        let optimiser = (!self.choice.is_default()).then(|| self.choice.build()).transpose()?;
        let (fit, problem) = watch::fit(regression, settings, |regression| {
            let fit = optimiser.map_or_else(|| regression.fit(table), |it| regression.fit_with(it, table))?;
            // After a fit, only an interruption keeps the problem from being made.
            Result::Ok((fit, self.regions.and_then(|_| regression.problem(table).ok())))
        })?;
        let regions = match problem {
            Some((space, objective)) => self.minimise(&objective, space.start(), settings)?.1,
            None => None,
        };
        let variables = fit.parameters.iter().map(|parameter| parameter.name.clone()).collect();
        let minimum = Minimum {
            variables,
            outcome: fit.outcome.clone(),
            regions,
            history: self.history,
            precision: self.precision(settings),
        };
        Ok((fit, minimum))
    }

    fn minimise<K: LocalField>(
        &self,
        objective: &Expression,
        start: Polydisc<K>,
        settings: &Settings,
    ) -> Result<Found<K>> {
        if settings.evaluations == Some(0) {
            return Err("a search needs at least 1 evaluation, for its start".into());
        }
        if let Some(name) = self.choice.branching().filter(|_| self.radii == Some(Radii::Real)) {
            let optimiser = self.choice.name();
            return Err(format!(
                "`{name}` is not for {optimiser} with real radii, which split one coordinate at a time"
            )
            .into());
        }
        let space = Polydiscs::inside(start).precision(settings.precision);
        let space = if self.radii == Some(Radii::Real) { space.real_radii() } else { space };
        let mut search = self.choice.build()?.search(&space, objective)?;
        if let Some(gap) = self.tolerance()? {
            search = search.tolerance(gap);
        }
        if let Some(bytes) = self.memory()? {
            search = search.memory(bytes);
        }
        let (outcome, regions) = watch::run(search, settings, |search| match self.regions {
            Some(most) => {
                let (outcome, regions) = search.run_for_regions(most);
                (outcome, Some(regions))
            }
            None => (search.run(), None),
        });
        match &outcome.failure {
            Some(error) => {
                let (best, value) = (&outcome.best, real_text(&outcome.value));
                Err(format!("{error}; the best until then was {value}, on {best}").into())
            }
            None => Ok((outcome, regions)),
        }
    }
}

pub struct Minimum<K: LocalField> {
    variables: Vec<String>,
    outcome: Outcome<Polydisc<K>>,
    regions: Option<Regions<K>>,
    history: bool,
    /// The precision down to which an optimum is the best, unless a tolerance was given in its place.
    precision: Option<i64>,
}

impl<K: LocalField> Answer for Minimum<K> {
    fn json(&self) -> Vec<(&'static str, Value)> {
        let outcome = &self.outcome;
        let status = match outcome.stop {
            StopReason::Optimal => "optimal",
            StopReason::Converged => "converged",
            _ => "budget",
        };
        let mut fields = vec![
            ("variables", self.variables.clone().into()),
            ("best", polydisc_json(&outcome.best)),
            ("value", real_json(&outcome.value)),
            ("lower_bound", outcome.lower_bound.as_ref().map(real_json).into()),
            ("status", status.into()),
            ("stop", outcome.stop.to_string().into()),
            ("evaluations", outcome.evaluations.into()),
            ("tolerance", real_json(&outcome.tolerance)),
        ];
        if let Some(regions) = &self.regions {
            fields.push(("regions", regions.polydiscs.iter().map(polydisc_json).collect()));
            fields.push(("regions_complete", regions.complete.into()));
        }
        if self.history {
            let points =
                outcome.history.iter().map(|at| json!([at.evaluations, real_json(&at.value.into())]));
            fields.push(("history", points.collect()));
        }
        fields
    }

    fn text(&self) -> String {
        format!("best         {}\n{}", named(&self.variables, &self.outcome.best), self.summary())
    }
}

impl<K: LocalField> Minimum<K> {
    /// The answer for people, but for the best polydisc.
    pub fn summary(&self) -> String {
        let outcome = &self.outcome;
        let status = match outcome.stop {
            StopReason::Optimal => match self.precision {
                Some(_) if outcome.lower_bound.as_ref() == Some(&outcome.value) => "optimal".into(),
                Some(digits) => {
                    let radius = norm_text(&outcome.best.field().p().to_string(), &digits.into());
                    format!("optimal among radii down to {radius}")
                }
                None => format!("optimal, to within {}", real_text(&outcome.tolerance)),
            },
            stop => format!("{stop}, and not proved optimal"),
        };
        let mut lines = vec![
            format!("value        {}", real_text(&outcome.value)),
            format!("lower bound  {}", outcome.lower_bound.as_ref().map_or("none known".into(), real_text)),
            format!("status       {status}"),
            format!("evaluations  {} in {:.1?}", outcome.evaluations, outcome.elapsed),
        ];
        if let Some(regions) = &self.regions {
            lines.push(format!(
                "\n{} optimal regions",
                if regions.complete { "all the" } else { "some of the" }
            ));
            lines.extend(
                regions.polydiscs.iter().map(|region| format!("  {}", named(&self.variables, region))),
            );
        }
        if self.history {
            lines.push("\nevaluations  best value".into());
            lines.extend(outcome.history.iter().map(|at| format!("{:>11}  {}", at.evaluations, at.value)));
        }
        lines.join("\n")
    }
}
