//! Seeded text: sentences of each grammar, and damaged copies of them.

use polydisc::Random;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

/// Each rule has a name, and its choices parted by `¦`. `‹name›` stands for a rule. Deep in a sentence only first
/// choices are taken, so those must end.
const RULES: &[(&str, &str)] = &[
    ("small", "2¦0¦1¦3¦5¦7¦12"),
    ("integer", "‹small›¦‹small›¦‹small›¦‹small›¦‹small›¦‹small›¦-‹small›¦‹edge›"),
    (
        "edge",
        "4294967296¦2147483648¦-2147483649¦9223372036854775807¦-9223372036854775808¦18446744073709551616¦10^30",
    ),
    ("decimal", "0.5¦.25¦3.¦1e-3¦2.5E+4¦2*^3¦1e400¦1e-400¦1e9999999999¦0x1f¦1_000¦5.0 E-5"),
    (
        "number",
        "‹integer›¦‹integer›¦‹decimal›¦‹number›/‹integer›¦(‹number›)^‹integer›¦‹number› + ‹number›¦\
        ‹number›*‹number›¦−‹number›¦\\frac{‹number›}{‹number›}¦‹small›⁻²",
    ),
    ("name", "x¦x¦x¦y¦y¦z¦x_1¦x_{1}¦x₂¦x[3]¦\\alpha¦é¦t¦e¦$.1"),
    ("digits", "‹small›¦‹integer›¦(‹number›)¦(-1/2)"),
    ("big o", "O(5^‹digits›)¦O(5^‹small›)¦O(5)¦O(‹integer›^‹digits›)"),
    (
        "polynomial",
        "‹name›¦‹number›¦‹name›^‹integer›¦‹polynomial› + ‹polynomial›¦‹polynomial› - ‹polynomial›¦\
        ‹polynomial›*‹polynomial›¦(‹polynomial›)^‹small›¦‹small›‹name›²¦\\left(‹polynomial›\\right)[‹polynomial›]¦\
        (‹polynomial›)/‹integer›¦(‹integer› + ‹big o›)*‹name›¦‹name›**‹small›",
    ),
    ("equation", "‹polynomial›¦‹polynomial› = ‹polynomial›¦f(x) = ‹polynomial›;¦[‹equation›, ‹equation›]"),
    (
        "expression",
        "|‹polynomial›|¦|‹polynomial›|¦abs(‹polynomial›)¦\\lvert ‹polynomial› \\rvert¦‹number›¦\
        ‹expression› + ‹expression›¦‹expression› - ‹expression›¦‹expression›*‹expression›¦‹expression›/‹expression›¦\
        (‹expression›)^(‹number›)¦max(‹expression›, ‹expression›)¦Min[‹expression›, ‹expression›]¦‹function›(‹expression›)",
    ),
    ("function", "exp¦log¦sigmoid¦softplus"),
    ("series", "‹small›¦‹integer›*5^‹integer› + ‹series›¦5^‹integer› - ‹series›"),
    ("places", "0¦1‹places›¦4‹places›¦?‹places›¦0.‹places›¦a‹places›"),
    (
        "padic",
        "‹series› + ‹big o›¦‹number› + ‹big o›¦(‹padic›)*(‹padic›)¦(‹padic›)^‹integer›¦‹number›¦...‹places›",
    ),
    ("q", "2¦3¦4¦5¦9¦‹integer›¦‹small›^‹small›"),
    (
        "field",
        "Q‹q›¦Q_{‹q›}¦F‹q›((t))¦GF(‹q›)((t^(1/‹integer›)))¦Q‹q›[w]/(w^‹integer› + ‹integer›*w - ‹number›)",
    ),
    (
        "element",
        "‹integer›¦t¦g¦w¦t^‹digits›¦‹element› + ‹element›¦‹element›*‹element›¦(‹element›)/(‹element›)¦\
        (‹element›)^‹integer›",
    ),
    ("disc", "‹number›¦‹big o›¦‹number› + ‹big o›¦‹element› + O(t^‹digits›)¦‹element› + O(5^‹digits›)"),
    ("polydisc", "‹disc›¦(‹disc›, ‹disc›)¦[‹disc›]¦()"),
    ("label", "a¦b¦c¦d¦1¦2¦big_cat¦'it''s'¦\"a, b\"¦‘é’¦¦NA¦a/b"),
    (
        "cell",
        "‹small›¦‹integer›¦‹decimal›¦‹label›¦1,5¦\"1,234.5\"¦1 000¦‹integer›/‹integer›¦‹integer›^‹integer›¦1.2E+17",
    ),
    ("break", "\n¦\n¦\r\n¦\r¦\n\n"),
    ("title", "¦¦# notes‹break›¦My data‹break›¦\u{feff}"),
    ("commas", "‹cell›,‹cell›‹break›¦‹commas›‹commas›¦‹commas›‹commas›¦‹cell›‹break›"),
    ("semicolons", "‹cell›;‹cell›‹break›¦‹semicolons›‹semicolons›"),
    (
        "table",
        "‹title›x,y‹break›‹commas›¦‹title›‹label›;y‹break›‹semicolons›¦x\ty‹break›‹cell›\t‹cell›¦x  y\n‹cell›  ‹cell›",
    ),
    ("length", "¦¦:‹decimal›¦:‹small›¦[a [b]]"),
    ("branch", "‹label›‹length›¦‹branch›,‹branch›¦(‹branch›,‹branch›)‹label›‹length›"),
    ("newick", "(‹branch›)‹label›;¦(‹branch›);‹break›‹newick›"),
    (
        "block",
        "begin trees; tree one = ‹newick› end;¦BEGIN TAXA; TAXLABELS ‹label› ‹label›; END;‹break›‹block›¦\
        begin trees; translate 1 ‹label›, ‹label› ‹label›;‹break›tree * ‹label› = [&R] ‹newick› end;",
    ),
    ("nexus", "#NEXUS‹break›‹block›¦#nexus ‹block›‹block›"),
    ("links", "‹label›,‹label›‹break›¦‹links›‹links›¦‹label›,‹label›|‹label›‹break›"),
    ("path", "‹label›¦‹path›/‹label›¦‹path›‹break›‹label›/‹path›"),
    ("parents", "‹title›id,parent‹break›‹links›¦Child,Parent\na,\n‹links›¦path\n‹label›/‹path›"),
    (
        "graph",
        r#"{"input":0}¦{"input":‹integer›}¦{"constant":"‹number›"}¦{"sum":[‹graph›,‹graph›]}¦{"product":[]}¦{"product":[‹graph›,‹graph›]}¦{"power":[‹graph›,‹integer›]}¦{"exp":‹graph›}¦{"log":‹graph›}¦{"tanh":‹graph›}¦{"abs":‹graph›}"#,
    ),
    (
        "rule",
        r#"{"padic":"‹polynomial›"}¦{"real":"‹expression›"}¦{"class":[["a","‹expression›"],["b","0"]]}¦{"law":[‹graph›,"‹integer›"]}¦{"padic_graph":‹graph›}¦{"real_graph":‹graph›}¦{"class_graph":[["a",‹graph›],["b",‹graph›]]}"#,
    ),
    (
        "model",
        r#"{"format":"polydisc model","version":1,"p":‹prime›,"columns":["x","y"],"variables":["x","‹name›"],"outputs":[{"target":"y","rule":‹rule›}]}"#,
    ),
    ("prime", r#""5"¦"5"¦"5"¦"2"¦"2^61-1"¦"‹integer›"¦null"#),
    (
        "json",
        r#"‹small›¦‹small›¦‹small›¦‹small›¦‹integer›¦‹decimal›¦null¦true¦"inf"¦"‹number›"¦[‹json›]¦{"a":‹json›}"#,
    ),
    (
        "region",
        r#""‹polydisc›"¦{"centre":["‹padic›"],"digits":[‹json›]}¦{"centre":[‹json›,0],"digits":[‹small›,‹json›]}"#,
    ),
    (
        "setting",
        r#""p":5¦"p":5¦"p":5¦"p":2¦"p":‹prime›¦"field":"‹field›"¦‹setting›,"precision":‹json›¦‹setting›,"id":‹json›¦‹setting›,"seed":‹json›¦‹setting›,"variables":["‹name›","‹name›"]"#,
    ),
    (
        "search",
        r#""history":true¦"start":‹region›¦"tolerance":‹json›¦"radii":"real"¦"memory":‹json›¦"regions":‹json›¦"optimiser":"gradient"¦"optimiser":"doo","options":{"degree":‹json›}¦"optimiser":"greedy","options":{"width":‹json›}¦"optimiser":"mcts","options":{"exploration":‹json›,"commit_after":‹json›}"#,
    ),
    (
        "task",
        r#""task":"norm","polynomials":["‹polynomial›"],"discs":[‹region›]¦"task":"minimise","objective":"‹expression›",‹search›¦"task":"roots","polynomials":["‹equation›"]¦"task":"soluble","polynomials":["‹equation›","‹equation›"]¦"task":"soluble","polynomials":["‹equation›"],"projective":true¦"task":"soluble","polynomials":["‹equation›"]"#,
    ),
    ("problem", "‹setting›,‹task›}"),
];

const MARKS: &str = "()[]{}|^*/+-=,;:.'\"\\_ \t\n\r\u{0}0159eEOxé²₁…‘\u{feff}";
const DEEPEST: u32 = 5;

pub struct Writer(Random);

impl Writer {
    pub fn new(seed: u64) -> Self {
        Self(Random::seed_from_u64(seed))
    }

    /// A sentence of a rule. Half of them are damaged.
    pub fn text(&mut self, rule: &str) -> String {
        let mut text = self.sentence(rule, 0).chars().collect();
        while self.0.random() {
            self.damage(&mut text);
        }
        text.into_iter().collect()
    }

    fn sentence(&mut self, rule: &str, depth: u32) -> String {
        let choices: Vec<_> = RULES.iter().find(|known| known.0 == rule).expect(rule).1.split('¦').collect();
        let choice = if depth < DEEPEST { choices.choose(&mut self.0).unwrap() } else { choices[0] };
        let part =
            |(i, part): (usize, &str)| if i % 2 == 0 { part.into() } else { self.sentence(part, depth + 1) };
        choice.split(['‹', '›']).enumerate().map(part).collect()
    }

    /// Drops, replaces or repeats a few characters, or cuts the text short.
    fn damage(&mut self, text: &mut Vec<char>) {
        let start = self.0.random_range(0..=text.len());
        let span = start..text.len().min(start + self.0.random_range(0..4));
        let new = match self.0.random_range(0..8) {
            0 => return text.truncate(start),
            1 | 2 => Vec::new(),
            3 => text[span.clone()].repeat(2),
            _ => vec![*MARKS.chars().collect::<Vec<_>>().choose(&mut self.0).unwrap()],
        };
        text.splice(span, new);
    }
}
