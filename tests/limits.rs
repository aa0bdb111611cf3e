//! Each limit in the source is stated in the manual, and refuses input past it in bounded memory.
#![cfg(target_os = "linux")]

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::process::Command;

use polydisc::*;
use regex::Regex;

/// A quantity, as messages name it, and the most that it may be.
type Stated = (String, u64);

fn stated(what: &str, most: u64) -> Stated {
    (what.trim_end_matches(',').to_lowercase(), most)
}

/// Reads `4,096`, `10_000`, `2^20` and `1 << 20`.
fn number(text: &str) -> u64 {
    let text = text.replace([',', '_'], "").replace("1 << ", "2^");
    text.parse::<Rational>().unwrap().to_i64().unwrap() as u64
}

fn found_in(text: &str, pattern: &str) -> BTreeSet<Stated> {
    Regex::new(pattern)
        .unwrap()
        .captures_iter(text)
        .map(|found| stated(&found[1], number(&found[2])))
        .collect()
}

fn in_manual() -> BTreeSet<Stated> {
    found_in(include_str!("../docs/reference/limits.md"), r"\| (The .+) \| ([\d,^]+) \|")
}

fn source(path: &Path) -> String {
    match fs::read_dir(path) {
        Ok(entries) => entries.map(|entry| source(&entry.unwrap().path())).collect(),
        Err(_) => fs::read_to_string(path).unwrap(),
    }
}

#[track_caller]
fn assert_same(a: &BTreeSet<Stated>, b: &BTreeSet<Stated>) {
    assert!(a == b, "in only one: {:#?}", a.symmetric_difference(b).collect::<Vec<_>>());
}

#[test]
fn the_manual_states_every_limit() {
    let mut in_source =
        found_in(&source("src".as_ref()), r#"Limit \{\s*what: "([^"]+)",\s*most: ([\d_ <]*\d)"#);
    // `Limit` is private to the library, and this one is the command's.
    in_source.insert(stated("the size in words of the classes to list", 1 << 24));
    assert_same(&in_source, &in_manual());
}

/// All that the command prints when it fails, in 2 GB of address space. The file `input` holds `input`, and `d.csv`
/// is a small table.
fn refusal(arguments: &str, input: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("input"), input).unwrap();
    fs::copy("examples/data/norms.csv", folder.path().join("d.csv")).unwrap();
    let script = format!("ulimit -v 2000000; exec \"$0\" {arguments}");
    let mut shell = Command::new("sh");
    // Each thread reserves address space, and a machine may have many.
    shell.args(["-c", &script, env!("CARGO_BIN_EXE_polydisc")]).env("RAYON_NUM_THREADS", "2");
    let output = shell.current_dir(&folder).output().unwrap();
    let printed = String::from_utf8([output.stderr, output.stdout].concat()).unwrap();
    assert_eq!(output.status.code(), Some(1), "{arguments}: {printed:.500}");
    printed
}

fn numbered(count: usize, between: &str, item: impl Fn(usize) -> String) -> String {
    (0..count).map(item).collect::<Vec<_>>().join(between)
}

