//! A closed pipe or a full disk causes no panic, and spoils no saved file. No output replaces a file of its run.
#![cfg(target_os = "linux")]

use std::fs::{self, File};
use std::process::{Command, Output, Stdio};

use tempfile::TempDir;

fn folder() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    let files = [
        ("d.csv", include_str!("../examples/data/line.csv")),
        ("n.csv", include_str!("../examples/data/norms.csv")),
        ("trees.nwk", "(a,b);(c,d);"),
        ("problems", r#"{"task": "roots", "p": 5, "polynomials": ["x"]}"#),
        ("saving", r#"{"task": "fit", "p": 7, "data": "d.csv", "target": "y", "save": "old"}"#),
        ("old", "an earlier file"),
    ];
    files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
    folder
}

/// Runs the command with `arguments`, after the shell has run `setup`.
fn run(folder: &TempDir, setup: &str, arguments: &str, out: impl Into<Stdio>) -> Output {
    let script = format!("{setup}\nexec \"$0\" {arguments}");
    let mut shell = Command::new("sh");
    shell
        .args(["-c", &script, env!("CARGO_BIN_EXE_polydisc")])
        .current_dir(folder)
        .stdout(out)
        .output()
        .unwrap()
}

fn message(output: &Output) -> &str {
    str::from_utf8(&output.stderr).unwrap()
}

fn full_disk() -> File {
    File::options().write(true).open("/dev/full").unwrap()
}

/// The cases share one test, because a process that another test was starting could hold a closed pipe open.
#[test]
fn no_output_is_lost_or_loses_a_file() {
    output_that_cannot_be_written_is_a_plain_failure();
    no_output_replaces_a_file_of_its_run();
    links_and_streams_are_written_through();
}

fn output_that_cannot_be_written_is_a_plain_failure() {
    let folder = folder();
    for arguments in [
        "norm -p 5 x",
        "minimise -p 5 '|x|' --json",
        "roots -p 5 x",
        "soluble -p 5 x",
        "plot tree -p 2 '|x|'",
        "encode trees.nwk --which 1",
        "discover d.csv --target y --outliers 0.2",
        "fit d.csv --target y -p 7 --save model.json",
        // The model was saved, though the answer was lost.
        "predict model.json d.csv",
        "run problems",
    ] {
        let (_, writer) = std::io::pipe().unwrap();
        let closed = run(&folder, "", arguments, writer);
        assert_eq!((closed.status.code(), message(&closed)), (Some(1), ""), "{arguments}");

        let full = run(&folder, "", arguments, full_disk());
        assert_eq!(full.status.code(), Some(1), "{arguments}");
        assert!(message(&full).starts_with("error: cannot write the answer"), "{full:?}");
    }
    let status = |arguments| run(&folder, "exec 2>/dev/full", arguments, Stdio::null()).status.code();
    assert_eq!((status("encode trees.nwk"), status("norm -p 6 x")), (Some(0), Some(1)));
    a_failed_save_leaves_the_earlier_file(&folder);
}

fn a_failed_save_leaves_the_earlier_file(folder: &TempDir) {
    let files = || fs::read_dir(folder).unwrap().count();
    let before = files();
    let search = "discover n.csv --target y --time-limit 0.2";
    for arguments in [
        "plot tree -p 2 '|x|' --output old".into(),
        "fit d.csv --target y -p 7 --save old".into(),
        "fit d.csv --target y -p 7 --plot old".into(),
        "run saving".into(),
        "discover d.csv --target y --outliers 0.2 --save old".into(),
        "discover d.csv --target y --outliers 0.2 --plot-graph old".into(),
        format!("{search} --plot-losses old"),
        format!("{search} --plot-weights old"),
    ] {
        // With the signal ignored, a write past the limit fails as it does on a full disk.
        let output = run(folder, "trap '' XFSZ; ulimit -f 0", &arguments, Stdio::piped());
        let printed = format!("{}{}", message(&output), String::from_utf8_lossy(&output.stdout));
        assert!(
            output.status.code() == Some(1) && printed.contains("cannot write old"),
            "{arguments}: {output:?}"
        );
        assert_eq!(fs::read_to_string(folder.path().join("old")).unwrap(), "an earlier file");
        assert_eq!(files(), before, "{arguments} left a file behind");
    }
    let twice = run(folder, "", "fit d.csv --target y -p 7 --save new --plot ./new", Stdio::null());
    assert_eq!(message(&twice), "error: ./new is given for two outputs\n");
}

const FIT: &str = "fit d.csv --target y -p 7";

fn text(folder: &TempDir, name: &str) -> String {
    fs::read_to_string(folder.path().join(name)).unwrap()
}

fn no_output_replaces_a_file_of_its_run() {
    let folder = folder();
    let line = |data: &str, save: &str| {
        format!(r#"{{"task": "fit", "p": 7, "data": "{data}", "target": "y", "save": "{save}"}}"#) + "\n"
    };
    for (name, lines) in [
        ("itself", line("d.csv", "itself")),
        ("later", line("d.csv", "e.csv") + &line("e.csv", "/dev/null")),
        ("earlier", line("e.csv", "/dev/null") + &line("d.csv", "e.csv")),
        ("twice", line("d.csv", "model") + &line("e.csv", "./model")),
    ] {
        fs::write(folder.path().join(name), lines).unwrap();
    }
    let setup = "cp d.csv e.csv; ln d.csv hard; ln -s d.csv soft; ln -s . here; ln -s new dangling; cp old locked; chmod a-w locked";
    run(&folder, setup, "--version", Stdio::null());
    for (arguments, kept, cause) in [
        (format!("{FIT} --tree trees.nwk --save trees.nwk"), "trees.nwk", "is an input"),
        (format!("{FIT} --tree trees.nwk --plot here/trees.nwk"), "trees.nwk", "is an input"),
        (format!("{FIT} --test e.csv --save e.csv"), "e.csv", "is an input"),
        (format!("{FIT} --save hard"), "hard", "is an input"),
        (format!("{FIT} --save soft"), "d.csv", "is an input"),
        (format!("{FIT} >> d.csv"), "d.csv", "is an input"),
        ("fit /dev/stdin --target y -p 7 --save d.csv < d.csv".into(), "d.csv", "is an input"),
        ("discover d.csv --target y --plot-graph hard".into(), "hard", "is an input"),
        ("encode trees.nwk >> trees.nwk".into(), "trees.nwk", "is an input"),
        ("run itself".into(), "itself", "is an input"),
        ("run < itself".into(), "itself", "is an input"),
        ("run problems >> problems".into(), "problems", "is an input"),
        ("run later".into(), "e.csv", "is an input"),
        ("run < later".into(), "e.csv", "is an input"),
        ("run earlier".into(), "e.csv", "is an input"),
        (format!("{FIT} --save dangling --plot here/new"), "old", "two outputs"),
        (format!("{FIT} --save old >> old"), "old", "standard output"),
        ("plot tree -p 2 '|x|' --output locked".into(), "locked", "cannot write locked"),
        // The model is not saved, because the refusal comes first.
        (format!("{FIT} --save old --plot missing/plot.svg"), "old", "cannot write missing/plot.svg"),
    ] {
        let before = text(&folder, kept);
        let output = run(&folder, "", &arguments, Stdio::piped());
        let printed = format!("{}{}", message(&output), String::from_utf8_lossy(&output.stdout));
        assert!(output.status.code() == Some(1) && printed.contains(cause), "{arguments}: {output:?}");
        assert_eq!(text(&folder, kept), before, "{arguments}");
    }
    // A session that lives long may save under one name again.
    let output = run(&folder, "printf 'x,y\\n0,5\\n1,9\\n2,13\\n' > e.csv", "run twice", Stdio::piped());
    assert!(output.status.success(), "{output:?}");
    run(&folder, "", "fit e.csv --target y -p 7 --save second", Stdio::null());
    assert_eq!(text(&folder, "model"), text(&folder, "second"));
}

fn links_and_streams_are_written_through() {
    let folder = folder();
    run(&folder, "mkdir sub; ln -s new sub/link", &format!("{FIT} --save sub/link"), Stdio::null());
    let model = text(&folder, "sub/new");
    assert!(folder.path().join("sub/link").is_symlink() && model.contains("polydisc model"));
    for (saving, earlier, later) in [
        ("/dev/stdout >> old", "an earlier file", "parameters"),
        ("/dev/stdout > old", "", "parameters"),
        ("/dev/stderr 2>> old", "an earlier file", ""),
        ("/dev/fd/3 3>> old", "an earlier file", ""),
    ] {
        run(&folder, "printf 'an earlier file' > old", &format!("{FIT} --save {saving}"), Stdio::null());
        assert!(text(&folder, "old").starts_with(&format!("{earlier}{model}{later}")), "{saving}");
    }
}
