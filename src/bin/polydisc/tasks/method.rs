//! How to search, for any task that ends in minimising an expression, and how the search went.

use std::fmt::Display;

use clap::ValueEnum;
use polydisc::{
    Closure, ClosureError, Constrained, Estimate, LocalField, Node, Optimiser, Outcome, Polydisc, Polydiscs,
    Rational, Regions, Search, StopReason,
};

use crate::answer::Answer;
use crate::error::Result;
use crate::fields::{Fields, is_string, read};
use crate::json::{Value, json};
use crate::optimisers::Choice;
use crate::options::{Given, options};
use crate::settings::Settings;
use crate::values::{named, norm_text, polydisc_json, real_json, real_text};
use crate::watch;

options! {
    pub struct Method {
        #[command(flatten)]
        pub choice: Choice,
        /// The gap between value and lower bound that counts as optimal [default: none; optimal then means that no
        /// polydisc with radii down to the precision is better]
        #[arg(long, value_name = "GAP")]
        tolerance: Option<String> = number_as_written,
        /// Whether radii are powers of p, any reals, or zero for points alone [default: rational; zero under an equation]
        #[arg(long, value_enum, ignore_case = true)]
        radii: Option<Radii> = Fields::word,
        /// The most memory that the search tree takes
        #[arg(long, value_name = "MIB")]
        memory: Option<usize>,
        /// Also print the best value against evaluations
        #[arg(long)]
        history: bool,
        /// Also list the optimal regions, up to this many
        #[arg(long, value_name = "COUNT", num_args = 0..=1, require_equals = true, default_missing_value = "100")]
        pub regions: Option<usize>,
    }
}

