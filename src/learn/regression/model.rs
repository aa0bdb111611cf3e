//! Models, and what their names mean in a table.

use std::collections::BTreeMap;

use crate::algebra::{Monomial, Sparse};
use crate::arith::{Rational, Rationals};
use crate::error::{Error, Limit, Result};
use crate::learn::Inputs;
use crate::learn::monomials::monomials;
use crate::polynomial::{Names, Polynomial};
use crate::sort::Arrange;
use crate::table::Table;

const PARAMETERS: Limit = Limit { what: "the number of parameters", most: 2000 };

/// For each target column, a polynomial in input columns and parameters.
///
/// ```
/// use polydisc::Model;
///
/// let plane = Model::affine("y").inputs(["x1", "x2"]);
/// // Two lines with one slope.
/// let parallel = Model::new("u", "a*x + b".parse()?).and(Model::new("v", "a*x + c".parse()?));
/// # Ok::<(), polydisc::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Model {
    outputs: Vec<(String, Form)>,
    inputs: Option<Vec<String>>,
    parameters: Option<Vec<String>>,
}

#[derive(Clone, Debug)]
enum Form {
    Formula(Polynomial),
    /// A parameter for each monomial in the inputs, up to this degree.
    Degree(u32),
}

/// One output: for each monomial in the parameters, the polynomial in the inputs that multiplies it.
pub(super) type Terms = BTreeMap<Monomial, Sparse<Rational>>;

/// A model whose names have been told apart.
pub(super) struct Resolved {
    pub inputs: Inputs,
    pub parameters: Names,
    pub outputs: Vec<(String, Terms)>,
}

impl Model {
    /// A formula for a target. Its variables that name columns are inputs, and the others are parameters.
    pub fn new(target: &str, formula: Polynomial) -> Self {
        Self::of(target, Form::Formula(formula))
    }

    /// A weight `w_x` for each input `x`, and an intercept `b`.
    pub fn affine(target: &str) -> Self {
        Self::polynomial(target, 1)
    }

    /// A weight for each monomial in the inputs up to this degree, and an intercept `b`.
    pub fn polynomial(target: &str, degree: u32) -> Self {
        Self::of(target, Form::Degree(degree))
    }

    fn of(target: &str, form: Form) -> Self {
        Self { outputs: vec![(target.into(), form)], inputs: None, parameters: None }
    }

    /// Both models, under one loss. Formulas share the parameters that have the same name, and ready-made models
    /// keep theirs apart. Lists of inputs and of parameters are joined.
    #[must_use]
    pub fn and(mut self, other: Self) -> Self {
        let join = |ours: &mut Option<Vec<String>>, theirs: Option<Vec<String>>| {
            for name in theirs.into_iter().flatten() {
                let ours = ours.get_or_insert_default();
                ours.extend((!ours.contains(&name)).then_some(name));
            }
        };
        join(&mut self.inputs, other.inputs);
        join(&mut self.parameters, other.parameters);
        self.outputs.extend(other.outputs);
        self
    }

    /// Sets the input columns. The default is every column but the targets and the weights.
    #[must_use]
    pub fn inputs(self, columns: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        Self { inputs: Some(columns.into_iter().map(|name| name.as_ref().trim().into()).collect()), ..self }
    }

    /// Lists the parameters, in coordinate order. Every other variable must then be an input.
    #[must_use]
    pub fn parameters(self, names: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        Self { parameters: Some(names.into_iter().map(|name| name.as_ref().trim().into()).collect()), ..self }
    }

