//! Choosing how categories and missing cells enter a formula.

use rustc_hash::FxHashSet;

use super::Inputs;
use super::factor::{Effects, Factor};
use super::reading::Reading;
use crate::arith::Rational;
use crate::error::Result;
use crate::learn::decimals::exactly_rounded;
use crate::sort::Arrange;
use crate::table::{Column, Table};

/// The most levels that become indicators. A p-adic wire has no use for learned numbers, so it gets more.
const FEW_LEVELS: usize = 4;
const PADIC_LEVELS: usize = 8;
/// The standard deviations by which an effect must be beyond chance.
const SIGNIFICANT: f64 = 3.5;
/// An indicator of fewer gaps would only learn their rows by heart.
const FEWEST_GAPS: f64 = 5.0;
const SWEEPS: usize = 10;
/// Each factor is tried along this many carriers at most, the strongest, so that a wide table takes no quadratic work.
const CARRIERS: usize = 64;
/// The digits in which the first numbers of levels differ.
const DIGITS: f64 = 4.0;

/// A column that is read, before it is known what it explains.
struct Source<'a> {
    column: &'a Column,
    /// How it is read, if it holds numbers.
    number: Option<Reading>,
    /// Its levels, or its gaps if it holds numbers and has any.
    factor: Option<Factor>,
}

impl<'a> Source<'a> {
    fn of(column: &'a Column, is_padic: bool) -> Result<Self> {
        if column.is_categorical() {
            return Ok(Self { column, number: None, factor: Some(Factor::of(column)) });
        }
        // A p-adic number may be too large for a float, and a mean is near none in particular.
        let (fill, had_gaps) = if is_padic {
            (column.has_gaps().then_some(Rational::ZERO), column.has_gaps())
        } else {
            let mut values = column.reals_or_missing()?;
            values.retain(|x| !x.is_nan());
            ((!values.is_empty()).then(|| mean(&values)), values.len() < column.len())
        };
        let number = fill.map_or(Reading::Number, |fill| Reading::Filled { fill, had_gaps });
        Ok(Self { column, number: Some(number), factor: had_gaps.then(|| Factor::of_gaps(column)) })
    }
}

/// The mean, to the digits that their spread calls for.
fn mean(values: &[f64]) -> Rational {
    let mean = values.iter().map(|x| x / values.len() as f64).sum::<f64>();
    let spread = values.iter().map(|x| (x - mean).abs()).fold(0.0, f64::max);
    exactly_rounded(mean, 4 + (mean.abs() / spread).log10().clamp(0.0, 12.0) as usize)
}

impl Inputs {
    /// The table without the rows in which a mean would stand in for a number with nothing to say so, unless they are
    /// most. A formula would be bent to fit them.
    pub(crate) fn without_filled_rows(&self, table: &Table) -> Result<Option<Table>> {
        let variables = || self.columns.iter().zip(&self.readings);
        let marked = FxHashSet::from_iter(variables().filter(|it| *it.1 == Reading::Missing).map(|it| it.0));
        let mut rows = Vec::from_iter(0..table.rows());
        for (name, reading) in variables() {
            if matches!(reading, Reading::Filled { had_gaps: true, .. }) && !marked.contains(name) {
                let values = table.column(name)?.reals_or_missing()?;
                rows.retain(|&row| !values[row].is_nan());
            }
        }
        (table.rows().div_ceil(2)..table.rows())
            .contains(&rows.len())
            .then(|| table.select(&rows))
            .transpose()
    }

    /// The variables through which these columns enter formulas for some responses: a real target, or the named
    /// indicators of classes. Each column's first variable keeps its place, and any more follow.
    pub(crate) fn encoded(
        &self,
        table: &Table,
        responses: &[(String, Vec<f64>)],
        is_padic: bool,
    ) -> Result<Self> {
        if self.readings.iter().any(|reading| *reading != Reading::Number) {
            return Ok(self.clone());
        }
        let source = |name: &String| Source::of(table.column(name)?, is_padic);
        let sources = self.columns.iter().map(source).collect::<Result<Vec<_>>>()?;
        let factors = Vec::from_iter(sources.iter().filter_map(|source| source.factor.as_ref()));
        let mut columns = Vec::new();
        for source in sources.iter().filter(|_| !is_padic && !factors.is_empty()) {
            columns.extend(source.number.as_ref().map(|number| number.reals(source.column)).transpose()?);
        }
        let effects =
            Vec::from_iter(responses.iter().map(|response| clearest(&response.1, &factors, &columns)));

        let (mut first, mut more, mut place) = (Vec::new(), Vec::new(), 0);
        for (Source { number, factor, .. }, name) in sources.iter().zip(&self.columns) {
            let mut own = Vec::from_iter(number.clone().map(|number| (String::new(), number)));
            if let Some(factor) = factor {
                let effects =
                    responses.iter().zip(&effects).map(|(response, all)| (&response.0, &all[place]));
                let mut real = effects.filter(|(_, effects)| effects.significance > SIGNIFICANT);
                if number.is_some() {
                    own.extend(
                        (is_padic || real.next().is_some() && factor.sums(|_| 1.0)[1] >= FEWEST_GAPS)
                            .then(|| ("missing".into(), Reading::Missing)),
                    );
                } else if is_padic || factor.levels.len() <= FEW_LEVELS {
                    own.extend(indicators(factor));
                } else {
                    own.extend(real.map(|(class, Effects { steps, common, .. })| {
                        (
                            class.clone(),
                            factor.numbered(&Vec::from_iter(steps.iter().map(|x| common + x)), DIGITS),
                        )
                    }));
                }
                place += 1;
            }
            // Numbers for levels that differ only by chance would let a formula learn the rows by heart.
            let idle = || (String::new(), Reading::Levels { numbers: Vec::new(), other: Rational::ZERO });
            let mut own = own.into_iter();
            first.push((name, own.next().unwrap_or_else(idle)));
            more.extend(own.map(|variable| (name, variable)));
        }
        first.extend(more);
        let name = |(column, (suffix, _)): &(&String, (String, _))| format!("{column} {suffix}");
        let names = Self::new(first.iter().map(name)).names;
        let (columns, readings) = first.into_iter().map(|(column, own)| (column.clone(), own.1)).unzip();
        Ok(Self { columns, readings, names })
    }
}

