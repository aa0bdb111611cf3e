//! Fitting a model to a table.

use std::any::Any;
use std::path::PathBuf;

use clap::Args;
use polydisc::{Fit, LocalField, Loss, Model, Parameter, Qp, Regression, Table, plot};

use super::approximate::{Approximated, Kind, Shape};
use super::minimise::{Method, Minimum};
use crate::Result;
use crate::fields::Fields;
use crate::files::Files;
use crate::json::{Value, json};
use crate::left_out::LeftOut;
use crate::models::{Names, Review, inputs, listed_lines, refuse};
use crate::task::{Answer, Settings, Task, Timed, timed};
use crate::values::{Number, Region, valuation_json};

#[derive(Args)]
pub struct FitModel {
    /// The table, such as data.csv
    data: PathBuf,
    /// The column to predict; repeat for more
    #[arg(long = "target", value_name = "COLUMN", required = true)]
    targets: Vec<String>,
    /// A polynomial in columns and parameters, such as 'a*x^2 + b'; one for each target [default: affine]
    #[arg(long = "model", value_name = "POLYNOMIAL")]
    models: Vec<String>,
    /// The columns to predict from [default: all the others]
    #[arg(long, value_name = "COLUMNS", value_delimiter = ',')]
    inputs: Option<Vec<String>>,
    /// Fit every monomial in the inputs up to this degree [default: 1]
    #[arg(long)]
    degree: Option<u32>,
    /// absolute, squared, max, or a power such as 3 [default: absolute]
    #[arg(long)]
    loss: Option<Number>,
    /// The column with each row's weight
    #[arg(long, value_name = "COLUMN")]
    weights: Option<String>,
    /// The polydisc of parameters [default: Q_p^n if the model is affine in them, else Z_p^n]
    #[arg(long, value_name = "POLYDISC")]
    start: Option<Region>,
    #[command(flatten)]
    shape: Shape,
    #[command(flatten)]
    method: Method,
    #[command(flatten)]
    review: Review,
    #[command(flatten)]
    names: Names,
}

/// A JSON field that is one string or a list of them.
fn strings(fields: &mut Fields, name: &'static str) -> Result<Vec<String>> {
    Ok(match fields.optional(name)? {
        None => Vec::new(),
        Some(serde_json::Value::String(text)) => vec![text],
        Some(list) => serde_json::from_value(list).map_err(|error| format!("in `{name}`: {error}"))?,
    })
}

impl Task for FitModel {
    fn from_json(fields: &mut Fields) -> Result<Self> {
        Ok(Self {
            data: fields.required("data")?,
            targets: strings(fields, "target")?,
            models: strings(fields, "model")?,
            inputs: fields.optional("inputs")?,
            degree: fields.optional("degree")?,
            loss: fields.optional("loss")?,
            weights: fields.optional("weights")?,
            start: fields.optional("start")?,
            shape: Shape::from_json(fields)?,
            method: Method::from_json(fields)?,
            review: Review::from_json(fields)?,
            names: Names::from_json(fields)?,
        })
    }

    fn files(&self) -> Files<'_> {
        self.review.files().reading([&self.data]).reading(&self.names.tree)
    }

    fn solve<K: LocalField>(self, field: &K, settings: &Settings) -> Result<Timed<Box<dyn Answer>>> {
        let field: &Qp = (field as &dyn Any).downcast_ref().ok_or("models are fitted over Q_p only")?;
        let encoding = self.names.encoding(field)?;
        let rows =
            self.review.rows(&self.data, settings.seed, |path| self.names.read(path, encoding.as_ref()))?;
        let (table, target) = (&rows.fitted, self.targets.first().ok_or("the field `target` is missing")?);
        let kind = self.shape.kind(table, &self.targets, !self.models.is_empty())?;
        let ((model, answer), seconds): Timed<(_, Box<dyn Answer>)> = if kind == Kind::Padic {
            let regression = self.regression(field, settings)?;
            let (fitted, seconds) = timed(|| self.fit(regression, table, settings))?;
            ((fitted.fit.predictor.clone(), Box::new(fitted)), seconds)
        } else {
            let (fitted, seconds) = timed(|| self.approximate(field, kind, table, target, settings))?;
            ((fitted.model.clone(), Box::new(fitted)), seconds)
        };
        let mut answer = self.review.finish(answer, Some(&model), &rows, plot::residuals)?;
        if self.inputs.is_none() && self.models.is_empty() {
            answer = LeftOut::add(answer, table, self.targets.iter().chain(&self.weights))?;
        }
        Ok((answer, seconds))
    }
}