fn number_as_written(fields: &mut Fields, name: &'static str) -> Result<Option<String>> {
    fields.given(name).map(|gap| if is_string(gap) { read(gap) } else { Ok(gap.to_string()) }).transpose()
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Radii {
    Rational,
    Real,
    Zero,
}

pub type Found<K> = (Outcome<Polydisc<K>>, Option<Regions<K>>);

fn unless_failed<K: LocalField, E: Display>(
    outcome: Outcome<Polydisc<K>, E>,
) -> Result<Outcome<Polydisc<K>>> {
    let (best, value) = (outcome.best.clone(), outcome.value.clone());
    let explain = |error| format!("{error}; the best until then was {}, on {best}", real_text(&value)).into();
    outcome.unless_failed().map_err(explain)
}

impl Method {
    pub fn tolerance(&self) -> Result<Option<Rational>> {
        let Some(text) = &self.tolerance else { return Ok(None) };
        let gap: Rational = text.parse().map_err(|error| format!("in the tolerance: {error}"))?;
        if gap.is_negative() {
            return Err(format!("the tolerance must be at least 0, not {gap}").into());
        }
        Ok(Some(gap))
    }

    pub fn keeps_to_points(&self) -> bool {
        self.radii == Some(Radii::Zero)
    }

    pub fn memory(&self) -> Result<Option<usize>> {
        if self.memory.is_some() && !self.choice.keeps_tree() {
            return Err(format!("`memory` is not for {}, which keeps no tree", self.choice.name()).into());
        }
        Ok(self.memory.map(|mebibytes| mebibytes.saturating_mul(1 << 20)))
    }

    /// The polydiscs to search, once the options are seen to fit together.
    pub fn space<K: LocalField>(
        &self,
        start: Polydisc<K>,
        has_equation: bool,
        settings: &Settings,
    ) -> Result<Polydiscs<K>> {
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
        let space = match self.radii {
            Some(Radii::Rational | Radii::Real) if has_equation => {
                return Err("an equation holds only at points, so `radii` must be zero".into());
            }
            Some(Radii::Real) => space.real_radii(),
            Some(Radii::Zero) => space.points(),
            _ => space,
        };
        if self.keeps_to_points() || has_equation {
            self.regions.refuse("regions", "a search of points")?;
            if let Some(name) = self.choice.branching().filter(|_| !self.choice.black_box) {
                return Err(format!(
                    "`{name}` does not apply to a search of points, which branches on terms"
                )
                .into());
            }
        }
        Ok(space)
    }

    /// Searches by values alone.
    pub fn minimise_black_box<K: LocalField, E: std::error::Error + Send + Sync + 'static>(
        &self,
        closure: &Closure<'_, Polydisc<K>, ClosureError<E>>,
        space: &Polydiscs<K>,
        settings: &Settings,
    ) -> Result<Outcome<Polydisc<K>>> {
        self.regions.refuse("regions", "a black box")?;
        let search = self.limited(self.choice.build_for_values()?.search(space, closure)?, settings)?;
        unless_failed(watch::interruptible(|| search.run()))
    }

    pub fn minimise<K: LocalField>(
        &self,
        objective: &Constrained,
        start: Polydisc<K>,
        settings: &Settings,
    ) -> Result<Found<K>> {
        let space = self.space(start, objective.has_equation(), settings)?;
        if self.choice.black_box {
            let closure = Closure::fallible(|polydisc: &Polydisc<K>| {
                objective.value(polydisc).map(|value| value.unwrap_or_else(|| f64::INFINITY.into()))
            });
            let mut outcome = self.minimise_black_box(&closure, &space, settings)?;
            outcome.is_feasible = objective.value(&outcome.best)?.is_some();
            return Ok((outcome, None));
        }
        let search = self.limited(self.choice.build()?.search(&space, objective)?, settings)?;
        let (outcome, regions) = watch::interruptible(|| match self.regions {
            Some(most) => {
                let (outcome, regions) = search.run_for_regions(most);
                (outcome, Some(regions))
            }
            None => (search.run(), None),
        });
        Ok((unless_failed(outcome)?, regions))
    }

    fn limited<'a, N: Node + 'a, M: Optimiser<N>>(
        &self,
        search: Search<'a, N, M>,
        settings: &Settings,
    ) -> Result<Search<'a, N, M>> {
        let search = self.tolerance()?.into_iter().fold(search, Search::tolerance);
        Ok(watch::search(self.memory()?.into_iter().fold(search, Search::memory), settings))
    }

    /// Adds how the search went. People are told of the best polydisc by the caller.
    pub fn describe<K: LocalField>(
        &self,
        found: &Found<K>,
        variables: &[String],
        settings: &Settings,
        answer: &mut Answer,
    ) {
        let (outcome, regions) = found;
        if answer.is_json {
            return self.add_json(found, variables, answer);
        }
        let status = match outcome.stop {
            StopReason::Optimal if self.tolerance.is_some() => {
                format!("optimal, to within {}", real_text(&outcome.tolerance))
            }
            StopReason::Optimal if outcome.lower_bound.as_ref() == Some(&outcome.value) => "optimal".into(),
            StopReason::Optimal => {
                let radius = norm_text(&outcome.best.field().p().to_string(), &settings.precision.into());
                format!("optimal among radii down to {radius}")
            }
            StopReason::Infeasible => "infeasible: nothing in the start meets the constraints".into(),
            stop if !outcome.is_feasible => format!("{stop}, with nothing feasible found"),
            stop => format!("{stop}, and not proved optimal"),
        };
        if outcome.is_feasible {
            answer.row("value", &real_text(&outcome.value));
        }
        if outcome.stop != StopReason::Infeasible {
            answer.row("lower bound", &outcome.lower_bound.as_ref().map_or("none known".into(), real_text));
        }
        answer.row("status", &status);
        answer.row("evaluations", &format!("{} in {:.1?}", outcome.evaluations, outcome.elapsed));
        if let Some(regions) = regions {
            answer
                .line(format!("\n{} the optimal regions", if regions.complete { "all" } else { "some of" }));
            answer.lines(regions.polydiscs.iter().map(|region| format!("  {}", named(variables, region))));
        }
        if self.history {
            answer.line("\nevaluations  best value");
            answer.lines(outcome.history.iter().map(|at| format!("{:>11}  {}", at.evaluations, at.value)));
        }
    }

    fn add_json<K: LocalField>(
        &self,
        (outcome, regions): &Found<K>,
        variables: &[String],
        answer: &mut Answer,
    ) {
        let status = match outcome.stop {
            StopReason::Optimal => "optimal",
            StopReason::Infeasible => "infeasible",
            StopReason::Converged => "converged",
            _ => "budget",
        };
        let is_finite = outcome.tolerance != polydisc::Value::from(Estimate::from(f64::INFINITY));
        answer.fields(json! {
            "variables": variables.to_vec(),
            "best": outcome.feasible_best().map(polydisc_json),
            "value": outcome.is_feasible.then(|| real_json(&outcome.value)),
            "lower_bound": outcome.lower_bound.as_ref().map(real_json),
            "status": status,
            "stop": outcome.stop.to_string(),
            "evaluations": outcome.evaluations,
            "tolerance": is_finite.then(|| real_json(&outcome.tolerance)),
        });
        if let Some(regions) = regions {
            let polydiscs = Value::from_iter(regions.polydiscs.iter().map(polydisc_json));
            answer.fields(json! {"regions": polydiscs, "regions_complete": regions.complete});
        }
        if self.history {
            let points =
                outcome.history.iter().map(|at| vec![at.evaluations.into(), real_json(&at.value.into())]);
            answer.fields(json! {"history": Value::from_iter(points)});
        }
    }
}