/// Those of the commonest levels. Of two levels, one says it all.
fn indicators(factor: &Factor) -> impl Iterator<Item = (String, Reading)> {
    let (counts, mut levels) = (factor.sums(|_| 1.0), Vec::from_iter(0..factor.levels.len()));
    levels.arrange_by(|&a, &b| counts[b].total_cmp(&counts[a]));
    levels.truncate(if levels.len() <= 2 { 1 } else { PADIC_LEVELS });
    let name = |level: &str| if level.is_empty() { "missing".into() } else { level.into() };
    levels.into_iter().map(move |level| (name(&factor.levels[level]), factor.indicator(level)))
}

/// Each factor's effects as a term of a sum, or as a factor of a product of powers if that is clearer.
fn clearest(response: &[f64], factors: &[&Factor], columns: &[Vec<f64>]) -> Vec<Effects> {
    let logs = |values: &[f64]| values.iter().map(|x| (*x > 0.0).then(|| x.ln())).collect::<Option<Vec<_>>>();
    let fit = |response: &[f64], read: &dyn Fn(&Vec<f64>) -> Vec<f64>| {
        let carriers = columns.iter().map(read).filter_map(standardised);
        backfit(response, factors, &Vec::from_iter([vec![1.0; response.len()]].into_iter().chain(carriers)))
    };
    let sums = fit(response, &Vec::clone);
    let Some(response) = logs(response).filter(|_| !factors.is_empty()) else { return sums };
    let products = fit(&response, &|column| logs(column).unwrap_or_else(|| column.clone()));
    let clearer = |(sum, product): (Effects, Effects)| match product.significance > sum.significance {
        true => Effects { steps: product.steps.iter().map(|x| x.exp()).collect(), common: 0.0, ..product },
        false => sum,
    };
    sums.into_iter().zip(products).map(clearer).collect()
}

fn standardised(mut values: Vec<f64>) -> Option<Vec<f64>> {
    let rows = values.len() as f64;
    let mean = values.iter().sum::<f64>() / rows;
    let spread = (values.iter().map(|x| (x - mean).powi(2)).sum::<f64>() / rows).sqrt();
    values.iter_mut().for_each(|x| *x = (*x - mean) / spread);
    spread.is_normal().then_some(values)
}

/// Each factor's clearest effects on what the rest of an additive model leaves: on its mean, or on its slope along a
/// carrier. The carriers have mean square 1, and the first is constant.
fn backfit(response: &[f64], factors: &[&Factor], carriers: &[Vec<f64>]) -> Vec<Effects> {
    let (mut rest, rows) = (response.to_vec(), response.len() as f64);
    let mut steps = Vec::from_iter(factors.iter().map(|factor| vec![0.0; factor.levels.len()]));
    let shift = |rest: &mut [f64], factor: &Factor, steps: &[f64], sign: f64| {
        rest.iter_mut().zip(&factor.codes).for_each(|(y, &level)| *y += sign * steps[level]);
    };
    let mut slopes = vec![0.0; carriers.len()];
    for _ in 0..SWEEPS {
        for (carrier, total) in carriers.iter().zip(&mut slopes) {
            let slope = carrier.iter().zip(&rest).map(|(x, y)| x * y).sum::<f64>() / rows;
            rest.iter_mut().zip(carrier).for_each(|(y, x)| *y -= slope * x);
            *total += slope;
        }
        for (factor, steps) in factors.iter().zip(&mut steps) {
            shift(&mut rest, factor, steps, 1.0);
            *steps = factor.effects(&rest, &carriers[0]).steps;
            shift(&mut rest, factor, steps, -1.0);
        }
    }
    let mut tried = Vec::from_iter(0..carriers.len());
    tried[1..].arrange_by(|&a, &b| slopes[b].abs().total_cmp(&slopes[a].abs()));
    tried.truncate(CARRIERS);
    tried.sort_unstable();
    let clearest = |(factor, steps): (&&Factor, &Vec<f64>)| {
        let mut own = rest.clone();
        shift(&mut own, factor, steps, 1.0);
        let along = |&carrier: &usize| {
            let effects = factor.effects(&own, &carriers[carrier]);
            Effects { common: effects.common + slopes[carrier], ..effects }
        };
        let all = tried.iter().map(along);
        all.max_by(|a, b| a.significance.total_cmp(&b.significance)).expect("one carrier is constant")
    };
    factors.iter().zip(&steps).map(clearest).collect()
}
