//! Reading hierarchies, and the codes of their nodes.

use polydisc::{
    Encoding, Hierarchy, HierarchyReader, LocalField, Padic, Polydisc, Predictions, Qp, Rational, Table,
};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// Each node as its depth and name, in order.
fn outline(tree: &Hierarchy) -> String {
    tree.nodes().map(|node| format!("{}{}", tree.depth(node), tree.name(node))).collect::<Vec<_>>().join("|")
}

fn read(text: &str) -> String {
    outline(&text.parse().unwrap())
}

fn refusal(text: &str) -> String {
    text.parse::<Hierarchy>().unwrap_err().to_string()
}

const ANIMALS: &str = "((cat,wild_dog)mammal,hen)animal;";

#[test]
fn every_format_gives_the_same_tree() {
    for text in [
        ANIMALS,
        "[a [nested] note]\r\n( (cat:1e-3, 'wild dog' : 2[&x=1,y=2])mammal:0.5,\r\n hen) animal",
        "((cat,wild dog)mammal,\"hen\")animal;;",
        "#nexus\nBegin Trees; Translate 1 cat, 2 wild_dog, 3 hen; Tree * t=[&R]((1,2)mammal,3)animal; End;",
        "#NEXUS begin taxa; taxlabels hen cat 'wild dog'; end; begin trees; tree t = ((2,3)mammal,1)animal;",
        "((cat,wild\n  dog)mammal:0.\n5,hen)animal;",
        "((cat,'wild\r\n  dog')mammal,hen)animal;",
        "((cat,wild_d\nog)mammal,hen)animal;",
        "((cat:1,'wild dog')m\nammal:1.000000000,he\nn)animal;",
        "begin trees; translate 1 cat, 2 wild\ndog; tree t = ((1,2)mammal,hen)animal; end;",
        "#NEXUS begin taxa; taxlabels a b hen; end; begin trees; translate 1 cat, 2 wild_dog; tree t = ((1,2)mammal,3)animal;",
        "#NEXUS\nbegin notes; text \"5 ] 'tis;\n\" x;\nend;\nbegin trees; tree t = ((cat,'wild dog')mammal,\"hen\")animal;",
        "# child,parent\ncat,mammal\nwild dog,mammal\nmammal,animal\nhen,animal\n",
        "child, parent\ncat, mammal\n \"wild dog\", \"mammal\"\nmammal, animal\nhen, animal\n",
        "child,parent\ncat,mammal\nwild dog,mammal\nmammal,animal\nhen,animal\n",
        "My animals\n\nParent;Name\nNA;animal\nanimal;mammal\nMammal;cat\nanimal;hen\nmammal;wild dog\n",
        "id\tparent\nanimal\tanimal\nmammal\tanimal\ncat\tmammal\nwild dog\tmammal\nhen\tanimal\n",
    ] {
        assert_eq!(read(text), "0animal|1mammal|2cat|2wild dog|1hen", "{text}");
    }
}

#[test]
fn labels_keep_their_text() {
    assert_eq!(read("('it''s (a_b);',,(,))"), "0|1it's (a_b);|1|1|2|2");
    assert_eq!(read("#NEXUS begin trees; translate 1 a, 2 b; tree t = ((1,2)1,c);"), "0|11|2a|2b|1c");
    assert_eq!(read("id,parent\nb,\"Smith, John\"\n"), "0Smith, John|1b");
}

#[test]
fn numbers_may_name_nodes() {
    for text in [
        ",id,parent\n0,1,\n1,2,1.0\n2,3,2.0\n3,4,1.0\n",
        "id,parent\n1,\n2,1E+00\n3,2e+00\n4,1\n",
        "id,parent\n2,1.0\n3,2.0\n4,1.0\n",
        "\"id\" \"parent\"\n\"1\" 1 NA\n\"2\" 2 1\n\"3\" 3 2\n\"4\" 4 1\n",
        "1\t|\t1\t|\tno rank\t|\t\t|\n2\t|\t1\t|\tgenus\t|\t\t|\n3\t|\t2\t|\tspecies\t|\tBS\t|\n4\t|\t1\t|\tgenus\t|\t\t|\n",
        "((3:1)2:1,4)1;",
    ] {
        assert_eq!(read(text), "01|12|23|14", "{text}");
    }
    assert_eq!(read("id,parent\n1,\n1.0,1\n1.1,1.0\n"), "01|11.0|21.1");
    assert_eq!(read("(A:1,2);"), "0|1A|12");
    assert_eq!(read("(A:1,2,B:0.5);"), "0|1A|12|1B");
    assert_eq!([read("A;"), read("[one]\n'A':0.5;\n")], ["0A", "0A"]);
}

