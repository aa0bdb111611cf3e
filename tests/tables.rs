//! Which columns a fit reads, and what it makes of their cells.

use polydisc::{Fit, Inputs, Model, Predictions, Qp, Regression, Table};

fn fit(p: u32, text: &str) -> polydisc::Result<Fit> {
    Regression::new(&Qp::new(p)?, Model::affine("y")).fit(&text.parse()?)
}

fn parameters(fit: &Fit) -> Vec<String> {
    fit.parameters.iter().map(ToString::to_string).collect()
}

#[test]
fn truths_and_amounts_are_inputs() {
    let fit = fit(5, "sold,price,y\nTRUE,$25,58\nFALSE,$3,7\ntrue,$4,16\nFalse,\"$1,000\",2001\n").unwrap();
    assert_eq!(parameters(&fit), ["w_sold = 7", "w_price = 2", "b = 1"]);
}

#[test]
fn no_column_is_left_out_without_a_cause() {
    let table: Table = ",title,gap,x,y\n0,Emma,NA,1,1\n1,1984,,2,2\n2,Ulysses,,3,3\n".parse().unwrap();
    assert_eq!(Inputs::all_but(&table, ["y"]).unwrap().columns(), ["x"]);
    let left_out = Inputs::left_out(&table, ["y"]).unwrap();
    assert_eq!(left_out.iter().map(|(column, _)| column.name()).collect::<Vec<_>>(), ["", "title", "gap"]);
    let error = fit(3, "x,z,y\n1,1,1\n2,l2,2\n3,5,3\n").unwrap_err().to_string();
    assert_eq!(error, "row 2 (line 3), column `z`: `l2` is not a number");
}

#[test]
fn parameters_have_only_the_digits_that_discs_give() {
    let rows = |x: &str, y: &str| (0..8).map(|n| format!("{n}{x},{}{y}\n", 4 * n + 1)).collect::<String>();
    for (x, y, digits) in [("", " + O(2^20)", 20), (" + O(2^10)", "", 12), (" + O(2^10)", " + O(2^7)", 7)] {
        let fit = fit(2, &format!("x,y\n{}", rows(x, y))).unwrap();
        assert_eq!(parameters(&fit), [format!("w_x = 4 + O(2^{digits})"), format!("b = 1 + O(2^{digits})")]);
        assert!(fit.disagreeing.is_empty());
    }
    // A coarse row neither disagrees nor costs the others their digits.
    let mixed = fit(2, &format!("x,y\n{}9,1 + O(2^2)\n10,O(2^5)\n", rows("", " + O(2^20)"))).unwrap();
    assert_eq!((parameters(&mixed)[0].as_str(), &mixed.disagreeing[..]), ("w_x = 4 + O(2^20)", &[9][..]));
    assert!(fit(3, "x,y\n1,1 + O(2^20)\n").unwrap_err().to_string().contains("line 2"));
    assert!(!fit(2, "x,y\n1 + O(2),5\n3 + O(2^4),5\n").unwrap().parameters[0].determined);
}

#[test]
fn predictions_have_only_the_digits_that_discs_give() {
    let model = fit(2, "x,y\n0,1\n1,5\n2,9\n").unwrap().predictor;
    let predictions = model.predict(&"x\n3 + O(2^5)\n7 + O(2^3)\n".parse().unwrap()).unwrap();
    let Predictions::Padic(numbers) = &predictions[0] else { panic!("the target is p-adic") };
    assert_eq!(numbers, &["13 + O(2^7)".parse().unwrap(), "29 + O(2^5)".parse().unwrap()]);
    let actual: Table = "y\n1 + O(2^2)\n28 + O(2^9)\n".parse().unwrap();
    assert_eq!(predictions[0].residuals(&actual.columns()[0]).unwrap(), [0.0, 1.0]);
}

#[cfg(feature = "cli")]
#[test]
fn the_command_names_the_columns_that_it_leaves_out() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let rows: String = (0..12).map(|x| format!("Oslo,{x},{}\n", 2 * x + 1)).collect();
    std::fs::write(&file, format!("town,x,y\n{rows}")).unwrap();
    let run = |task: &str, options: &[&str]| {
        let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_polydisc"));
        let output =
            command.arg(task).arg(file.path()).args(["--target", "y", "-p", "5"]).args(options).output();
        String::from_utf8(output.unwrap().stdout).unwrap()
    };
    for task in ["fit", "discover"] {
        assert!(run(task, &[]).contains("left out     `town`: it holds text, such as `Oslo`"), "{task}");
    }
    assert!(run("fit", &["--json"]).contains(r#""left_out":[{"column":"town""#));
    assert!(!run("fit", &["--inputs", "x"]).contains("left out"));
}