impl FitModel {
    fn approximate(
        &self,
        field: &Qp,
        kind: Kind,
        table: &Table,
        target: &str,
        settings: &Settings,
    ) -> Result<Approximated> {
        let word = if kind == Kind::Class { "class" } else { "real" };
        let method = format!("the approximation of a {word} target; it is for the kind `padic`");
        if self.targets.len() > 1 {
            return Err(format!("a second `target` does not apply to {method}").into());
        }
        let options = [
            ("model", !self.models.is_empty()),
            ("loss", self.loss.is_some()),
            ("weights", self.weights.is_some()),
            ("start", self.start.is_some()),
        ];
        refuse(options.into_iter().chain(self.method.given()), &method)?;
        let inputs = inputs(self.inputs.as_deref(), table, target)?;
        let approximator = self.shape.approximator(field).degree(self.degree.unwrap_or(1));
        Approximated::fit(approximator, kind, table, &inputs, target, settings)
    }

    fn model(&self, settings: &Settings) -> Result<Model> {
        if !self.models.is_empty() && self.degree.is_some() {
            return Err("give either `model` or `degree`, not both".into());
        }
        let (targets, models) = (self.targets.len(), self.models.len());
        if models > 0 && targets > 0 && models != targets {
            return Err(format!("give one model for each target, not {models} for {targets}").into());
        }
        let output = |(i, target): (usize, &String)| match self.models.get(i) {
            Some(text) => Ok(Model::new(target, text.parse()?)),
            None => Ok(Model::polynomial(target, self.degree.unwrap_or(1))),
        };
        let outputs = self.targets.iter().enumerate().map(output).collect::<Result<Vec<_>>>()?;
        let mut model = outputs.into_iter().reduce(Model::and).ok_or("the field `target` is missing")?;
        if let Some(columns) = &self.inputs {
            model = model.inputs(columns);
        }
        Ok(match &settings.variables {
            Some(names) => model.parameters(names),
            None => model,
        })
    }

    fn regression(&self, field: &Qp, settings: &Settings) -> Result<Regression> {
        let loss = self.loss.as_ref().map_or(Ok(Loss::Absolute), |text| text.0.parse())?;
        let mut regression = Regression::new(field, self.model(settings)?).loss(loss);
        if let Some(column) = &self.weights {
            regression = regression.weights(column);
        }
        if self.start.is_some() {
            regression = regression.start(Region::start(self.start.as_ref(), field, 0)?);
        }
        Ok(regression)
    }

    fn fit(&self, regression: Regression, table: &Table, settings: &Settings) -> Result<Fitted> {
        let (fit, minimum) = self.method.fit(regression, table, settings)?;
        let lines = listed_lines(table, &fit.disagreeing);
        Ok(Fitted { fit, minimum, rows: table.rows(), lines })
    }
}

struct Fitted {
    fit: Fit,
    minimum: Minimum<Qp>,
    rows: usize,
    /// Where the rows that disagree are in the file.
    lines: String,
}

impl Answer for Fitted {
    fn json(&self) -> Vec<(&'static str, Value)> {
        let parameter = |Parameter { name, value, determined, .. }: &Parameter| {
            let digits = value.precision().map_or("inf".into(), Value::from);
            json!({"name": name, "value": value.centre().to_string(), "digits": digits, "determined": determined})
        };
        let mut fields = self.minimum.json();
        fields.extend([
            ("parameters", self.fit.parameters.iter().map(parameter).collect()),
            ("rows", self.rows.into()),
            ("agreement", self.fit.fixes_digits.then(|| valuation_json(&self.fit.agreement)).into()),
            ("disagreeing", self.fit.disagreeing.iter().map(|row| row + 1).collect()),
        ]);
        fields
    }

    fn text(&self) -> String {
        let fit = &self.fit;
        let label = |i| if i == 0 { "parameters" } else { "" };
        let mut lines: Vec<_> =
            fit.parameters.iter().enumerate().map(|(i, x)| format!("{:13}{x}", label(i))).collect();
        let how = match fit.predictor.field().zip(fit.agreement.to_i64()) {
            Some((field, digits)) => format!("to O({}^{digits})", field.p()),
            None => "exactly".into(),
        };
        let (wrong, rows) = (fit.disagreeing.len(), self.rows);
        lines.push(match fit.fixes_digits {
            true => format!("rows         {wrong} of {rows} disagree; the others agree {how}"),
            false => {
                format!("rows         none of {rows} is explained: the fit fixes no digit of a target")
            }
        });
        if fit.fixes_digits && wrong > 0 {
            lines.push(format!("on lines     {}", self.lines));
        }
        lines.push(self.minimum.summary());
        lines.join("\n")
    }
}
