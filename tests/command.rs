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

fn answer_text(line: &str) -> String {
    String::from_utf8(polydisc(&["run"], line.as_bytes()).stdout).unwrap()
}

#[test]
fn json_keeps_its_digits_and_its_order() {
    let (id, two_to_200) = (
        r#"{"z": [1.50, 1e999], "a": 123456789012345678901234567890}"#,
        "1606938044258990275541962092341162602522202993782792835301376",
    );
    // Seventeen digits are more than one exact division can round correctly.
    let float = "0.21291890726713458";
    let discs = format!(
        r#"[{{"centre": [{two_to_200}], "digits": ["inf"]}}, {{"centre": [0], "digits": [{float}]}}]"#
    );
    let found = answer_text(&format!(
        r#"{{"task": "norm", "p": 2, "polynomials": ["x"], "discs": {discs}, "id": {id}}}"#
    ));
    let expected = format!(r#"{{"id":{id},"variables":["x"],"valuations":[[200],[{float}]],"seconds":"#);
    assert!(found.starts_with(&expected), "{found}");

    let found = answer_text(
        r#"{"id": null, "task": "roots", "p": 170141183460469231731687303715884105727, "polynomials": ["x"]}"#,
    );
    let expected = r#"{"id":null,"variables":["x"],"roots":[{"centre":["0"],"digits":["inf"],"multiplicity":1}],"complete""#;
    assert!(found.starts_with(expected), "{found}");

    let found = answer_text(
        r#"{"task": "minimise", "p": 2, "objective": "|x|", "tolerance": 0.100000000000000000001}"#,
    );
    assert!(found.contains(r#""100000000000000000001/1000000000000000000000""#), "{found}");
    for p in ["2.0", "2e0", "1e999"] {
        let found = answer_text(&format!(r#"{{"task": "roots", "p": {p}, "polynomials": ["x"]}}"#));
        assert!(found.contains(&format!("in `p` ({p}): a float may have lost digits")), "{found}");
    }
}

#[test]
fn an_option_that_the_method_ignores_is_refused() {
    for (name, method, fields) in [
        ("memory", "greedy", json!({"memory": 1})),
        ("memory", "random", json!({"memory": 1})),
        ("memory", "gradient", json!({"memory": 1})),
        ("degree", "doo", json!({"radii": "real", "options": {"degree": 2}})),
        ("every_coordinate", "mcts", json!({"radii": "real", "options": {"every_coordinate": true}})),
        ("merge_transpositions", "mcts", json!({"options": {"merge_transpositions": false}})),
    ] {
        let mut problem =
            json!({"task": "minimise", "p": 2, "objective": "|x|^2 - |x|", "optimiser": method});
        problem.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        let error = answer(problem)["error"].to_string();
        assert!(error.contains(&format!("`{name}`")) && error.contains(method), "{name}: {error}");
    }
    for (arguments, message) in [
        ("minimise -p2 |x| --optimiser greedy --memory 1", "`memory` is not for greedy"),
        ("soluble -p2 x^2+y^2 --projective --domain Zp", "`domain` does not apply to a `projective` problem"),
        ("plot heat-map -p2 |x-y| --end 0", "`end` is only for a path, not for heat-map"),
        ("plot search -p2 |x| --option width=1", "mcts: unknown field `width`"),
    ] {
        let output = polydisc(&Vec::from_iter(arguments.split(' ')), b"");
        assert!(String::from_utf8_lossy(&output.stderr).contains(message), "{output:?}");
    }
    printed(&["minimise", "-p2", "|x|", "--optimiser", "mcts", "--memory", "1"]);
}

#[test]
fn patience_steers_a_monte_carlo_search() {
    for black_box in [true, false] {
        let [hasty, patient] = [0, 8].map(|patience| {
            answer(json!({
                "task": "minimise", "p": 3, "objective": "|x^2 - y^3 - 7| + |x*y - 5|", "optimiser": "mcts", "evaluations": 500,
                "black_box": black_box, "options": {"patience": patience}, "history": true,
            }))
        });
        assert_ne!(hasty["history"], patient["history"], "{hasty}");
    }
}

#[test]
fn an_answer_says_when_a_name_is_the_fields_own() {
    for (task, text) in [("roots", "x^2+1"), ("soluble", "x+1"), ("factor", "x+1"), ("minimise", "|x-1|")] {
        let over = |field| printed(&[task, "--field", field, text]);
        assert!(over("Q_3[x]/(x^2+1)").contains("no variable, since x is a generator of"), "{task}");
        assert!(!over("Q_3[w]/(w^2+1)").contains("note"), "{task}");
    }
}

#[test]
fn an_infeasible_problem_says_where_it_looked() {
    let problem = ["minimise", "-p3", "|x-1|", "--subject-to", "x^2=1/9"];
    let text = printed(&problem);
    assert!(text.contains("nothing in the start meets") && text.contains("the integers of Q_3"), "{text}");
    let text = printed(&[&problem[..], &["--start", "1 + O(3^2)"]].concat());
    assert!(text.contains("start        x = 1 + O(3^2)"), "{text}");
}

#[test]
fn the_status_says_what_optimal_means() {
    for (arguments, status) in [
        ("-|x|", "optimal"),
        ("|x^2-2| --precision 5", "optimal among radii down to 7^-5"),
        ("|x^2-2| --tolerance 1/49", "optimal, to within 1/49"),
    ] {
        let text = printed(&Vec::from_iter(["minimise", "-p7"].into_iter().chain(arguments.split(' '))));
        assert!(text.contains(&format!("status       {status}\n")), "{text}");
    }
}

/// Sends Ctrl-C to a batch, after the shell has run `setup`, during a search of at most `seconds`.
#[cfg(target_os = "linux")]
fn interrupt(setup: &str, seconds: u32) -> (std::process::ExitStatus, Value) {
    let mut shell = Command::new("env");
    shell.args([
        "--default-signal=INT",
        "sh",
        "-c",
        &format!("{setup}; exec \"$0\" run"),
        env!("CARGO_BIN_EXE_polydisc"),
    ]);
    let mut child = shell.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let search = json!({"task": "minimise", "p": 5, "objective": LONG_SEARCH, "precision": 500, "optimiser": "mcts", "time_limit": seconds});
    writeln!(child.stdin.take().unwrap(), "{}\n{search}", norm_of("x", json!([]))).unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    lines.next();
    std::thread::sleep(std::time::Duration::from_secs(1));
    Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
    let answer = lines.next().unwrap().unwrap().parse().unwrap();
    (child.wait().unwrap(), answer)
}

#[test]
#[cfg(target_os = "linux")]
fn ctrl_c_prints_the_best_and_ends_by_the_signal_unless_it_is_ignored() {
    let (status, found) = interrupt("true", 60);
    assert_eq!(
        (std::os::unix::process::ExitStatusExt::signal(&status), &found["stop"]),
        (Some(2), &json!("cancelled"))
    );
    let (status, found) = interrupt("trap '' INT", 2);
    assert_eq!((status.code(), &found["stop"]), (Some(0), &json!("out of time")));
}