    pub(super) fn resolve(&self, table: &Table, weights: Option<&str>) -> Result<Resolved> {
        let spelt = |name: &String| Ok(table.column(name)?.name().to_owned());
        let targets: Vec<_> = self.outputs.iter().map(|output| spelt(&output.0)).collect::<Result<_>>()?;
        let inputs = match &self.inputs {
            Some(columns) => Inputs::new(columns.iter().map(spelt).collect::<Result<Vec<_>>>()?),
            None => Inputs::all_but(table, targets.iter().map(String::as_str).chain(weights))?,
        };
        let mut listed = targets.iter().chain(inputs.columns()).collect::<Vec<_>>();
        listed.arrange_by(Ord::cmp);
        if let Some(pair) = listed.windows(2).find(|pair| pair[0] == pair[1]) {
            return Err(Error::Name(format!("`{}` is given twice among the targets and inputs", pair[0])));
        }
        let mut parameters = self.parameters.clone().unwrap_or_default();
        let mut outputs = Vec::new();
        for (target, (_, form)) in targets.iter().zip(&self.outputs) {
            let prefix = if targets.len() > 1 { target } else { "" };
            let terms = match form {
                Form::Formula(formula) => self.split(formula, table, &inputs, &mut parameters)?,
                Form::Degree(degree) => self.generate(*degree, prefix, &inputs, &mut parameters)?,
            };
            PARAMETERS.check(parameters.len())?;
            outputs.push((target.clone(), terms));
        }
        Ok(Resolved { inputs, parameters: Names::new(parameters)?, outputs })
    }

    /// The place of a parameter, which is added unless they were all listed.
    fn place(&self, name: &str, parameters: &mut Vec<String>) -> Result<usize> {
        match parameters.iter().position(|known| known == name) {
            Some(place) => Ok(place),
            None if self.parameters.is_some() => Err(Error::Name(format!(
                "`{name}` is neither an input column nor among the parameters ({})",
                parameters.join(", ")
            ))),
            None => {
                parameters.push(name.into());
                Ok(parameters.len() - 1)
            }
        }
    }

    fn split(
        &self,
        formula: &Polynomial,
        table: &Table,
        inputs: &Inputs,
        parameters: &mut Vec<String>,
    ) -> Result<Terms> {
        if !formula.is_exact() {
            return Err(Error::Inexact("a model's coefficients must be exact, with no O(p^n)".into()));
        }
        let names = formula.variables();
        // As in a table, letter case is ignored, unless the formula itself tells the two spellings apart.
        let input = |name: &String| {
            let variables = inputs.variables();
            let alike = |other: &String| other.eq_ignore_ascii_case(name) && !names.contains(other);
            variables.iter().position(|other| other == name).or_else(|| variables.iter().position(alike))
        };
        let mut roles = Vec::new();
        for name in names {
            let is_listed = self.parameters.as_ref().is_some_and(|listed| listed.contains(name));
            roles.push(match input(name).filter(|_| !is_listed) {
                Some(place) => (false, place),
                None if !is_listed && table.columns().iter().any(|column| column.name() == name) => {
                    return Err(Error::Name(format!(
                        "the model uses `{name}`, a column that is not an input"
                    )));
                }
                None => (true, self.place(name, parameters)?),
            });
        }
        let mut terms = BTreeMap::<Monomial, Vec<_>>::new();
        for (monomial, c) in formula.exact.terms() {
            let part = |of_parameters: bool| {
                let factors = monomial.factors().filter(|(i, _)| roles[*i].0 == of_parameters);
                factors.fold(Monomial::default(), |part, (i, k)| part.times(&Monomial::power(roles[i].1, k)))
            };
            terms.entry(part(true)).or_default().push((part(false), c.clone()));
        }
        Ok(terms.into_iter().map(|(monomial, terms)| (monomial, Sparse::new(&Rationals, terms))).collect())
    }

    fn generate(
        &self,
        degree: u32,
        prefix: &str,
        inputs: &Inputs,
        parameters: &mut Vec<String>,
    ) -> Result<Terms> {
        let mut monomials = monomials(inputs.variables().len(), degree, &PARAMETERS)?;
        monomials.rotate_left(1);
        let features: Vec<_> =
            monomials.into_iter().map(|m| Sparse::new(&Rationals, [(m, Rational::ONE)])).collect();
        let label = |feature: &Sparse<Rational>| match feature.degree() {
            0 => format!("{prefix} b"),
            _ => format!("{prefix} w {}", Polynomial::new(inputs.names.clone(), feature.clone())),
        };
        let taken = if self.parameters.is_some() { Vec::new() } else { parameters.clone() };
        let names = Inputs::new(taken.iter().cloned().chain(features.iter().map(label)));
        let term =
            |(name, feature): (&String, _)| Ok((Monomial::power(self.place(name, parameters)?, 1), feature));
        names.variables()[taken.len()..].iter().zip(features).map(term).collect()
    }
}
