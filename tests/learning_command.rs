//! `fit`, `discover` and `predict`, as a user runs them.

mod discs;

use std::path::Path;
use std::process::Command;

/// The standard output, or else the message.
fn run(folder: &Path, arguments: &str) -> Result<String, String> {
    let output = Command::new(env!("CARGO_BIN_EXE_polydisc"))
        .current_dir(folder)
        .args(arguments.split(' '))
        .output()
        .unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    if output.status.success() { Ok(text(output.stdout)) } else { Err(text(output.stderr)) }
}

fn folder_with(files: &[(&str, &str)]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, text)| std::fs::write(folder.path().join(name), text).unwrap());
    folder
}

#[test]
fn a_fit_is_scored_drawn_saved_and_used() {
    let rows: String =
        (1..=40).map(|x| format!("{x};{}\n", if x % 10 == 0 { 1 } else { 3 * x - 2 })).collect();
    let folder = folder_with(&[
        ("data.csv", &format!("Trial\nbody mass;Y\n{rows}")),
        ("new.csv", "body mass\n100\n-1/3\n"),
    ]);
    let fitted =
        run(folder.path(), "fit data.csv --target y -p 7 --holdout 0.25 --save m.json --plot r.svg").unwrap();
    assert!(fitted.contains("held out     Y: ") && fitted.contains(" of 10 rows agree"), "{fitted}");
    assert!(std::fs::read_to_string(folder.path().join("r.svg")).unwrap().contains("Residuals of Y"));
    assert_eq!(run(folder.path(), "predict m.json new.csv").unwrap(), "Y\n298\n-3\n");
    assert!(run(folder.path(), "predict m.json data.csv --score").unwrap().contains("36 of 40 rows agree"));
    assert!(
        run(folder.path(), "fit data.csv --target y -p 7 --save data.csv")
            .unwrap_err()
            .contains("cannot be written over")
    );
}

#[test]
fn a_picture_is_not_written_under_another_formats_ending() {
    let folder = folder_with(&[("d.csv", "x,y\n1,2\n2,4\n3,6\n")]);
    for arguments in [
        "plot tree -p2 |x| --output t.png",
        "fit d.csv --target y --plot t.PDF",
        "discover d.csv --target y --plot-graph t.jpg",
        "discover d.csv --target y --plot-losses t.eps",
        "discover d.csv --target y --plot-weights t.gif",
    ] {
        let message = run(folder.path(), arguments).unwrap_err();
        assert!(message.contains("only SVG") && message.contains("t.svg"), "{message}");
    }
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
}

#[test]
fn rounded_scientific_notation_is_a_real_number() {
    let rows = (1..=20).map(f64::from).map(|i| format!("{:.3e},{:.3e}\n", 1.37e24 * i, 3.425e20 * i));
    let folder = folder_with(&[("d.csv", &format!("m,y\n{}", String::from_iter(rows)))]);
    for options in ["", " --kind real", " --holdout 0.25"] {
        let fitted = run(folder.path(), &format!("fit d.csv --target y --save m.json{options}")).unwrap();
        assert!(fitted.contains("R² 0.99") || fitted.contains("R² 1.0"), "{fitted}");
        run(folder.path(), "predict m.json d.csv --score").unwrap();
    }
    // With a prime, only the inputs need all their digits.
    let folder = folder_with(&[("d.csv", "x,y\n1,3.425e+20\n2,6.850e+20\n5,1.713e+21\n")]);
    run(folder.path(), "fit d.csv --target y -p 5 --kind real").unwrap();
}

#[test]
fn a_constant_target_is_noted_and_scored_alike_twice() {
    let folder = folder_with(&[("d.csv", "x,y\n1.5,2.5\n4,2.5\n3,2.5\n7,2.5\n")]);
    let fitted = run(folder.path(), "fit d.csv --target y").unwrap();
    assert!(
        fitted.matches("R² 1.000").count() == 2 && fitted.contains("`y` is 2.5 in every row"),
        "{fitted}"
    );
}

