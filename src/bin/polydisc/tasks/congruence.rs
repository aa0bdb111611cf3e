//! The solutions of equations modulo any integer.

use polydisc::{BigUint, Congruence, Error, Rational, ResidueClass};

use crate::answer::Answer;
use crate::error::Result;
use crate::fields::{Fields, missing};
use crate::json::{Value, json};
use crate::options::options;
use crate::settings::Settings;
use crate::task::Task;
use crate::values::Number;
use crate::watch::{interruptible, limited};

const CLASSES: usize = 100;
/// The limit on the words in the list, which is held whole. The default number of classes is always within it.
const LISTED_WORDS: u64 = 1 << 24;

options! {
    pub struct SolveCongruence {
        /// Polynomials or equations, such as 'x^2 + y^2 = 1'
        #[arg(required = true, value_name = "POLYNOMIAL")]
        polynomials: Vec<String> = Fields::required,
        /// Any positive integer, such as 360 or 2^100. Write large primes as factors of a product
        #[arg(long, required = true, value_name = "INTEGER")]
        modulus: Option<Number>,
        /// The most residue classes to list [default: 100]
        #[arg(long, value_name = "COUNT")]
        classes: Option<usize>,
    }
}

impl Task for SolveCongruence {
    fn solve(&self, settings: &Settings, answer: &mut Answer) -> Result<()> {
        if settings.field()?.is_some() {
            return Err("a congruence has a `modulus`, so leave out `p` and `field`".into());
        }
        let text = &self.modulus.as_ref().ok_or_else(|| missing("modulus"))?.0;
        let modulus: Rational = text.parse().map_err(|error| format!("in `modulus`: {error}"))?;
        let congruence =
            Congruence::new(&settings.parser()?.polynomials(&self.polynomials)?, modulus.clone())?;
        let (most, dimension) = (self.classes.unwrap_or(CLASSES), congruence.variables().len());
        let congruence = limited!(congruence.factors(written_factors(text)), settings, evaluations, observe);
        let (solutions, classes, complete) = answer.timed(|| {
            interruptible(|| {
                let solutions = congruence.solve();
                // There are no more classes than solutions.
                check_list(
                    solutions.count().cloned().unwrap_or_default().min(most.into()),
                    dimension,
                    &modulus,
                )?;
                let mut all = solutions.classes();
                let classes = Vec::from_iter(all.by_ref().take(most));
                let complete = all.is_complete();
                drop(all);
                Ok((solutions, classes, complete))
            })
        })?;
        let (variables, count) = (congruence.variables(), solutions.count().map(ToString::to_string));
        if answer.is_json {
            let class = |it: &ResidueClass| json! {"residues": Value::strings(&it.residues), "moduli": Value::strings(&it.moduli)};
            let classes = Value::from_iter(classes.iter().map(class));
            answer.fields(json! {"variables": variables.to_vec(), "count": count, "classes": classes, "classes_complete": complete});
            solutions.reason().into_iter().for_each(|reason| answer.fields(json! {"reason": reason}));
            return Ok(());
        }
        answer.lines(classes.iter().filter(|_| !variables.is_empty()).map(|class| match variables {
            [name] => format!("{name} = {class}"),
            names => format!("({}) = {class}", names.join(", ")),
        }));
        let listed = format!("{} class{}", classes.len(), if classes.len() == 1 { "" } else { "es" });
        answer.line(match count.as_deref() {
            None => format!("undecided: {}", solutions.reason().unwrap_or_default()),
            Some("0") => "no solutions (proved)".into(),
            Some("1") => "1 solution".into(),
            Some(count) if complete => format!("{count} solutions, in {listed}"),
            Some(count) if classes.is_empty() => format!("{count} solutions"),
            Some(count) => format!("{count} solutions, in the {listed} above and others"),
        });
        Ok(())
    }
}

/// Each coordinate of a class has a residue and a modulus, and a number takes three words beside its digits, 19 to a word.
fn check_list(classes: BigUint, dimension: usize, modulus: &Rational) -> Result<()> {
    let words = classes * (2 * dimension * (3 + modulus.to_string().len().div_ceil(19)));
    if words <= LISTED_WORDS.into() {
        return Ok(());
    }
    let what = "the size in words of the classes to list";
    Err(Error::TooLarge { what, found: words.to_string(), limit: LISTED_WORDS }.into())
}

/// The numbers that a product is written with: what stands in brackets, and between the signs `*` outside them.
fn written_factors(text: &str) -> Vec<Rational> {
    let text = format!("{}*", text.replace("**", "^"));
    let (mut pieces, mut opened, mut start) = (Vec::new(), Vec::new(), 0);
    for (at, sign) in text.char_indices() {
        match sign {
            '(' => opened.push(at + 1),
            ')' => pieces.extend(opened.pop().map(|from| &text[from..at])),
            '*' | '·' | '×' if opened.is_empty() => {
                pieces.push(&text[std::mem::replace(&mut start, at + sign.len_utf8())..at])
            }
            _ => {}
        }
    }
    pieces.into_iter().filter_map(|piece| piece.parse().ok()).collect()
}
