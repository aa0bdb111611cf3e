//! Models on discs, from tables as users have them.

use polydisc::{Column, DiscLearner, Hierarchy, Predictions, Predictor, Score, Table, plot};

use super::{folder_with, run};

/// Each row twenty times, with a little noise on its last cell, the target.
fn repeated(header: &str, rows: &[(&str, f64)]) -> String {
    let noise = |i: usize| (i * 37 % 11) as f64 / 50.0 - 0.1;
    let rows = rows.iter().cycle().take(20 * rows.len()).enumerate();
    rows.fold(format!("{header}\n"), |text, (i, (cells, y))| text + &format!("{cells},{:.2}\n", y + noise(i)))
}

fn animals() -> String {
    let rows = [
        ("Carnivora,Felidae,Felis", 10.0),
        ("Carnivora,Felidae,Lynx", 12.0),
        ("Carnivora,Felidae,Twin", 11.0),
        ("Carnivora,Canidae,Canis", 20.0),
        ("Carnivora,Canidae,Vulpés", 22.0),
        ("Carnivora,Canidae,Twin", 21.0),
        ("Rodentia,Muridae,Mus", 1.0),
        ("Rodentia,Muridae,4", 3.0),
    ];
    repeated("order,family,genus,y", &rows)
}

fn by_levels(text: &str) -> Predictor {
    DiscLearner::new().levels(["order", "family", "genus"]).regress(&text.parse().unwrap(), "y").unwrap()
}

fn reals(model: &Predictor, text: &str) -> Vec<f64> {
    match model.predict(&text.parse().unwrap()).unwrap().remove(0) {
        Predictions::Real(numbers) => numbers,
        other => panic!("{other:?}"),
    }
}

#[test]
fn a_row_sits_at_the_deepest_node_that_it_identifies() {
    let model = by_levels(&animals());
    let at = |row: &str| reals(&model, &format!("order,family,genus\n{row}\n"))[0];
    for (row, y) in [
        ("Carnivora,Felidae,Twin", 11.0),
        ("Carnivora,Canidae,Twin", 21.0),
        ("Carnivora,Felidae,Puma", 11.0),
        ("Rodentia,Muridae,4", 3.0),
    ] {
        assert!((at(row) - y).abs() < 0.7, "{row}: {}", at(row));
    }
    for (row, same) in [
        ("Carnivora,Felidae,NA", "Carnivora,Felidae,Puma"),
        (",,Lynx", "Carnivora,Felidae,Lynx"),
        (",Canidae,Twin", "Carnivora,Canidae,Twin"),
        (",Canidae,Cuon", "Carnivora,Canidae,"),
        ("Carnivora,,Twin", "Carnivora,,"),
        ("Rodentia,,Lynx", "Rodentia,,"),
        ("CARNIVORA, canidae ,vulpe\u{301}s.", "Carnivora,Canidae,Vulpés"),
        ("Rodentia,Muridae,4.0", "Rodentia,Muridae,04"),
    ] {
        assert_eq!(at(row), at(same), "{row}");
    }
}

#[test]
fn untidy_training_rows_give_the_same_model() {
    let untidy = animals().replacen("Carnivora,Felidae,Lynx", "Carnivora,FELIDAE,Lynx", 3).replacen(
        "\nRodentia,Muridae,4,",
        "\nRodentia,Muridae,4,NA\nRodentia,Muridae,4,",
        2,
    );
    let (first, last) = untidy.rsplit_once("Carnivora,Canidae,Canis").unwrap();
    let (tidy, untidy) = (by_levels(&animals()), by_levels(&format!("{first},,canis{last}")));
    assert_eq!(reals(&tidy, &animals()), reals(&untidy, &animals()));
    assert_eq!(untidy.discs().unwrap().notes(), ["`y` is missing in 2 of 162 rows, which are left out"]);
    let effects = untidy.discs().unwrap().explain(20).effects;
    let cats = effects.iter().find(|effect| effect.name == "Carnivora/Felidae").unwrap();
    assert!(cats.rows == 60 && cats.weight < 0.0 && cats.to_string().starts_with("Carnivora/Felidae: -"));
}