#[test]
fn text_targets_are_classes_or_nodes() {
    let rows: String =
        (0..90).map(|x| format!("{x},{}\n", if x % 3 == 1 { "=near" } else { "far" })).collect();
    let pets = "name,kind\ncat,mammal\ndog,mammal\nhen,bird\nowl,bird\n";
    let folder = folder_with(&[
        ("data.csv", &format!("x,y\n{rows}")),
        ("pets.csv", pets),
        ("tree.nwk", "((cat,dog)mammal,(hen,owl)bird);"),
    ]);
    assert!(
        run(folder.path(), "fit data.csv --target y -p 3 --save m.json")
            .unwrap()
            .contains("accuracy 100.00%")
    );
    assert!(
        run(folder.path(), "predict m.json data.csv").unwrap().lines().nth(2).unwrap().starts_with("'=near,")
    );
    run(folder.path(), "fit pets.csv --target kind -p 3 --tree tree.nwk --precision 1 --save t.json")
        .unwrap();
    let predicted = run(folder.path(), "predict t.json pets.csv --tree tree.nwk").unwrap();
    assert!(predicted.starts_with("kind,kind name\n") && predicted.lines().count() == 5, "{predicted}");
}

/// Each release must open the files of every earlier format as they were written.
#[test]
fn models_of_format_1_open() {
    let folder =
        folder_with(&[("m.json", include_str!("models/format-1.json")), ("new.csv", "x,body mass\n3,14\n")]);
    let predicted = run(folder.path(), "predict m.json new.csv").unwrap();
    assert_eq!(predicted.lines().nth(1).unwrap(), "17 + O(7^3),1.5,a,0.5,0.5");
    let later = include_str!("models/format-1.json").replace("\"version\": 1", "\"version\": 99");
    std::fs::write(folder.path().join("m.json"), later).unwrap();
    assert!(run(folder.path(), "predict m.json new.csv").unwrap_err().contains("format version 99"));
}

#[test]
fn graphs_of_format_1_open() {
    let folder =
        folder_with(&[("m.json", include_str!("models/format-1-graphs.json")), ("new.csv", "x\n14\n")]);
    let predicted = run(folder.path(), "predict m.json new.csv").unwrap();
    let cells: Vec<_> = predicted.lines().nth(1).unwrap().split(',').collect();
    assert_eq!(cells, ["8 mod 9", "7", "1.5", "a", "0.5", "0.5"]);
}

#[test]
fn models_of_format_3_open() {
    let saved = include_str!("models/format-3.json");
    let rows = "x,pet,town\n9,cat,Oslo\nNA,Dog,san_jose\u{301}\n1,yak,\n16,,Rome\n";
    let folder = folder_with(&[("m.json", saved), ("new.csv", rows)]);
    assert_eq!(
        run(folder.path(), "predict m.json new.csv").unwrap(),
        "root,waves,levels\n27.0,-1.0,101.0\n8.0,0.0,200.0\n1.0,-1.0,300.25\n64.0,-1.0,400.0\n"
    );
    let model: polydisc::Predictor = serde_json::from_str(saved).unwrap();
    assert_eq!(serde_json::to_value(model).unwrap(), saved.parse::<serde_json::Value>().unwrap());
}

#[test]
fn a_law_is_found_drawn_saved_and_used() {
    let rows: String = (1..=40).map(|x| format!("{x},{}\n", x * x * x + 2)).collect();
    let folder = folder_with(&[("data.csv", &format!("x,y\n{rows}")), ("new.csv", "x\n100\n")]);
    let found =
        run(folder.path(), "discover data.csv --target y --save m.json --plot p.svg --plot-graph g.svg");
    assert!(found.as_ref().unwrap().contains("y = x^3 + 2"), "{found:?}");
    assert_eq!(run(folder.path(), "predict m.json new.csv").unwrap(), "y\n1000002\n");
    assert!(std::fs::read_to_string(folder.path().join("g.svg")).unwrap().starts_with("<svg"));
    let refused = run(folder.path(), "discover data.csv --target y --plot-graph data.csv");
    assert!(refused.unwrap_err().contains("cannot be written over"));
}

#[test]
fn a_target_with_decimals_gets_ranked_formulas() {
    let rows: String = (1..=30).map(|x| format!("{x},{:.6}\n", 3.0 / f64::from(x))).collect();
    let folder = folder_with(&[("data.csv", &format!("x,y\n{rows}"))]);
    let arguments = "discover data.csv --target y --evaluations 50 --plot-losses l.svg --plot-weights w.svg";
    let found = run(folder.path(), arguments).unwrap();
    assert!(found.starts_with("1. y = 3/x\n"), "{found}");
    for (file, title) in [("l.svg", "Loss against complexity"), ("w.svg", "Learned weights")] {
        assert!(std::fs::read_to_string(folder.path().join(file)).unwrap().contains(title));
    }
}

/// Numbers with no pattern, below 2^20.
fn noise(n: u64) -> u64 {
    let mix = |x: u64| (x ^ x >> 31).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    mix(mix(mix(n + 1))) >> 44
}

