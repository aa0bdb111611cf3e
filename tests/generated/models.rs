//! Whatever is fitted can be saved and loaded with no loss, and whatever loads can be used.

use std::time::Duration;

use polydisc::*;

use super::{try_all, try_written};

pub const TREE: &str = "((a:1,b:0.1):3,(c:2,(d,e:0.7)):0.3);";

/// Levels, a category and a number, with gaps, and a target in which they interact.
pub fn mixed(rows: usize) -> String {
    let row = |i: usize| {
        let (family, genus, kind, x) = (i % 2, i * i % 7 % 5, i / 2 % 3, i * 37 % 23);
        let y = if (kind == 1) == (x > 11) { 9 + family } else { genus };
        let x = if i.is_multiple_of(10) { "NA".into() } else { (x as f64 / 7.0).to_string() };
        format!("F{family},{},{},{x},{y}\n", ["a", "b", "c", "d", "e"][genus], ["wet", "dry", ""][kind])
    };
    format!("family,genus,kind,x,y\n{}", String::from_iter((0..rows).map(row)))
}

/// Does all that can be done with a model. Any step may be refused.
fn exercise(model: &Predictor, table: &Table) {
    for notation in [Notation::Plain, Notation::Latex, Notation::Pari] {
        let _ = (model.formulas(notation), model.key(notation));
    }
    let _ = (model.score(table), plot::effects(model).map(|it| it.to_string()));
    let _ = plot::graph(model).map(|it| it.to_string());
    for (predictions, (target, _)) in model.predict(table).iter().flatten().zip(model.outputs()) {
        assert_eq!(predictions.cells().len(), table.rows());
        let Ok(actual) = table.column(target) else { continue };
        let _ =
            [plot::residuals, plot::predicted].map(|draw| draw(predictions, actual).map(|it| it.to_string()));
    }
    if let Some(discs) = model.discs() {
        let _ = (discs.explain(99), discs.intervals(table, 0.9), discs.notes_on(table));
    }
}

/// Whether there is a model. If there is, it must predict the same once saved and loaded, and save as the same bytes.
fn survives_saving(model: Result<Predictor>, table: &Table) -> bool {
    let Ok(model) = model else { return false };
    let saved = serde_json::to_string(&model).unwrap();
    let loaded: Predictor = serde_json::from_str(&saved).unwrap();
    assert_eq!(serde_json::to_string(&loaded).unwrap(), saved);
    // As text, NaN is equal to itself.
    assert_eq!(format!("{:?}", loaded.predict(table)), format!("{:?}", model.predict(table)));
    exercise(&loaded, table);
    true
}

#[test]
fn mixed_tables_on_discs() {
    let learner = DiscLearner::new().levels(["family", "genus"]);
    try_all("mixed", |text| {
        let Ok(table) = text.parse() else { return false };
        let model = learner.regress(&table, "y");
        if let Ok(Ok(predictions)) = model.as_ref().map(|model| model.predict(&table)) {
            assert!(
                matches!(&predictions[0], Predictions::Real(numbers) if !numbers.iter().any(|y| y.is_nan()))
            );
        }
        survives_saving(model, &table) | survives_saving(learner.classify(&table, "kind"), &table)
    });
}

#[test]
fn mixed_tables_for_formulas() {
    try_all("mixed", |text| {
        let Ok(table) = text.parse() else { return false };
        let Ok(inputs) = Inputs::with_categories(&table, ["y"]) else { return false };
        let lattice = Lattice::new(&table, &inputs, "y", Target::Real, None);
        let found = lattice.and_then(|lattice| lattice.samples(1).time_limit(Duration::from_millis(5)).run());
        survives_saving(found.map(|found| found[0].model.clone()), &table)
    });
}

#[test]
fn trees_with_branch_lengths() {
    let table = mixed(12).parse().unwrap();
    try_all("newick", |text| {
        let fit = |tree| DiscLearner::new().tree("genus", &tree).inputs(["x"]).regress(&table, "y");
        survives_saving(text.parse().and_then(fit), &table)
    });
}

#[test]
fn saved_formulas() {
    let table: Table = "x,y\n0,1\n5,-1/5\n".parse().unwrap();
    try_all("model", |text| {
        let Ok(model) = serde_json::from_str::<Predictor>(text) else { return false };
        serde_json::from_str::<Predictor>(&serde_json::to_string(&model).unwrap()).unwrap();
        exercise(&model, &table);
        true
    });
}

#[test]
fn saved_models_on_discs() {
    let (table, few) = (mixed(120).parse().unwrap(), mixed(12).parse().unwrap());
    let by_levels = DiscLearner::new().levels(["family", "genus"]);
    let by_tree = DiscLearner::new().tree("genus", &TREE.parse().unwrap());
    for model in
        [by_levels.regress(&table, "y"), by_tree.classify(&table, "family"), by_tree.classify(&table, "kind")]
    {
        assert!(survives_saving(model.clone(), &table));
        let mut saved = serde_json::to_value(model.unwrap()).unwrap();
        // Hundreds of partitions are all alike, and would make each trial slow.
        for output in saved["outputs"][0]["rule"]["discs"]["sum"]["outputs"].as_array_mut().unwrap() {
            output["partitions"].as_array_mut().unwrap().truncate(1);
        }
        let read = |text: &str| serde_json::from_str(text).map(|model| exercise(&model, &few)).is_ok();
        try_written("model on discs", |writer| writer.altered(saved.clone()), read);
    }
}