#[test]
fn other_columns_come_in_as_they_are() {
    let row = |i: usize| {
        let (x, flag, grade) =
            (["1.5", "NA", "2", ""][i % 4], ["TRUE", "false"][i % 2], ["1", "2", "3+"][i % 3]);
        format!("{i},name{i},same,,{x},{flag},{grade},{}\n", 5 * (i % 2) + i % 3)
    };
    let text = format!("id,name,kind,void,x,flag,grade,y\n{}", String::from_iter((0..120).map(row)));
    let model = DiscLearner::new().regress(&text.parse().unwrap(), "y").unwrap();
    let left_out = model.discs().unwrap().left_out().iter().map(|column| &column.0);
    assert!(left_out.eq(["id", "name", "kind", "void"]));
    let predicted = reals(&model, "x,flag,grade\n?,0,3+\n2,true,1.0\n");
    assert!((predicted[0] - 7.0).abs() < 0.5 && predicted[1].abs() < 0.5, "{predicted:?}");
    let slip: Table = "x,y\n1,1\n2,2\n3o,3\n4,4\n".parse().unwrap();
    assert!(DiscLearner::new().regress(&slip, "y").unwrap_err().to_string().contains("`3o` is not a number"));
}

#[test]
fn floats_and_codes_give_what_their_text_gives() {
    let (x, y) =
        (|i: usize| if i == 7 { f64::NAN } else { i as f64 / 4.0 }, |i: usize| (i % 3 + i / 20) as f64);
    let columns = [
        Column::from_codes("kind", (0..60).map(|i| (i != 9).then_some(i % 3)), ["c", "b", "a", "unused"])
            .unwrap(),
        Column::from_reals("month", Vec::from_iter((0..60).map(|i| f64::from(i % 4)))),
        Column::from_reals("x", Vec::from_iter((0..60).map(x))),
        Column::from_reals("y", Vec::from_iter((0..60).map(y))),
    ];
    let typed = Table::new(columns).unwrap();
    let text = Table::from_columns(typed.columns().iter().map(|it| (it.name(), it.cells()))).unwrap();
    let [a, b] =
        [&typed, &text].map(|table| DiscLearner::new().levels(["month"]).regress(table, "y").unwrap());
    assert_eq!(a.predict(&text).unwrap(), b.predict(&typed).unwrap());
    assert_eq!(typed.column("y").unwrap().numbers(), text.column("y").unwrap().numbers());
    assert!(typed.column("x").unwrap().reals().unwrap_err().to_string().contains("row 8"));
    assert!(Column::from_reals("n", [1e20]).numbers().unwrap_err().to_string().contains("rounded"));
    assert!(Column::from_codes("kind", [Some(1)], ["a"]).is_err());
}

#[test]
fn a_tree_keeps_its_lengths_and_its_nodes_with_no_rows() {
    let newick = "((cat:1,lynx:1,Puma_concolor:0.5):3,(dog:2,fox):2);";
    let tree: Hierarchy = format!("#NEXUS\nbegin trees; tree t = {newick} end;").parse().unwrap();
    assert_eq!(["dog", "fox"].map(|name| tree.length(tree.find(name).unwrap())), [Some(2.0), None]);
    let rows = [("cat", 4.0), ("Lynx", 5.0), ("dog", 20.0), ("fox", 19.0), ("yeti", 12.0)];
    let folder = folder_with(&[
        ("t.nwk", &format!("(a,b);{newick}")),
        ("data.csv", &repeated("species,y", &rows)),
        ("new.csv", "species\npuma concolor\n"),
        (
            "in.jsonl",
            r#"{"task":"fit","data":"data.csv","target":"y","tree":"t.nwk","which":"2","save":"m.json"}"#,
        ),
    ]);
    let answer = run(folder.path(), "run in.jsonl").unwrap();
    assert!(answer.contains("such as `yeti`") && answer.contains("clade of dog and fox"), "{answer}");
    std::fs::remove_file(folder.path().join("t.nwk")).unwrap();
    let predicted: Table = run(folder.path(), "predict m.json new.csv").unwrap().parse().unwrap();
    let [y, low, high] =
        ["y", "y low", "y high"].map(|name| predicted.column(name).unwrap().reals().unwrap()[0]);
    assert!(low < y && y < high && y < 9.0, "{low} {y} {high}");
}