fn table(header: &str, rows: u64, row: impl Fn(u64) -> String) -> String {
    (1..=rows).fold(format!("{header}\n"), |text, n| text + &row(n) + "\n")
}

#[test]
fn fit_takes_decimals_as_real_unless_told_otherwise() {
    let data = table("x,y", 64, |x| format!("{x},{}", 0.25 + 3.0 * 0.5f64.powi(x.trailing_zeros() as i32)));
    let folder = folder_with(&[("data.csv", &data), ("half.csv", "x,y\n1,0.5\n2,1.0\n3,1.5\n4,2\n")]);
    let fitted = run(folder.path(), "fit data.csv --target y -p 2").unwrap();
    assert!(fitted.starts_with("y = 3*|x| + 1/4\n"), "{fitted}");
    for (option, slope) in [("--kind padic", "w_x = 1/2"), ("--model a*x", "a = 1/2")] {
        assert!(
            run(folder.path(), &format!("fit half.csv --target y -p 3 {option}")).unwrap().contains(slope)
        );
    }
}

#[test]
fn only_rows_in_the_span_of_the_fitted_ones_are_predicted() {
    let data = table("s,t,y", 9, |s| format!("{s},{},{}", 2 * s + 1, 5 * s));
    let folder = folder_with(&[
        ("data.csv", &data),
        ("new.csv", "s,t,y\n100,201,500\n100,7,500\n"),
        ("old.json", include_str!("models/format-2.json")),
        ("same.csv", "s,t\n4,4\n4,5\n"),
    ]);
    let run = |arguments| run(folder.path(), arguments).unwrap();
    run("fit data.csv --target y -p 3 --save m.json --test new.csv --plot r.svg");
    assert_eq!(run("predict m.json new.csv"), "y\n500\nunknown\n");
    assert_eq!(run("predict m.json new.csv --json"), "{\"predictions\":{\"y\":[\"500\",null]}}\n");
    assert!(run("predict m.json new.csv --score").contains("1 of 2 rows agree"));
    assert_eq!(run("predict old.json same.csv"), "y\n9 + O(3^4)\nunknown\n");
}

#[test]
fn a_fit_that_fixes_no_digit_has_no_agreeing_row() {
    let data = table("x,y", 60, |x| format!("{x},{}", noise(x)));
    let folder = folder_with(&[("data.csv", &data)]);
    let run = |arguments| run(folder.path(), arguments).unwrap();
    let fitted = run("fit data.csv --target y -p 2 --loss max --save m.json");
    assert!(fitted.contains("none of 60 is explained") && !fitted.contains("disagree"), "{fitted}");
    assert!(run("fit data.csv --target y -p 2 --loss max --json").contains("\"agreement\":null"));
    assert!(run("predict m.json data.csv --score").contains(" 0 of 60 rows agree"));
}

#[test]
fn a_search_for_laws_says_whether_it_finished() {
    let folder = folder_with(&[("data.csv", &table("x,y", 12, |x| format!("{x},{}", noise(x))))]);
    let run = |options| run(folder.path(), &format!("discover data.csv --target y -p 3{options}")).unwrap();
    assert_eq!(run(" --kind law"), "no law found\n");
    assert!(run("").starts_with("no law found\nno real formula stands out from chance"));
    assert!(run(" --json").contains("\"status\":\"converged\""));
    assert!(run(" --time-limit 0").starts_with("undecided: the search was cut short (out of time)"));
    assert!(run(" --time-limit 0 --json").contains("\"status\":\"budget\""));
}

#[test]
fn a_limit_on_complexity_still_gives_the_least_squares_line() {
    // The line through a parabola on 1..=n is (n + 1)x - (n + 1)(n + 2)/6, with this mean squared error.
    let n = 1000.0_f64;
    let least = (n * n - 1.0) * (n * n - 4.0) / 180.0;
    let folder = folder_with(&[("data.csv", &table("x,y", 1000, |x| format!("{x},{}", x * x)))]);
    let found =
        run(folder.path(), "discover data.csv --target y --kind real --complexity 1 --evaluations 9 --json");
    let found: serde_json::Value = serde_json::from_str(&found.unwrap()).unwrap();
    assert!(found["models"][0]["loss"].as_f64().unwrap() < 1.003 * least, "{found}");
    assert!(found["models"][0].get("probability").is_none());
}

