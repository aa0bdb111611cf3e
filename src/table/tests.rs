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
        "# Run 4 of 7\n# x y\n1.000000000000000000e+00 2.5e+00\n-1.234e+03 7.5e-01\n",
        "# x,y\n1,2.5\n-1234,0.75\n",
        "#x y\n1,2.5\n-1234,0.75\n",
        "#\tx\ty\n1\t2.5\n-1234\t0.75\n",
        "# x y z\n1 2.5 0\n-1234 0.75 0\n",
        "# name,x,y\na,1,2.5\nb,-1234,0.75\n",
        "# first, second\nx,y\n1,2.5\n-1234,0.75\n",
        "#,x,y\n1,1,2.5\n2,-1234,0.75\n",
        "\"x\" \"y\" \"z\"\n\"7\" 1 2.5 \"a \\\"b\\\"\"\n\"3\" -1234 0.75 NA\n",
        "x\ty\n1\t1\t2.5\n2\t-1234\t0.75\n",
        "x, note, y\n1, \"b, c\" , 2.5\n-1234, \"two\nlines, \"\"quoted\"\"\", 0.75\n",
        "x,note,y\n1,\"Big\" cat,2.5\n-1234,5\" nail,0.75\n",
        "x\tnote\ty\n1\t\"open\t2.5\n-1234\tb\t0.75\n",
        "x,y\nTRUE,$2.50\n\"($1,234)\",75%\n",
        "x;y\n1 €;2,50 €\n-1.234 €;0,75 €\n",
        "```csv\nx,y\n1,2.5\n-1234,0.75\n```\n",
        "My data\nx y\n1 2.5\n-1234 0.75\n# end of run 2\n",
        "x,y\n1,2.5\n# checked\n-1234,0.75\n",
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
        ("x,y\n1.2582912e+18,2\n", "rounded"),
        ("x,y\n1.2582912e18,2\n", "rounded"),
        ("x,y\n1.25829e+06,2\n", "rounded"),
        ("x,y\n1.234567890123456768e+18,2\n", "rounded"),
        ("x,y,z\n1,2,a\n3,4,\"b\n5,6,c\n", "line 3 opens a quote"),
        ("x,y,z\n1,2,\"a\n3,4,b\n5,6,\"c\"\n", "line 2 opens a quote"),
        ("x,y,z\n1,2,\"\n3,4,\"\n5,6,c\n", "line 2 opens a quote"),
        (
            "x;y\n1;1.007\n",
            "(line 2), column `y`: `1.007` may have a decimal point or grouped digits; write `1.0070`",
        ),
        ("x\ty\n1\t998\n2\t1.007\n", "`1.007` may have"),
        ("x,y\n$1,2\n€1,2\n", "another currency"),
        ("x,y\n1 + O(2^3),2\n", "not exact"),
        ("x,y\n5,2,3\n9,5,6\n", "no header"),
        ("n,x,y\na,1,2\nb,3,4\nTotal,4,6\n", "line 4 is the total"),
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

#[test]
fn any_cell_may_settle_the_decimal_mark() {
    let last = |text: &str| numbers(text).unwrap().pop().unwrap();
    assert_eq!(last("x;y\n1.000.000;1.007\n"), "1007");
    assert_eq!(last("x;y\n0.5;1.007\n"), "1007/1000");
    assert_eq!(last("x y\n1 1.007\n"), "1007/1000");
    assert_eq!(last(&format!("x;y\n{}0,5;1.007\n", "1;1.007\n".repeat(2000))), "1007");
    assert_eq!(last("x,y\n1,1e18\n"), "1000000000000000000");
    assert_eq!(last("x,y\n1,1e+05\n"), "100000");
}

proptest! {
    #![proptest_config(config(2000))]

    #[test]
    fn junk_is_read_or_refused_without_a_panic(text in "[xy019eE+.,;/^\"\t\n\r −é#$€%()O\\\\-]{0,40}") {
        if let Ok(table) = text.parse::<Table>() {
            for column in table.columns() {
                prop_assert!(column.numbers().iter().all(|numbers| numbers.len() == table.rows()));
                prop_assert!(column.reals().iter().flatten().all(|x| x.is_finite()));
            }
        }
    }
}