#[test]
fn a_tree_takes_the_spellings_that_levels_take() {
    let tree = "((Vulpés,'Canis sp',4),(cat,Cat,1));".parse().unwrap();
    let rows = [("Vulpés", 1.0), ("Canis sp", 2.0), ("4", 3.0), ("cat", 14.0), ("Cat", 15.0), ("1", 16.0)];
    let table = repeated("name,y", &rows).parse().unwrap();
    let model = DiscLearner::new().tree("name", &tree).regress(&table, "y").unwrap();
    assert_eq!(
        reals(&model, "name,n\nVULPE\u{301}S,1\n canis\u{a0} sp. ,1\n04,1\nyes,1\n"),
        reals(&model, "name,n\nVulpés,1\nCanis_sp,1\n4,1\nNA,1\n")
    );
    let cats = reals(&model, "name\ncat\nCat\n");
    assert!(cats[0] + 0.5 < cats[1]);
    assert!(
        model.predict(&"name\nCAT\n".parse().unwrap()).unwrap_err().to_string().contains("several nodes")
    );
}

#[test]
fn rows_with_unknown_names_are_counted() {
    let rows = "F1,new,CAT,wet\nF0,G0,yeti,\nF9,G1,yeti,Dry\n,,NA,moist\nf1,,elf,wet\n".replace('\n', ",1\n");
    let folder =
        folder_with(&[("m.json", FORMAT_4), ("new.csv", &format!("family,genus,species,habitat,x\n{rows}"))]);
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_polydisc"));
    let output = command.current_dir(&folder).args(["predict", "m.json", "new.csv"]).output().unwrap();
    assert_eq!(String::from_utf8(output.stdout).unwrap().lines().count(), 6);
    assert_eq!(
        String::from_utf8(output.stderr).unwrap(),
        "note: the model lacks the name in `family` on 1 of 5 rows, such as `F9`; they sit at the root of the hierarchy\n\
        note: the hierarchy lacks the name in `species` on 3 of 5 rows, such as `yeti`; they sit at its root\n\
        note: the model lacks the name in `habitat` on 1 of 5 rows, such as `moist`; a new name has no effect\n"
    );
}

#[test]
fn classes_keep_their_names() {
    let rows = "a,none,1\nb,mild,2\nb,mild,2\nb,Mild,2.0\nc,,\n".repeat(20);
    let folder = folder_with(&[("data.csv", &format!("group,pain,grade\n{rows}"))]);
    for (target, header) in
        [("pain", "pain,P(mild),P(none)\nnone,"), ("grade --kind class", "grade,P(1),P(2)\n1,")]
    {
        let fit = format!("fit data.csv --levels group --test data.csv --save m.json --target {target}");
        assert_eq!(run(folder.path(), &fit).unwrap().matches("accuracy 100.00%").count(), 2);
        assert!(run(folder.path(), "predict m.json data.csv").unwrap().starts_with(header));
    }
}

