//! The codes of a hierarchy's nodes, and the names that numbers stand for.

use std::path::PathBuf;

use clap::Args;
use polydisc::{Encoding, LocalField, Padic, Qp, Rational};

use crate::error::Result;
use crate::files::Files;
use crate::json::{Value, json};
use crate::names::HierarchyChoice;
use crate::output::{csv, print, report};

#[derive(Args)]
pub struct Encode {
    /// A Newick or NEXUS file, a table of children and parents, or a table of paths
    file: PathBuf,
    /// The prime [default: the least above every node's number of children]
    #[arg(short, long = "prime", value_name = "PRIME")]
    p: Option<Rational>,
    #[command(flatten)]
    choice: HierarchyChoice,
    /// Print the deepest name that each number fixes, such as 7 or '1 + O(3)'
    #[arg(long, value_name = "NUMBER", num_args = 1..)]
    decode: Vec<String>,
    /// Print JSON in place of CSV
    #[arg(long)]
    json: bool,
}

impl Encode {
    pub fn run(self) -> Result<()> {
        Files::default().reading([&self.file]).claim()?;
        let hierarchy = self.choice.read(&self.file)?;
        let codes = match self.p {
            Some(p) => Encoding::over(&Qp::new(p)?, hierarchy),
            None => Encoding::new(hierarchy),
        }?;
        let (tree, p) = (codes.hierarchy(), codes.field().p().to_string());
        let (key, header, rows): (_, &[_], Vec<Vec<Value>>) = if self.decode.is_empty() {
            let row = |node: usize| {
                let (code, depth) = (codes.code(node).to_string(), tree.depth(node));
                let disc = format!("{code} + O({p}^{depth})");
                let (name, parent) = (tree.name(node), tree.parent(node));
                vec![node.into(), name.into(), parent.into(), depth.into(), code.into(), disc.into()]
            };
            ("nodes", &["node", "name", "parent", "depth", "code", "disc"], tree.nodes().map(row).collect())
        } else {
            let row = |text: &String| -> Result<_> {
                let x = Padic::parse(codes.field(), text)?;
                Ok(vec![x.to_string().into(), codes.decode_name(&x)?.into(), codes.decode(&x)?.into()])
            };
            ("decoded", &["number", "name", "node"], self.decode.iter().map(row).collect::<Result<_>>()?)
        };
        if self.json {
            let object = |row: Vec<Value>| header.iter().copied().zip(row).collect::<Value>();
            let rows: Value = rows.into_iter().map(object).collect();
            return print(&json! {"p": p, "notes": Value::strings(tree.notes()), key: rows});
        }
        tree.notes().iter().for_each(|note| report(&format!("note: {note}")));
        print(&csv(header, rows.into_iter()))
    }
}
