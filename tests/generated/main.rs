//! Every parser reads or refuses generated text, and never panics. What is read prints as something that reads back.
//!
//! `POLYDISC_INPUTS=1000000 cargo test --release --test generated -- --nocapture` tries more, and names slow inputs.

mod models;
mod text;

use std::io::{BufRead, BufReader, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use polydisc::*;
use text::Writer;

/// A value that prints longer than this may be past a limit when it is read again.
const SHORT: usize = 1000;

/// Gives sentences of a rule to `read`, which says whether it took them.
fn try_all(rule: &str, read: impl FnMut(&str) -> bool) {
    try_written(rule, |writer| writer.text(rule), read);
}

fn try_written(rule: &str, write: impl Fn(&mut Writer) -> String, mut read: impl FnMut(&str) -> bool) {
    let count = std::env::var("POLYDISC_INPUTS").map_or(1000, |count| count.parse().unwrap());
    let (mut taken, mut failures) = (0, Vec::new());
    for seed in 0..count {
        let (text, start) = (write(&mut Writer::new(seed)), Instant::now());
        match catch_unwind(AssertUnwindSafe(|| read(&text))) {
            Ok(is_taken) => taken += u64::from(is_taken),
            Err(_) => failures.push(text.clone()),
        }
        if start.elapsed() > Duration::from_secs(1) {
            println!("{rule}: {:.1?} for {text:?}", start.elapsed());
        }
        if failures.len() == 10 {
            break;
        }
    }
    println!("{rule}: {taken} of {count} were read");
    assert!(failures.is_empty(), "{failures:#?}");
    assert!((count / 20..count).contains(&taken), "the inputs should be both good and bad");
}

/// Whether there is a value. If there is, and it is short, its text must read back as an equal one.
fn reads_back<T>(text: &str, read: impl Fn(&str) -> Result<T>) -> bool
where
    T: std::fmt::Display + std::fmt::Debug + PartialEq,
{
    let Ok(value) = read(text) else { return false };
    let printed = value.to_string();
    if printed.len() <= SHORT {
        assert_eq!(read(&printed), Ok(value));
    }
    true
}

#[test]
fn numbers() {
    try_all("number", |text| {
        reads_back(text, str::parse::<Valuation>) & reads_back(text, str::parse::<Rational>)
    });
}

#[test]
fn padic_numbers() {
    let q5 = Qp::new(5).unwrap();
    try_all("padic", |text| reads_back(text, |text| Padic::parse(&q5, text)));
}

#[test]
fn polynomials() {
    try_all("equation", |text| {
        let Ok(f) = text.parse::<Polynomial>() else { return false };
        let parser = Parser::new().variables(f.variables()).unwrap();
        reads_back(text, |text| parser.polynomial(text))
    });
}

#[test]
fn expressions() {
    try_all("expression", |text| {
        let Ok(objective) = text.parse::<Expression>() else { return false };
        let parser = Parser::new().variables(objective.variables()).unwrap();
        let printed = objective.to_string();
        assert!(printed.len() > SHORT || parser.expression(&printed).is_ok(), "{printed}");
        true
    });
}

#[test]
fn labels_and_lists() {
    let declared = Parser::new().variables(["x", "y", "z"]).unwrap();
    try_all("statement", |text| {
        declared.polynomials([text]).is_ok() | Parser::new().polynomials([text]).is_ok()
    });
}

#[test]
fn constraints() {
    try_all("constraint", |text| text.parse::<Constraint>().is_ok());
}

#[test]
fn polynomials_over_extensions() {
    let parser = Parser::new().over(&"Q5[w]/(w^2 - 5)".parse::<Extension>().unwrap()).unwrap();
    try_all("over w", |text| parser.polynomial(text).is_ok());
}

#[test]
fn fields() {
    try_all("field", |text| reads_back(text, str::parse::<AnyField>));
}

#[test]
fn polydiscs() {
    let (q5, laurent) = (Qp::new(5).unwrap(), Laurent::ramified(9, 2).unwrap());
    let extension: Extension = "Q5[w]/(w^2 - 5)".parse().unwrap();
    try_all("polydisc", |text| {
        reads_back(text, |text| Polydisc::parse(&q5, text))
            | reads_back(text, |text| Polydisc::parse(&laurent, text))
            | reads_back(text, |text| Polydisc::parse(&extension, text))
    });
}

#[test]
fn tables() {
    let rule = Rule::Padic("x + y".parse().unwrap());
    let sum = Predictor::new(&Qp::new(5).unwrap(), Inputs::new(["x", "y"]), [("z", rule)]).unwrap();
    try_all("table", |text| {
        let Ok(table) = text.parse::<Table>() else { return false };
        for column in table.columns() {
            assert_eq!(column.cells().len(), table.rows());
            let _ = (column.numbers(), column.reals(), column.is_text(), column.has_decimals());
        }
        let _ = (Inputs::with_categories(&table, ["y"]), sum.predict(&table));
        Inputs::all_but(&table, ["y"]).is_ok()
    });
}

fn encodes(text: &str) -> bool {
    let Ok(codes) = text.parse().and_then(Encoding::new) else { return false };
    codes
        .hierarchy()
        .nodes()
        .for_each(|node| assert_eq!(codes.decode_disc(&codes.disc(node)), Ok(Some(node))));
    true
}

#[test]
fn newick_trees() {
    try_all("newick", encodes);
}

#[test]
fn nexus_files() {
    try_all("nexus", encodes);
}

#[test]
fn parent_tables() {
    try_all("parents", encodes);
}

#[test]
fn taxonomy_dumps() {
    try_all("dump", encodes);
}

#[test]
fn batch_lines() {
    run_all("problem", r#""evaluations":8,"#);
}

#[test]
fn batch_lines_with_equations_and_constraints() {
    run_all("equations", r#""evaluations":8,"#);
}

#[test]
fn batch_lines_that_fit() {
    run_all("fit", "");
}

/// Gives sentences of a rule to `polydisc run`, each with a time limit and any other `budget`.
fn run_all(rule: &str, budget: &str) {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("mixed.csv"), models::mixed(24)).unwrap();
    std::fs::write(folder.path().join("tree.nwk"), models::TREE).unwrap();
    let start = || {
        let mut command = Command::new(env!("CARGO_BIN_EXE_polydisc"));
        command.arg("run").current_dir(&folder);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        (BufReader::new(child.stdout.take().unwrap()), child)
    };
    let (mut answers, mut child) = start();
    try_all(rule, |text| {
        // The budget is added after the damage, so that every problem keeps it.
        let line = format!("{{{budget}\"time_limit\":0.05,{}\n", text.replace('\n', " "));
        child.stdin.as_mut().unwrap().write_all(line.as_bytes()).unwrap();
        let mut answer = String::new();
        if answers.read_line(&mut answer).unwrap() == 0 {
            let status = child.wait();
            (answers, child) = start();
            panic!("the command ended with {status:?}");
        }
        !serde_json::from_str::<std::collections::BTreeMap<String, serde::de::IgnoredAny>>(&answer)
            .unwrap()
            .contains_key("error")
    });
    child.wait().unwrap();
}
