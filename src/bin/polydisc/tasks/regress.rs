//! The part of `fit` that is for p-adic targets.

use polydisc::{Fit, LocalField, Loss, Model, Parameter, PolydiscSpace, Predictor, Qp, Regression, Table};

use super::method::{Found, Method};
use crate::answer::Answer;
use crate::error::Result;
use crate::fields::missing;
use crate::json::{Value, json};
use crate::models::listed_lines;
use crate::options::{Given, options};
use crate::settings::Settings;
use crate::values::{Number, Region, valuation_json};
use crate::watch::{interruptible, limited};

options! {
    pub struct Regress {
        /// A polynomial in columns and parameters, such as 'a*x^2 + b'; one for each target [default: affine]
        #[arg(long, value_name = "POLYNOMIAL")]
        pub model: Vec<String>,
        /// absolute, squared, max, or a power such as 3 [default: absolute]
        #[arg(long)]
        loss: Option<Number>,
        /// The column with each row's weight
        #[arg(long, value_name = "COLUMN")]
        pub weights: Option<String>,
        /// The polydisc of parameters [default: Q_p^n if the model is affine in them, else Z_p^n]
        #[arg(long, value_name = "POLYDISC")]
        start: Option<Region>,
        #[command(flatten)]
        method: Method,
    }
}

impl Regress {
    /// A model of all the targets: those that are given, or else polynomials of a degree.
    pub fn model(&self, targets: &[String], degree: Option<u32>) -> Result<Model> {
        let count = self.model.len();
        if count > 0 && degree.is_some() {
            return Err("give either `model` or `degree`, not both".into());
        }
        if count > 0 && count != targets.len() {
            return Err(format!("give one model for each target, not {count} for {}", targets.len()).into());
        }
        let output = |(i, target): (usize, &String)| match self.model.get(i) {
            Some(text) => Ok(Model::new(target, text.parse()?)),
            None => Ok(Model::polynomial(target, degree.unwrap_or(1))),
        };
        let outputs = targets.iter().enumerate().map(output).collect::<Result<Vec<_>>>()?;
        outputs.into_iter().reduce(Model::and).ok_or_else(|| missing("target"))
    }

    pub fn solve(
        &self,
        field: &Qp,
        model: Model,
        table: &Table,
        settings: &Settings,
        answer: &mut Answer,
    ) -> Result<Predictor> {
        let loss = self.loss.as_ref().map_or(Ok(Loss::Absolute), |text| text.0.parse())?;
        let mut regression =
            Regression::new(field, model).loss(loss).precision(settings.precision).seed(settings.seed);
        regression = self.weights.as_deref().into_iter().fold(regression, Regression::weights);
        if self.start.is_some() {
            regression = regression.start(Region::start(self.start.as_ref(), field, 0)?);
        }
        regression = self.method.tolerance()?.into_iter().fold(regression, Regression::tolerance);
        regression = self.method.memory()?.into_iter().fold(regression, Regression::memory);
        let (fit, found) = answer.timed(|| self.fit(regression, table, settings))?;
        let variables = Vec::from_iter(fit.parameters.iter().map(|parameter| parameter.name.clone()));
        if answer.is_json {
            self.method.describe(&found, &variables, settings, answer);
            answer.fields(fit_json(&fit, table));
        } else {
            add_lines(&fit, table, answer);
            self.method.describe(&found, &variables, settings, answer);
        }
        Ok(fit.predictor)
    }

    /// Minimises the loss. It rises with every norm, so real radii could not lower it.
    fn fit(&self, regression: Regression, table: &Table, settings: &Settings) -> Result<(Fit, Found<Qp>)> {
        let method = &self.method;
        if method.keeps_to_points() {
            return Err("`radii` cannot be zero in a fit, whose parameters are a polydisc".into());
        }
        method.choice.black_box.refuse("black_box", "a fit")?;
        let optimiser = (!method.choice.is_default()).then(|| method.choice.build()).transpose()?;
        let regression = limited!(regression, settings, evaluations, observe);
        let (fit, problem) = interruptible(|| {
            let fit = optimiser.map_or_else(|| regression.fit(table), |it| regression.fit_with(it, table))?;
            // After a fit, only an interruption keeps the problem from being made.
            Result::Ok((fit, method.regions.and_then(|_| regression.problem(table).ok())))
        })?;
        let regions = match problem {
            Some((space, objective)) => {
                method.minimise(&objective.subject_to([]), space.start(), settings)?.1
            }
            None => None,
        };
        let outcome = fit.outcome.clone();
        Ok((fit, (outcome, regions)))
    }
}

fn fit_json(fit: &Fit, table: &Table) -> Value {
    let parameter = |Parameter { name, value, determined, .. }: &Parameter| {
        let digits = value.precision().map_or("inf".into(), Value::from);
        json! {"name": &**name, "value": value.centre().to_string(), "digits": digits, "determined": *determined}
    };
    json! {
        "parameters": Value::from_iter(fit.parameters.iter().map(parameter)),
        "rows": table.rows(),
        "agreement": fit.fixes_digits.then(|| valuation_json(&fit.agreement)),
        "disagreeing": Value::from_iter(fit.disagreeing.iter().map(|row| row + 1)),
    }
}

fn add_lines(fit: &Fit, table: &Table, answer: &mut Answer) {
    for (i, parameter) in fit.parameters.iter().enumerate() {
        answer.row(if i == 0 { "parameters" } else { "" }, &parameter.to_string());
    }
    let (wrong, rows) = (fit.disagreeing.len(), table.rows());
    if !fit.fixes_digits {
        return answer
            .row("rows", &format!("none of {rows} is explained: the fit fixes no digit of a target"));
    }
    let how = match fit.predictor.field().zip(fit.agreement.to_i64()) {
        Some((field, digits)) => format!("to O({}^{digits})", field.p()),
        None => "exactly".into(),
    };
    answer.row("rows", &format!("{wrong} of {rows} disagree; the others agree {how}"));
    if wrong > 0 {
        answer.row("on lines", &listed_lines(table, &fit.disagreeing));
    }
}
