//! Seeded text: sentences of each grammar, and damaged copies of them.

use polydisc::Random;
use rand::seq::{IndexedMutRandom, IndexedRandom};
use rand::{RngExt, SeedableRng};
use serde_json::Value;

/// Each rule has a name, and its choices parted by `¦`. `‹name›` stands for a rule. Deep in a sentence only first
/// choices are taken, so those must end.
const RULES: &[(&str, &str)] = &[
    ("small", "2¦0¦1¦3¦5¦7¦12"),
    ("integer", "‹small›¦‹small›¦‹small›¦‹small›¦‹small›¦‹small›¦-‹small›¦‹edge›"),
    (
        "edge",
        "4294967296¦2147483648¦-2147483649¦9223372036854775807¦-9223372036854775808¦18446744073709551616¦10^30",
    ),
    ("decimal", "0.5¦.25¦3.¦1e-3¦2.5E+4¦2*^3¦1e400¦1e-400¦1e9999999999¦0x1f¦0o17¦0b101¦1_000¦5.0 E-5"),
    (
        "number",
        "‹integer›¦‹integer›¦‹decimal›¦‹number›/‹integer›¦(‹number›)^‹integer›¦‹number› + ‹number›¦\
        ‹number›*‹number›¦−‹number›¦\\frac{‹number›}{‹number›}¦‹small›⁻²",
    ),
    ("name", "x¦x¦x¦y¦y¦z¦x_1¦x_{1}¦x₂¦x[3]¦\\alpha¦é¦t¦e¦$.1"),
    ("digits", "‹small›¦‹integer›¦(‹number›)¦(-1/2)"),
    ("big o", "O(5^‹digits›)¦O(5^‹small›)¦O(5)¦O(‹integer›^‹digits›)¦O(125)¦O(‹integer›)"),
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
    (
        "statement",
        "‹equation›¦f := ‹equation›¦‹name›(‹name›, ‹name›) = ‹polynomial›¦Out[1]= ‹polynomial›¦g[x_] := ‹polynomial›¦\
        F = [‹polynomial›, ‹polynomial›];¦{‹equation›, ‹equation›}¦(‹polynomial›,‹number›)¦[]",
    ),
    ("sign", "<=¦<¦>=¦>¦=¦!=¦==¦≤¦≠¦\\geq¦\\ne "),
    (
        "constraint",
        "|‹curve›| ‹sign› 1/5¦‹expression› ‹sign› ‹number›¦‹expression› ‹sign› ‹expression›¦‹polynomial› != ‹polynomial›¦\
        ‹curve› = ‹small›¦‹polynomial› ‹sign› ‹polynomial›",
    ),
    // Small and well formed, so that they get past the parser to the methods.
    ("whole", "‹small›¦‹small›¦‹small›¦(-‹small›)¦(1/‹small›)¦(‹integer›)"),
    ("in x", "x¦‹whole›¦x^‹small› - ‹whole›¦‹whole›*x^‹small› + ‹in x›¦(‹in x›)*(‹in x›)¦(‹in x›)^2"),
    (
        "curve",
        "y¦‹in x›¦y^2 - (‹in x›)¦‹whole›*y^‹small› + ‹curve›¦x*(‹curve›) - ‹whole›¦(‹curve›)*(‹curve›)",
    ),
    (
        "form",
        "x^2¦‹whole›*x^2 + ‹whole›*y^2 + ‹whole›*z^2¦‹whole›*x^3 + ‹whole›*y^3 + ‹whole›*z^3¦x*y - ‹form›¦(‹form›)^2",
    ),
    (
        "in w",
        "w¦‹whole›¦‹in w› + ‹in w›¦(‹in w›)^‹integer›¦Mod(‹in w›, w^2 - 5)¦Mod(‹in w›, ‹in w›)¦(‹in w› + ‹big o›)¦1/(‹in w›)",
    ),
    ("over w", "x - w¦‹in x› + ‹in w›¦(‹in w›)*x^‹small› + ‹over w›¦(‹in w›)*y - x¦‹polynomial›"),
    (
        "defining",
        "w^2 - 5¦w^‹small› - ‹whole›¦‹whole›*w^‹small› + ‹defining›¦(‹defining›)^2 + ‹whole›*w¦‹in w›",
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
        "Q‹q›¦Q_{‹q›}¦F‹q›((t))¦GF(‹q›)((t^(1/‹integer›)))¦Q‹q›[w]/(w^‹integer› + ‹integer›*w - ‹number›)¦\
        Q‹q›[w]/(‹defining›)¦Q5[‹name›]/(‹polynomial›)",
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
        "‹small›¦‹integer›¦‹decimal›¦‹label›¦1,5¦\"1,234.5\"¦1 000¦‹integer›/‹integer›¦‹integer›^‹integer›¦1.2E+17¦\
        ‹gap›¦‹number› + ‹big o›¦TRUE¦$‹small›¦‹small›%",
    ),
    ("gap", "NA¦¦?¦--¦<NA>¦n.a.¦.¦#DIV/0!"),
    ("break", "\n¦\n¦\r\n¦\r¦\n\n"),
    ("title", "¦¦# notes‹break›¦# ¦My data‹break›¦\u{feff}"),
    ("commas", "‹cell›,‹cell›‹break›¦‹commas›‹commas›¦‹commas›‹commas›¦‹cell›‹break›"),
    ("semicolons", "‹cell›;‹cell›‹break›¦‹semicolons›‹semicolons›"),
    (
        "table",
        "‹title›x,y‹break›‹commas›¦‹title›‹label›;y‹break›‹semicolons›¦x\ty‹break›‹cell›\t‹cell›¦x  y\n‹cell›  ‹cell›",
    ),
    ("kind", "a¦a¦b¦b¦c¦A¦ b¦‹gap›¦‹label›"),
    ("float", "0.5¦‹small›¦‹small›.‹small›¦‹small›¦-‹small›.25¦‹small›e-3¦‹gap›¦‹far›"),
    ("far", "1e308¦-1.7e308¦1e-308¦5e-324¦1e39¦-0.0¦9007199254740993"),
    ("row", "‹kind›,‹kind›,‹kind›,‹float›,‹float›\n"),
    ("rows", "‹row›¦‹row›‹row›‹row›‹row›¦‹row›‹row›‹rows›‹rows›"),
    ("mixed", "‹title›family,genus,kind,x,y\n‹row›‹row›‹rows›"),
    ("length", "¦¦:‹decimal›¦:‹small›¦[a [b]]¦:0¦:-‹small›¦:‹far›"),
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
    ("taxon", "‹small›\t|\t1\t|\tgenus\t|\n¦‹integer›\t|\t‹small›\t|\tno rank\t|‹break›¦‹taxon›‹taxon›"),
    ("dump", "1\t|\t1\t|\tno rank\t|\n‹taxon›¦‹taxon›"),
    (
        "graph",
        r#"{"input":0}¦{"input":‹integer›}¦{"constant":"‹number›"}¦{"sum":[‹graph›,‹graph›]}¦{"product":[]}¦{"product":[‹graph›,‹graph›]}¦{"power":[‹graph›,‹integer›]}¦{"exp":‹graph›}¦{"log":‹graph›}¦{"tanh":‹graph›}¦{"abs":‹graph›}¦{"sin":‹graph›}¦{"cos":‹graph›}¦{"real_power":[‹graph›,"‹number›"]}¦"pi"¦{"input":1}"#,
    ),
    (
        "rule",
        r#"{"padic":"‹polynomial›"}¦{"partial":["‹polynomial›",["‹polynomial›"]]}¦{"real":"‹expression›"}¦{"class":[["a","‹expression›"],["b","0"]]}¦{"law":[‹graph›,"‹integer›"]}¦{"padic_graph":‹graph›}¦{"real_graph":‹graph›}¦{"class_graph":[["a",‹graph›],["b",‹graph›]]}"#,
    ),
    (
        "reading",
        r#""number"¦"missing"¦{"filled":{"fill":"‹number›","had_gaps":true}}¦{"indicator":{"level":"‹kind›","others":["‹kind›"],"share":"‹number›"}}¦{"levels":{"numbers":[["‹kind›","‹number›"],["0","1"]],"other":"‹number›"}}"#,
    ),
    (
        "version",
        r#"1¦2¦3,"readings":[‹reading›,‹reading›]¦3,"readings":[‹reading›,‹reading›]¦‹small›,"readings":[‹reading›]"#,
    ),
    (
        "model",
        r#"{"format":"polydisc model","version":‹version›,"p":‹prime›,"columns":["x","y"],"variables":["x","‹name›"],"outputs":[{"target":"y","rule":‹rule›}]}"#,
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
        r#""history":true¦"start":‹region›¦"tolerance":‹json›¦"radii":"real"¦"memory":‹json›¦"regions":‹json›¦"optimiser":"gradient"¦"optimiser":"doo","options":{"degree":‹json›}¦"optimiser":"greedy","options":{"width":‹json›}¦"optimiser":"mcts","options":{"exploration":‹json›,"commit_after":‹json›}¦"radii":"zero"¦"black_box":true¦"subject_to":["‹constraint›"]¦‹search›,‹search›"#,
    ),
    (
        "task",
        r#""task":"norm","polynomials":["‹polynomial›"],"discs":[‹region›]¦"task":"minimise","objective":"‹expression›",‹search›¦"task":"roots","polynomials":["‹equation›"]¦"task":"soluble","polynomials":["‹equation›","‹equation›"]¦"task":"soluble","polynomials":["‹equation›"],"projective":true¦"task":"soluble","polynomials":["‹equation›"]"#,
    ),
    ("problem", "‹setting›,‹task›}"),
    (
        "restriction",
        r#""subject_to":["‹constraint›"]¦"subject_to":["‹constraint›","‹constraint›"]¦"start":‹region›¦"start":"‹whole› + O(5^‹digits›)"¦"domain":"Zp"¦"subject_to":‹json›¦‹restriction›,‹restriction›"#,
    ),
    ("system", r#""‹in x›"¦"‹curve›"¦"‹curve›","‹curve›"¦"‹curve› + ‹big o›","‹curve›"¦"‹statement›""#),
    ("solve", "roots¦soluble"),
    ("modulus", r#"360¦‹integer›¦"‹small›^‹small›*(‹integer›)"¦"‹number›"¦‹json›"#),
    (
        "equations",
        r#"‹setting›,"task":"‹solve›","polynomials":[‹system›],‹restriction›}¦‹setting›,"task":"minimise","objective":"|‹curve›|/|‹curve›|","subject_to":["‹constraint›"],‹search›}¦‹setting›,"task":"minimise","objective":"|‹curve›|",‹restriction›}¦‹setting›,"task":"factor","polynomials":["‹in x›"]}¦‹setting›,"task":"factor","polynomials":["‹in x› + ‹big o›"]}¦"field":"Q5[w]/(‹defining›)","task":"‹solve›","polynomials":["‹over w›"]}¦"field":"Q5[w]/(w^2 - 5)","task":"factor","polynomials":["‹over w›"]}¦"task":"congruence","polynomials":[‹system›],"modulus":‹modulus›,"classes":‹json›}¦"task":"soluble","everywhere":true,"polynomials":[‹system›]}¦"task":"soluble","everywhere":true,"polynomials":["‹form›"],"projective":true}¦‹setting›,"task":"plot","picture":"roots","polynomials":[‹system›]}¦‹setting›,"task":"plot","picture":"newton-polygon","polynomials":[‹system›]}"#,
    ),
    ("column", r#""family"¦"genus"¦"kind"¦"x"¦"y"¦"Genus"¦‹json›"#),
    (
        "learning",
        r#""levels":[["family","genus"]]¦"levels":[‹column›,‹column›]¦"levels":[[‹column›],[‹column›,‹column›]]¦"levels":[‹json›]¦"tree":"tree.nwk"¦"tree":"tree.nwk","nodes":[‹column›]¦"inputs":[‹column›]¦"effects":‹json›¦"coverage":‹decimal›¦"holdout":‹decimal›¦"kind":"class"¦‹learning›,‹learning›"#,
    ),
    ("fit", r#""task":"fit","data":"mixed.csv","target":‹column›,‹learning›}"#),
    ("weight", "0¦1¦-1¦2¦3¦127¦255¦256¦4294967295¦18446744073709551615¦0.5¦3e38¦-3e38¦1e-45"),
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

    /// JSON in which a few numbers or strings are changed, or items of lists dropped, repeated or moved.
    pub fn altered(&mut self, mut json: Value) -> String {
        for _ in 0..self.0.random_range(1..4) {
            self.alter(&mut json);
        }
        json.to_string()
    }

    fn alter(&mut self, json: &mut Value) {
        match json {
            Value::Object(fields) => {
                // A part is chosen by the logarithm of its size, so that both small and deep ones are reached.
                let mut parts =
                    Vec::from_iter(fields.values_mut().map(|part| (size(part).ilog2().pow(2) + 1, part)));
                let (_, part) = parts.choose_weighted_mut(&mut self.0, |part| part.0).unwrap();
                self.alter(part);
            }
            Value::Array(items) if !items.is_empty() => {
                let [i, j] = [(); 2].map(|()| self.0.random_range(0..items.len()));
                match self.0.random_range(0..24) {
                    0 => items.truncate(i),
                    1 => items.insert(j, items[i].clone()),
                    2 | 3 => items.swap(i, j),
                    _ => self.alter(&mut items[i]),
                }
            }
            Value::String(text) => {
                *text = self.sentence(if text.parse::<f64>().is_ok() { "float" } else { "kind" }, 0)
            }
            _ => *json = self.sentence("weight", 0).parse().unwrap(),
        }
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

fn size(json: &Value) -> usize {
    1 + match json {
        Value::Array(items) => items.iter().map(size).sum(),
        Value::Object(fields) => fields.values().map(size).sum(),
        _ => 0,
    }
}