fn norm_of(polynomial: &str) -> String {
    format!(r#"{{"task": "norm", "p": 5, "discs": [], "polynomials": ["{polynomial}"]}}"#)
}

fn nested(depth: usize) -> String {
    format!("{}x{}", "(".repeat(depth), ")".repeat(depth))
}

#[test]
fn every_limit_refuses_input_past_it() {
    let arguments = [
        "norm -p 5 '(x + y + z + 1)^100000'",
        "norm -p 5 '2^2^2^2^2^2'",
        "norm -p 5 'x^2^2^2^2^2'",
        "norm -p 5 '(x + 1)^3000 * (x + 2)^3000'",
        "norm -p '2^4423 - 1' x",
        "norm -p 5 x --on 'O(5^-1000000000000)'",
        "norm --field 'F3((t))' x --on '1/(1 + t^1000000)'",
        "norm --field 'F3((t))' x --on '(1 + t^100000) * (1 - t^100000)'",
        "norm --field 'Q5[w]/(w^129 - 5)' x",
        "norm --field 'Q2[a]/(a^2 - 2^100001)' x",
        "norm --field 'Q(2^521 - 1)[w]/(w^128 + w + 1)' x",
        "norm --field 'F2^100000((t))' x",
        "norm --field 'F251^128((t))' x",
        "norm --field 'F(2^89 - 1)^2((t))' x",
        "minimise -p 5 '|x^2000*y^2000 - 1|'",
        "minimise -p 5 '|x^2 + 1|' --precision 1000000000000",
        "roots -p 5 'x^2 + 1' --precision 1000000000000",
        "roots --field 'F2((t))' 'x^2 + x + t' --precision 10000000",
        "minimise --field 'Q2[w]/(w^2 - 2)' '|x|' --precision 1000000",
        "roots -p 5 'x^501 - y' 'x - y^2'",
        "roots -p 5 'x^100*y^100*z^100 - 1' 'x - y^2' 'y - z^3'",
        "soluble -p 5 'y^2 = x^3 + 2' --precision 9223372036854775807",
        "soluble --everywhere 'y^2 = 3x^102 + 5'",
        "soluble --everywhere 'y^2 = 3x^100 + 5^100'",
        "congruence 'x*y' --modulus 2^3000000",
        "congruence 'x*y - z' --modulus 1000003 --classes 1000000000000",
        "factor -p 3 'x^500 - 1' --precision 7000000",
        "roots -p 5 'x^2 + y^9 + 1' 'x^7 - y' --start '(O(5^1000000), O(5))'",
        "roots -p 5 'x^2 + 1' $(seq -f --subject-to=x!=%g 2001)",
        "roots -p 5 'x^2 + 1' --subject-to \"$(seq -s + -f '|x-%g|' 2001) < 5\"",
        "minimise -p 5 '|x1|' --radii zero --variables $(seq -s, -f x%g 5001)",
        "congruence x1 --modulus 6 --variables $(seq -s, -f x%g 201)",
        "fit d.csv --target y -p 5 --kind padic --precision 1000000000000",
        "fit d.csv --target y -p 5 --kind padic --degree 2001",
        "fit d.csv --target y -p 5 --kind padic --loss 1001",
        "fit d.csv --target y -p 65537 --terms 1",
        "fit d.csv --target y -p 5 --terms 33",
        "fit d.csv --target y -p 5 --terms 1 --degree 501",
        "discover d.csv --target y --complexity 501",
    ];
    let (fit, long_name) = ("fit input --target y -p 5", "a".repeat(1 << 20));
    let chain = numbered(10_001, "\n", |i| format!("{},{i}", i + 1));
    let model = r#"{"format": "polydisc model", "version": 1, "p": "5", "columns": ["x"], "variables": ["x"],
        "outputs": [{"target": "y", "rule": {"padic_graph": {"power": [{"input": 0}, 2147483647]}}}]}"#;
    let constraints = numbered(10_001, ",", |i| format!(r#""x != {i}""#));
    let wide = |cell: &str| numbered(30_002, ",", |_| cell.into());
    let with_files = [
        (
            "run input",
            format!(r#"{{"task":"minimise","p":5,"objective":"|x|","subject_to":[{constraints}]}}"#),
        ),
        (
            "run input",
            format!(
                r#"{{"task":"minimise","p":5,"objective":"{}"}}"#,
                numbered(16_385, "+", |i| format!("|x{i}-{i}|"))
            ),
        ),
        (
            "fit input --target x0",
            [numbered(30_002, ",", |i| format!("x{i}")), wide("1"), wide("2")].join("\n"),
        ),
        (
            "fit input --target y $(yes -- --levels=x | head -n 11000)",
            format!("x,y\n{}", "1,2\n".repeat(100_000)),
        ),
        ("run input", norm_of(&nested(100_000))),
        ("run input", norm_of(&"2^".repeat(100_000))),
        ("run input", norm_of(&"(x + 1)".repeat(40_000))),
        ("run input", norm_of(&"a".repeat(257))),
        ("run input", norm_of(&" ".repeat((1 << 24) + 1))),
        ("roots -p 5 \"$(cat input)\"", numbered(201, " + ", |i| format!("x{i}"))),
        (
            "roots -p 5 \"$(cat input)\"",
            numbered(1001, " + ", |i| format!("O(5^3)*x^{}*y^{}", i / 40, i % 40)),
        ),
        (fit, format!("y{}\n1{}", ",x".repeat(100_000), ",1".repeat(100_000))),
        (fit, format!("{0}\n{0}\n{1}", numbered(20_000, ",", |i| format!("x{i}")), "1\n".repeat(1000))),
        (fit, "x,y\n9^1000000,1\n2,3".into()),
        (fit, "x,y\n1e-1000000,1\n2,3".into()),
        (fit, format!("x,y\n{}", numbered(33, "\n", |i| format!("{i},c{i}")))),
        ("fit input --target y -p 5 --degree 1999", format!("x,y\n{}", "1,2\n".repeat(140_000))),
        ("fit input --target y", format!("x,y\n{}", numbered(257, "\n", |i| format!("{i},c{i}")))),
        (
            "fit input --target y --levels \"$(head -n 1 input | cut -d , -f 2-)\"",
            format!("y,{}\n1{}", numbered(101, ",", |i| format!("x{i}")), ",1".repeat(101)),
        ),
        ("predict input d.csv", model.into()),
        ("encode input", nested(1_000_000)),
        ("encode input", format!("#NEXUS\nbegin trees; tree t = {};", nested(1_000_000))),
        ("encode input", format!("id,parent\n{chain}")),
        ("encode input", format!("path\n{}", "b/".repeat(1001))),
        (
            "encode input",
            format!("#NEXUS\nbegin trees; translate 1 {long_name}; tree t = ({}1);", "1,".repeat(300)),
        ),
        ("encode input -p '2^127 - 1'", nested(10_000)),
    ];
    let point = [Polydisc::unit(&Qp::new(2).unwrap(), 1)];
    let table = Table::read("examples/data/norms.csv").unwrap();
    let lattice = Lattice::new(&table, &Inputs::new(["x"]), "y", Target::Real, None).unwrap();
    let star: Hierarchy = format!("({}a);", ",".repeat(1 << 18)).parse().unwrap();
    let leaves: Table = format!("x,y\n{}", numbered(256, "\n", |i| format!("a,{i}"))).parse().unwrap();
    let on_stars = |count| (0..count).fold(DiscLearner::new(), |learner, _| learner.tree("x", &star));
    let from_library = [
        on_stars(1000).regress(&leaves, "y").unwrap_err().to_string(),
        on_stars(1).classify(&leaves, "y").unwrap_err().to_string(),
        FrechetMean::new(Metric::Valuative).power(65).of(&point).unwrap_err().to_string(),
        polydisc::Hyperelliptic::new(&"y^2 = x^101".parse().unwrap()).unwrap_err().to_string(),
        lattice.islands(1025).run().unwrap_err().to_string(),
    ];

    let runs = arguments.into_iter().map(|arguments| (arguments, String::new())).chain(with_files);
    let messages = runs.map(|(arguments, input)| refusal(arguments, &input)).chain(from_library);
    let limit_in = |message: String| {
        let found = found_in(&message, r"(the [^:]+) is (?:about |over )?[\d.e]+, past the limit of (\d+)");
        found.into_iter().next().unwrap_or_else(|| panic!("no limit is named in: {message:.500}"))
    };
    assert_same(&messages.map(limit_in).collect(), &in_manual());
}

#[test]
fn json_is_bounded_in_length_and_depth() {
    let deep = "[".repeat(100_000);
    let answers = refusal("run input", &format!("{}\n{deep}\n{}", " ".repeat(1 << 27), norm_of("x")));
    let causes = ["past the limit of 134217728 bytes", "not JSON", "valuations"];
    assert_eq!(answers.lines().count(), 3);
    assert!(answers.lines().zip(causes).all(|(answer, cause)| answer.contains(cause)), "{answers}");

    let model = format!(r#"{{"outputs": [{{"rule": {{"real_graph": {}"#, r#"{"exp": "#.repeat(100_000));
    assert!(refusal("predict input d.csv", &model).contains("recursion limit"));
}

#[test]
fn input_at_a_limit_is_taken() -> Result<()> {
    assert_eq!(nested(128).parse::<Polynomial>()?, Polynomial::variable("x"));
    assert_eq!("x^2^20 - 1".parse::<Polynomial>()?.degree(), 1 << 20);
    let tree: Hierarchy = nested(10_000).parse()?;
    assert_eq!(tree.depth(tree.find("x")?), 10_000);
    let table: Table = "x,y\n1e5000,5^7000".parse()?;
    assert_eq!(table.column("y")?.numbers()?, [Rational::from(5).pow(7000)]);
    Ok(())
}

#[test]
fn long_input_takes_no_quadratic_work() -> Result<()> {
    let product: Polynomial = numbered(20_000, "*", |i| format!("x{i}")).parse()?;
    assert_eq!((product.degree(), product.variables().len()), (20_000, 20_000));
    assert_eq!(Inputs::new(vec!["é"; 50_000]).variables()[49_999], "x_50000");

    let names = Vec::from_iter((0..100_000).map(|i| format!("x{i}")));
    let wide = Table::from_columns(names.iter().map(|name| (name.to_uppercase(), [1])))?;
    assert_eq!(Inputs::new(&names).complete(&wide)?.columns(), names);

    let paths: Table = format!("path,y\na/b,1\na/c{},2", "/d".repeat(500_000)).parse()?;
    let model = DiscLearner::new().tree("path", &"path\na/b\na/c".parse()?).regress(&paths, "y")?;
    assert_eq!(model.predict(&paths)?, model.predict(&"path\na/b\na/c".parse()?)?);

    let (space, objective) = (Polydiscs::unit(&Qp::new(5)?, 1), "|x^50000 - 1|".parse::<Expression>()?);
    assert_eq!(BranchAndBound::new().minimise(&space, &objective)?.value, 0.into());
    Ok(())
}