#[test]
fn options_that_do_not_apply_are_refused() {
    let folder = folder_with(&[("data.csv", &animals()), ("t.nwk", "(a,b);")]);
    for (options, cause) in [
        ("--levels order -p 3", "`levels` does not apply"),
        ("--degree 2", "`degree` does not apply"),
        ("--evaluations 9", "`evaluations` does not apply"),
        ("--kind padic", "`p` is missing"),
        ("--coverage 90", "between 0 and 1"),
        ("--levels order,y", "cannot also be an input"),
        ("--levels order,order", "listed twice"),
        ("--tree t.nwk", "no input column seems to name"),
    ] {
        let error = run(folder.path(), &format!("fit data.csv --target y {options}")).unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn names_stay_text_in_the_picture() {
    let picture = plot::effects(&by_levels(&animals().replace("Felidae", "<b>&"))).unwrap().to_string();
    assert!(picture.contains("&lt;b&gt;&amp;") && !picture.contains("<b>"));
}

#[test]
fn the_birds_of_the_manual_beat_boosting() {
    let [seen, unseen] =
        ["birds", "birds-test"].map(|name| Table::read(format!("examples/data/{name}.csv")).unwrap());
    let model = DiscLearner::new().levels(["order", "family", "genus"]).regress(&seen, "log_beak").unwrap();
    let score = model.score(&unseen).unwrap()[0];
    assert!(matches!(score, Score::Real { r_squared, .. } if r_squared > 0.92), "{score}");
    let reached = model.discs().unwrap().coverage_reached(&unseen, "log_beak", 0.9).unwrap();
    assert!((0.87..0.93).contains(&reached), "{reached}");
}

/// Every copy of a value with one number changed, or one list cut short.
fn damaged(value: &serde_json::Value) -> Vec<serde_json::Value> {
    use serde_json::Value;
    let with = |key: &dyn Fn(&mut Value) -> &mut Value, part: &Value| {
        Vec::from_iter(damaged(part).into_iter().map(|part| {
            let mut whole = value.clone();
            *key(&mut whole) = part;
            whole
        }))
    };
    match value {
        Value::Number(_) => vec![0.into(), 1.into(), 4_000_000_000_u32.into(), (-1e308).into()],
        Value::Array(items) if !items.is_empty() => {
            let ends = [0, items.len() - 1].into_iter().flat_map(|i| with(&|whole| &mut whole[i], &items[i]));
            ends.chain([items[1..].into(), Value::Array(Vec::new())]).collect()
        }
        Value::Object(fields) => {
            fields.iter().flat_map(|(key, part)| with(&|whole| &mut whole[key], part)).collect()
        }
        _ => Vec::new(),
    }
}

#[test]
fn a_damaged_model_is_refused_or_harmless() {
    let (saved, table) = (serde_json::from_str(FORMAT_4).unwrap(), ROWS_4.parse().unwrap());
    let (copies, mut refused) = (damaged(&saved), 0);
    for copy in copies.clone() {
        let Ok(model) = serde_json::from_value::<Predictor>(copy) else {
            refused += 1;
            continue;
        };
        let _ = (model.predict(&table), plot::effects(&model));
        let _ = model.discs().map(|discs| (discs.explain(99), discs.intervals(&table, 0.9)));
    }
    assert!((20..copies.len()).contains(&refused));
}

const FORMAT_4: &str = include_str!("../models/format-4.json");
const ROWS_4: &str = "family,genus,species,habitat,x\nF1,G2,cat,wet,0.9\nF0,new,fox,,NA\n";

#[test]
fn format_version_4_still_opens() {
    let model: Predictor = serde_json::from_str(FORMAT_4).unwrap();
    let intervals = model.discs().unwrap().intervals(&ROWS_4.parse().unwrap(), 0.9).unwrap();
    let found = reals(&model, ROWS_4).into_iter().chain(intervals.concat());
    for (found, frozen) in found.zip([4.68077, 2.38144, 4.05806, 5.31094, 1.35496, 3.42023]) {
        assert!((found - frozen).abs() < 1e-5, "{found} is not {frozen}");
    }
}