#[test]
fn paths_are_found_whole_or_by_their_last_part() {
    let tree: Hierarchy = "path,legs\n/a/big cat/,4\na / b / x,2\na/x,0\n".parse().unwrap();
    assert_eq!(outline(&tree), "0a|1a/big cat|1a/b|2a/b/x|1a/x");
    assert_eq!((tree.find("Big_cat"), tree.find("/a/x")), (Ok(1), Ok(4)));
    assert!(tree.find("x").unwrap_err().to_string().contains("several"));
    assert_eq!(read("path\na/big cat\na/wild dog\na/red hen\n"), "0a|1a/big cat|1a/wild dog|1a/red hen");
}

#[test]
fn choices_are_reported() {
    for text in ["id,parents\na,\nb,\nc,\"b, a\"\n", "id,parent\na,\nb,\nc,b\nc,a\nc,b\n"] {
        let tree: Hierarchy = text.parse().unwrap();
        assert_eq!(outline(&tree), "0|1a|1b|2c");
        assert_eq!(tree.notes()[0], "`c` is placed under its first parent `b`, not under `a`");
        assert_eq!(tree.notes()[1], "2 roots are joined under one with no name: `a`, `b`");
    }
    let two = "#NEXUS begin trees; tree one = (a,b); tree the_other = (c,d); end;";
    assert_eq!(two.parse::<Hierarchy>().unwrap().notes(), ["the first of 2 trees is used"]);
    for (text, which) in [(two, "2"), (two, "The_other"), ("(a,b);\n(c,d);", "2")] {
        assert_eq!(outline(&HierarchyReader::new().tree(which).parse(text).unwrap()), "0|1c|1d");
    }
    assert!(HierarchyReader::new().tree("3").parse(two).is_err());
}

#[test]
fn faults_are_named() {
    let chain: String = (0..20_000).map(|n| format!("n{},n{n}\n", n + 1)).collect();
    for (text, cause) in [
        ("((a,b),\nc;", "line 2, character 2: expected `,` or `)`"),
        ("(a,b),c);", "a `(` is missing"),
        ("(a,b)(c,d);", "expected `;`"),
        ("(a,'b);", "quote is never closed"),
        ("(a,b[);", "comment is never closed"),
        ("(a:0,5,b:0,25);", "decimal comma"),
        ("#NEXUS begin trees; translate 1 a\n2 b; tree t = (1,2);", "expected `,` or `;`"),
        ("#NEXUS begin trees; tree t = (a,b)c\nend;", "expected `;`"),
        ("id,parent\na,\n\"b,a\nc,a\n", "line 3 opens a quote"),
        ("(a:b,c);", "branch length"),
        ("#NEXUS begin taxa; end;", "no tree"),
        ("#NEXUS begin trees; translate 1 a, 1 b;", "twice"),
        ("id,parent\nr,\na,r\nb,a\na,b\n", "cycle: `a` under `b` under `a`"),
        ("id,parent\nr,\na,a\n", "cycle"),
        ("id,parent\nr,\n,r\n", "line 3"),
        ("id,parent\nroot,\na,rot\n", "(line 3), column `parent`: the parent `rot` is not in column `id`"),
        ("a/b\na/c\n", "header"),
        ("x,y\n1,2\n", "`parent` or `path`"),
        (&"(".repeat(1_000_000), "depth"),
        (&format!("id,parent\n{chain}"), "depth"),
    ] {
        assert!(refusal(text).contains(cause), "{cause}: {}", refusal(text));
    }
}

