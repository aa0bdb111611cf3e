//! `fit`, `discover` and `predict`, as a user runs them.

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
    let later = include_str!("models/format-1.json").replace("\"version\": 1", "\"version\": 2");
    std::fs::write(folder.path().join("m.json"), later).unwrap();
    assert!(run(folder.path(), "predict m.json new.csv").unwrap_err().contains("format version 2"));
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
