use proptest::prelude::*;

use super::Table;
use crate::Rational;
use crate::arith::testing::config;

fn numbers(text: &str) -> crate::Result<Vec<String>> {
    let table: Table = text.parse()?;
    Ok(table
        .column("x")?
        .numbers()?
        .iter()
        .chain(&table.column("y")?.numbers()?)
        .map(Rational::to_string)
        .collect())
}

#[test]
fn files_as_people_save_them_read_alike() {
    for text in [
        "x,y\n1,2.5\n-1234,3/4\n",
        "X;Y\r\n1;2,5\r\n-1.234;3/4",
        "Results, final\n\n# of 2027, by us, again\nx\ty\t\n\t\t\n 1 \t2.50\t\n\n−1 234\t3/4\t\n",
        "My table,,\n,x,y\n0,\"1\",25e-1\n1,\"-1,234\",0.75\n",
        "sep=;\rx;y\r+1;2.5\r-1234;.75\r",
        "   x     y\n   1   2.5\n-1234   3/4\n",
    ] {
        assert_eq!(numbers(text).unwrap(), ["1", "-1234", "5/2", "3/4"], "{text:?}");
    }
}

#[test]
fn what_cannot_be_read_is_named_by_its_place() {
    for (text, message) in [
        ("x,y\n1,2\n\n3,\n", "row 2 (line 4), column `y`: the cell is empty"),
        ("x,y\r\n1,2\r\n\r\nTotal,2\r\n", "row 2 (line 4), column `x`: `Total` is not a number"),
        ("x,y\n1,2027-01-02\n", "is not a number"),
        ("x;y\n1,234;2\n", "may have a decimal comma"),
        ("x,y\n1.23457E+17,2\n", "rounded by a spreadsheet"),
        ("x,y\n1,2\n3,4\n5,6,7\n", "line 4 has 3 cells"),
        ("1,2\n3,4\n", "no header"),
        ("x,x\n1,2\n", "two columns named `x`"),
        ("x,y\n", "at least one row"),
    ] {
        let error = numbers(text).unwrap_err().to_string();
        assert!(error.contains(message), "{text:?}: {error}");
    }
}

#[test]
fn long_integers_keep_every_digit() {
    let long = "123456789012345678901234567890123456789012345678901";
    assert_eq!(numbers(&format!("x,y\n{long},0.1\n")).unwrap(), [long, "1/10"]);
}

proptest! {
    #![proptest_config(config(2000))]

    #[test]
    fn junk_is_read_or_refused_without_a_panic(text in "[xy019eE+.,;/^\"\t\n\r −é-]{0,40}") {
        if let Ok(table) = text.parse::<Table>() {
            for column in table.columns() {
                prop_assert!(column.numbers().iter().all(|numbers| numbers.len() == table.rows()));
                prop_assert!(column.reals().iter().flatten().all(|x| x.is_finite()));
            }
        }
    }
}