#[test]
fn numbers_decode_to_what_their_digits_fix() {
    let codes = Encoding::new("(((cat,dog),bat)mammal,hen)animal;".parse().unwrap()).unwrap();
    let q3 = codes.field();
    let name = |text| codes.decode_name(&Padic::parse(q3, text).unwrap()).unwrap();
    let numbers = ["22", "22 + 3^50", "22 + O(3^2)", "O(3^0)", "-1", "1/2", "1/3", "O(3^-1)"];
    let names = ["dog", "dog", "mammal", "animal", "hen", "hen", "", ""];
    assert_eq!(numbers.map(|text| name(text).unwrap_or("")), names);
    let between = Polydisc::new(q3, [7], [Rational::from(3) / 2]).unwrap();
    assert_eq!(codes.decode_disc(&between), Ok(Some(1)));
    assert!(codes.decode(&Padic::exact(&Qp::new(5).unwrap(), 1)).is_err());
    assert!(Encoding::over(&Qp::new(2).unwrap(), codes.hierarchy().clone()).is_err());
}

#[test]
fn a_column_of_names_goes_to_codes_and_back() {
    let codes = Encoding::new(ANIMALS.parse().unwrap()).unwrap();
    let table: Table = "kind,legs\nWild_dog,4\nhen,2\n".parse().unwrap();
    let numbers = codes.encode_column(&table, "kind").unwrap().column("kind").unwrap().numbers().unwrap();
    assert_eq!(numbers, [7.into(), 2.into()]);
    let predictions =
        Predictions::Padic(numbers.into_iter().map(|x| Padic::exact(codes.field(), x)).collect());
    assert_eq!(codes.decode_predictions(&predictions).unwrap(), [Some("wild dog"), Some("hen")]);
    let error = codes.encode_column(&table, "legs").unwrap_err().to_string();
    assert_eq!(error, "row 1 (line 2), column `legs`: the hierarchy has no node `4`");
}

#[cfg(feature = "cli")]
#[test]
fn the_command_keeps_names_as_text() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, "('=1+1','a,\"b\"')r;").unwrap();
    let encode = |options: &[&str]| {
        let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_polydisc"));
        String::from_utf8(command.arg("encode").arg(file.path()).args(options).output().unwrap().stdout)
            .unwrap()
    };
    let rows = "0,r,,0,0,0 + O(3^0)\n1,'=1+1,0,1,1,1 + O(3^1)\n2,\"a,\"\"b\"\"\",0,1,2,2 + O(3^1)\n";
    assert_eq!(encode(&[]), format!("node,name,parent,depth,code,disc\n{rows}"));
    let decoded = r#"{"p":"5","notes":[],"decoded":[{"number":"-4","name":"=1+1","node":1}]}"#;
    assert_eq!(encode(&["-p", "5", "--decode", "-4", "--json"]).trim(), decoded);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 40, rng_seed: RngSeed::Fixed(0), ..Default::default() })]

    /// Node `n + 1` hangs up to `reach` places before `n`, so a reach of 1 gives a chain, and p = 2.
    #[test]
    fn codes_give_the_depth_of_every_common_ancestor(
        steps in prop::collection::vec(0..100_usize, 1..80),
        reach in 1..8_usize,
    ) {
        let parent = |n: usize| (n - 1).saturating_sub(steps[n - 1] % reach);
        let line = |n| std::iter::successors(Some(n), |&n| (n > 0).then(|| parent(n))).collect::<Vec<_>>();
        let rows: String = (1..=steps.len()).map(|n| format!("{n},{}\n", parent(n))).collect();
        let codes = Encoding::new(format!("id,parent\n{rows}").parse()?)?;
        let (tree, field) = (codes.hierarchy(), codes.field());
        for a in tree.nodes() {
            prop_assert_eq!(codes.decode(&Padic::exact(field, codes.code(a).clone()))?, Some(a));
            for b in 0..a {
                let (above_a, above_b) = (line(tree.name(a).parse()?), line(tree.name(b).parse()?));
                let shared = above_a.iter().filter(|n| above_b.contains(n)).count() as i64 - 1;
                prop_assert_eq!(field.valuation(&(codes.code(a) - codes.code(b))), shared.into());
                let join = codes.disc(a).join(&codes.disc(b))?;
                prop_assert_eq!(join.digits(), [shared.into()]);
                prop_assert_eq!(codes.decode_disc(&join)?, Some(tree.common_ancestor(a, b)));
            }
        }
    }
}

#[test]
fn a_parent_may_be_spelled_loosely() {
    let tidy: Hierarchy = "id,parent\nbig cats,\nlion,big cats\npuma,big cats\n".parse().unwrap();
    assert_eq!("id,parent\nbig cats,\nlion,Big_cats\npuma,big\u{a0}cats.\n".parse(), Ok(tidy));
}
