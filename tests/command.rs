//! The command, run as a user runs it.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Output, Stdio};

use serde_json::{Value, json};

fn start(arguments: &[&str]) -> Child {
    let mut command = Command::new(env!("CARGO_BIN_EXE_polydisc"));
    command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command.spawn().unwrap()
}

fn polydisc(arguments: &[&str], input: &[u8]) -> Output {
    let mut child = start(arguments);
    child.stdin.take().unwrap().write_all(input).unwrap();
    child.wait_with_output().unwrap()
}

fn printed(arguments: &[&str]) -> String {
    let output = polydisc(arguments, b"");
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

fn answers(output: &Output) -> Vec<Value> {
    output.stdout.lines().map(|line| serde_json::from_str(&line.unwrap()).unwrap()).collect()
}

fn answer(problem: Value) -> Value {
    answers(&polydisc(&["run"], problem.to_string().as_bytes())).remove(0)
}

fn norm_of(polynomial: &str, discs: Value) -> Value {
    json!({"task": "norm", "p": 2, "polynomials": [polynomial], "discs": discs})
}

#[test]
fn norms_print_as_powers_of_p() {
    assert_eq!(
        printed(&["norm", "-T^2 + 1", "T", "-p2", "--on", "-1 + O(2^3)"]),
        "|−T^2 + 1| = 2^-4  on T = 7 + O(2^3)\n|T| = 1  on T = 7 + O(2^3)\n"
    );
}

#[test]
fn a_parse_error_points_at_the_place() {
    let output = polydisc(&["norm", "-p", "3", "x + ?"], b"");
    assert_eq!(output.status.code(), Some(1));
    assert_eq!(output.stderr, b"error: unexpected `?` at character 5\n  x + ?\n      ^\n");
}

#[test]
fn digits_of_every_kind_come_back_in_kind() {
    let digits = json!([3, "1/3", 0.1, "inf"]);
    let discs = digits.as_array().unwrap().iter().map(|d| json!({"centre": [0], "digits": [d]})).collect();
    assert_eq!(answer(norm_of("x", discs))["valuations"], json!([[3], ["1/3"], [0.1], ["inf"]]));
}

#[test]
fn an_inexact_centre_gives_only_the_norms_that_it_fixes() {
    let discs = json!([{"centre": ["1 + O(2^5)"], "digits": ["inf"]}, "O(2^1)"]);
    assert_eq!(answer(norm_of("x + 3", discs.clone()))["valuations"], json!([[2], [0]]));
    assert!(answer(norm_of("x - 1", discs))["error"].as_str().unwrap().contains("known digits"));
}

#[test]
fn bad_lines_get_errors_and_later_lines_still_run() {
    let mut misspelt = norm_of("x", json!([]));
    (misspelt["id"], misspelt["sed"]) = (json!([7]), json!(1));
    let float_centre = norm_of("x", json!([{"centre": [0.1], "digits": [1]}]));
    let good = norm_of("2x", json!(["O(2^0)"]));
    let lines = format!("\u{feff}{misspelt}\r\n\n{{\n[]\n{float_centre}\n");
    let output = polydisc(&["run"], &[lines.as_bytes(), b"\xff\n", good.to_string().as_bytes()].concat());
    let answers = answers(&output);
    assert_eq!((output.status.code(), answers.len()), (Some(1), 6));
    for (answer, cause) in answers.iter().zip(["`sed`", "not JSON", "object", "float", "UTF-8"]) {
        assert!(answer["error"].as_str().unwrap().contains(cause), "{answer}");
    }
    assert_eq!((&answers[0]["id"], &answers[1]["line"]), (&json!([7]), &json!(3)));
    assert_eq!(answers[5]["valuations"], json!([[1]]));
}

#[test]
fn answers_come_at_once_and_a_closed_pipe_ends_the_run_quietly() {
    let (mut child, problem) = (start(&["run"]), norm_of("4", json!(["0"])));
    let (mut input, mut line) = (child.stdin.take().unwrap(), String::new());
    input.write_all(format!("{problem}\n").as_bytes()).unwrap();
    BufReader::new(child.stdout.take().unwrap()).read_line(&mut line).unwrap();
    assert!(line.contains("[[2]]"), "{line}");
    // A process that another test is starting may hold the pipe open for a moment, so keep asking.
    while input.write_all(format!("{problem}\n").as_bytes()).is_ok() {}
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr.len()), (Some(1), 0));
}

/// A problem that takes far more than a few evaluations.
const LONG_SEARCH: &str =
    "|a^3 + b^3 + c^3 + d^3 - 1234567| + |a*b*c*d - 7654321| + |a^2 + b^2*c - d^5 - 99|";

#[test]
fn minimising_prints_a_root_and_what_is_proved() {
    let text = printed(&["minimize", "-p", "2", "|T^2 - 1|", "--start", "-1 + O(2^2)", "--precision", "6"]);
    assert!(text.starts_with("best         T = ") && text.contains("status       optimal"), "{text}");
    let answer: Value = printed(&["minimise", "-|x|", "-p", "3", "--json"]).parse().unwrap();
    assert_eq!((&answer["value"], &answer["lower_bound"]), (&json!("-1"), &json!("-1")));
}

#[test]
fn every_optimiser_takes_its_own_options_only() {
    let mcts = json!({"exploration": 0.5, "backup": "best", "commit_after": 50, "commit": "mean"});
    for (name, options) in [
        ("doo", json!({"degree": 2})),
        ("greedy", json!({"width": 1})),
        ("mcts", mcts),
        ("random", json!({})),
    ] {
        let mut problem = json!({
            "task": "minimise", "p": 2, "objective": "|x - 1|", "variables": ["x", "unused"], "precision": 2,
            "start": {"centre": ["1 + O(2^9)", 0], "digits": [1, 0]}, "tolerance": 0.25,
            "optimiser": name, "options": options, "history": true,
        });
        let found = answer(problem.clone());
        assert_eq!((&found["tolerance"], &found["history"][0]), (&json!("1/4"), &json!([1, 0.5])), "{found}");
        assert_eq!(found["best"]["digits"].as_array().unwrap().len(), 2);
        problem["options"]["speed"] = json!(1);
        assert!(answer(problem)["error"].as_str().unwrap().contains("`speed`"));
    }
}

#[test]
fn a_spent_budget_is_reported_and_kept_to() {
    let found = answer(json!({"task": "minimise", "p": 5, "objective": LONG_SEARCH, "evaluations": 40}));
    assert_eq!(found["status"], "budget");
    assert!(found["evaluations"].as_u64().unwrap() <= 40);
}

#[test]
fn everywhere_names_the_places_that_fail() {
    assert_eq!(printed(&["soluble", "--everywhere", "x^2 + y^2 = -3"]), "insoluble over R, Q_3\n");
    assert_eq!(printed(&["soluble", "--everywhere", "2y^2 = x^4 - 17"]), "soluble over R and every Q_p\n");
    let mut problem = json!({"task": "soluble", "everywhere": true, "polynomials": ["x^2 + y^2 = 21"]});
    assert_eq!(answer(problem.clone())["failing"], json!(["Q_3", "Q_7"]));
    problem["p"] = 5.into();
    assert_eq!(answer(problem)["error"], "`everywhere` checks every prime, so leave out `p`");
    assert!(!polydisc(&["soluble", "x^2 + y^2 = 21"], b"").status.success());
}