#[test]
fn an_option_that_the_method_has_no_use_for_is_refused() {
    let folder = folder_with(&[("data.csv", "x,y,r\n1,2,0.5\n2,3,0.7\n3,5,0.1\n")]);
    for (task, option, value, method) in [
        ("fit r", "optimiser", "\"branch-and-bound\"", "real target"),
        ("fit r", "tolerance", "1", "real target"),
        ("fit r", "radii", "\"rational\"", "real target"),
        ("fit r", "memory", "1", "real target"),
        ("fit r", "regions", "1", "real target"),
        ("fit r", "loss", "\"max\"", "real target"),
        ("discover y", "complexity", "3", "search for laws"),
        ("discover r", "interactions", "[\"gaussian\",\"abs\"]", "search for formulas"),
    ] {
        let (task, target) = task.split_once(' ').unwrap();
        let (p, field) = if task == "fit" { (" -p 3", ",\"p\":3") } else { ("", "") };
        let word = value.replace(['"', '[', ']'], "");
        let message = run(folder.path(), &format!("{task} data.csv --target {target}{p} --{option}={word}"));
        let problem =
            format!(r#"{{"task":"{task}","data":"data.csv","target":"{target}"{field},"{option}":{value}}}"#);
        std::fs::write(folder.path().join("problem"), problem).unwrap();
        let mut batch = Command::new(env!("CARGO_BIN_EXE_polydisc"));
        let answer = batch.current_dir(&folder).args(["run", "problem"]).output().unwrap().stdout;
        for message in [message.unwrap_err(), String::from_utf8(answer).unwrap()] {
            assert!(
                message.contains(&format!("`{option}` does not apply")) && message.contains(method),
                "{message}"
            );
        }
    }
}

#[test]
fn pari_gets_names_that_it_can_assign_to_and_their_key() {
    let data = table("I,length,sum", 40, |n| format!("{n},{},{}", noise(n), n * noise(n)));
    let folder = folder_with(&[("data.csv", &data)]);
    let found = run(folder.path(), "discover data.csv --target sum --notation pari").unwrap();
    assert!(found.starts_with(" 1. sum_2 = I_2*length_2\n"), "{found}");
    for name in ["I", "length", "sum"] {
        assert!(found.contains(&format!("{name}_2 stands for \"{name}\"")), "{found}");
    }
}

#[test]
fn a_whole_target_with_no_law_gets_real_formulas_unless_it_is_noise() {
    let row = |x: u64| {
        let (pet, shift) = if x.is_multiple_of(3) { ("cat", 70.0) } else { ("dog", 0.0) };
        let cell = if x == 7 { String::new() } else { x.to_string() };
        format!("{pet},{cell},{},{}\n", (100.0 * (x as f64).sqrt() + shift).round(), x.pow(9) % 1_000_003)
    };
    let table = format!("pet,x,y,noise\n{}", String::from_iter((5..45).map(row)));
    let folder = folder_with(&[("data.csv", &table), ("new.csv", "pet,x\nyak,25\ncat,\n")]);
    let discover = |options| run(folder.path(), &format!("discover data.csv --inputs pet,x {options}"));
    let found = discover("--target y --evaluations 20 --json --save m.json").unwrap();
    assert!(found.contains(r#""laws":[]"#) && found.contains("[pet = dog]"), "{found}");
    let predicted = run(folder.path(), "predict m.json new.csv").unwrap();
    let predicted = Vec::from_iter(predicted.lines().skip(1).map(|y| y.parse::<f64>().unwrap()));
    assert!(predicted.iter().all(|y| (480.0..620.0).contains(y)) && predicted.len() == 2, "{predicted:?}");
    assert!(discover("--target noise --evaluations 20 --json").unwrap().contains(r#""models":[]"#));
    let laws = run(folder.path(), "discover data.csv --inputs noise --target y --kind law --json").unwrap();
    assert!(laws.contains(r#""laws":[]"#) && !laws.contains("models"));
}

#[test]
fn a_real_formula_takes_floats_past_the_exact_integers() {
    let row = |k: u32| format!("{:e},{:.3}\n", f64::from(k).sqrt() * 1e24, f64::from(k).sqrt() * 2.5e3);
    let table = format!("mass,y\n{}", String::from_iter((2..30).map(row)));
    let folder = folder_with(&[("data.csv", &table), ("new.csv", "mass\n1.2958417726003708e+24\n")]);
    run(folder.path(), "discover data.csv --target y --evaluations 5 --save m.json").unwrap();
    let predicted = run(folder.path(), "predict m.json new.csv").unwrap();
    let y: f64 = predicted.lines().last().unwrap().parse().unwrap();
    assert!((y - 3239.6).abs() < 0.1, "{y}");
}
