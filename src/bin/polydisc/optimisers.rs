//! Optimisers by name, with their own settings.

use std::collections::BTreeMap;

use polydisc::{
    Backup, BranchAndBound, Commit, Doo, ExpressionNode, GradientDescent, Greedy, LocalField, Mcts, Node,
    Optimiser, RandomDescent,
};
use serde::de::DeserializeOwned;
use serde_json::value::{RawValue, to_raw_value};

use crate::error::Result;
use crate::fields::Fields;
use crate::options::options;

type Method<'a, N> = Box<dyn Optimiser<N> + 'a>;
/// The name of an option, and its value as JSON.
pub type Setting = (String, Box<RawValue>);

options! {
    #[derive(Default)]
    pub struct Choice {
        /// branch-and-bound, doo, gradient, greedy, mcts or random [default: branch-and-bound]
        #[arg(long, alias = "optimizer", value_name = "NAME")]
        pub optimiser: Option<String>,
        /// A setting of the optimiser, such as degree=2; repeat for more
        #[arg(long = "option", value_name = "NAME=VALUE", value_parser = option)]
        pub options: Vec<Setting> = options_from_json,
        /// Show the optimiser only values, as a closure would; the default optimiser is then mcts
        #[arg(long)]
        pub black_box: bool,
    }
}

pub fn options_from_json(fields: &mut Fields, name: &'static str) -> Result<Vec<Setting>> {
    Ok(fields.optional::<BTreeMap<_, _>>(name)?.into_iter().flatten().collect())
}

pub fn option(text: &str) -> Result<Setting> {
    let (name, value) = text.split_once('=').ok_or("expected NAME=VALUE")?;
    Ok((name.into(), serde_json::from_str(value).or_else(|_| to_raw_value(value))?))
}

impl Choice {
    const DEFAULT: &str = "branch-and-bound";

    pub fn name(&self) -> &str {
        self.optimiser.as_deref().unwrap_or(if self.black_box { "mcts" } else { Self::DEFAULT })
    }

    pub fn is_default(&self) -> bool {
        self.name().eq_ignore_ascii_case(Self::DEFAULT) && self.options.is_empty()
    }

    /// Whether the optimiser keeps a tree, and not just the polydiscs that it stands on.
    pub fn keeps_tree(&self) -> bool {
        !["gradient", "greedy", "random"].iter().any(|name| self.name().eq_ignore_ascii_case(name))
    }

    /// A setting that chooses among coordinates, if one is given.
    pub fn branching(&self) -> Option<&str> {
        let given = self.options.iter().filter(|(_, value)| value.get() != "null");
        given.map(|(name, _)| name.as_str()).find(|name| ["degree", "every_coordinate"].contains(name))
    }

    pub fn build<K: LocalField>(&self) -> Result<Method<'static, ExpressionNode<K>>> {
        match &*self.name().to_lowercase() {
            "branch-and-bound" => self.configure(|_| Ok(Box::new(BranchAndBound::new()) as Method<_>)),
            "gradient" => self.configure(|_| Ok(Box::new(GradientDescent::new()) as Method<_>)),
            _ => self.build_for_values(),
        }
    }

    /// One of the optimisers that can do with values alone.
    pub fn build_for_values<'a, N: Node + 'a>(&self) -> Result<Method<'a, N>> {
        let build: fn(&mut Fields) -> Result<Method<'a, N>> = match &*self.name().to_lowercase() {
            name @ ("branch-and-bound" | "gradient") => {
                return Err(format!(
                    "{name} needs the expression, which `black_box` hides; choose doo, greedy, mcts or random"
                )
                .into());
            }
            "doo" => |options| Ok(Box::new(set(Doo::new(), options, "degree", Doo::degree)?)),
            "greedy" => |options| {
                let greedy = set(Greedy::new(), options, "degree", Greedy::degree)?;
                Ok(Box::new(set(greedy, options, "width", Greedy::width)?))
            },
            "mcts" => |options| Ok(Box::new(mcts(options)?)),
            "random" => {
                |options| Ok(Box::new(set(RandomDescent::new(), options, "degree", RandomDescent::degree)?))
            }
            other => {
                return Err(format!(
                    "unknown optimiser `{other}`; choose branch-and-bound, doo, gradient, greedy, mcts or random"
                )
                .into());
            }
        };
        self.configure(build)
    }

    /// Makes an optimiser from the options, and refuses any that it does not know.
    pub fn configure<M>(&self, build: fn(&mut Fields) -> Result<M>) -> Result<M> {
        let mut options =
            Fields::from_iter(self.options.iter().map(|(name, value)| (name.clone(), &**value)));
        build(&mut options)
            .and_then(|optimiser| options.finish().map(|()| optimiser))
            .map_err(|error| format!("in the options of {}: {error}", self.name()).into())
    }
}

/// Calls a setter if its option is given.
fn set<M, T: DeserializeOwned>(
    method: M,
    options: &mut Fields,
    name: &'static str,
    setter: impl FnOnce(M, T) -> M,
) -> Result<M> {
    Ok(match options.optional(name)? {
        Some(value) => setter(method, value),
        None => method,
    })
}

pub fn mcts<N>(options: &mut Fields) -> Result<Mcts<N>> {
    let mut mcts = set(Mcts::new(), options, "degree", Mcts::degree)?;
    mcts = set(mcts, options, "exploration", Mcts::exploration)?;
    mcts = set(mcts, options, "patience", Mcts::patience)?;
    let every_coordinate = options.optional("every_coordinate")?.unwrap_or(false);
    mcts = mcts.every_coordinate(every_coordinate);
    match options.optional("merge_transpositions")? {
        Some(merge) if every_coordinate => mcts = mcts.merge_transpositions(merge),
        Some(_) => {
            return Err(
                "`merge_transpositions` needs `every_coordinate`, without which paths never meet".into()
            );
        }
        None => {}
    }
    if let Some(backup) = options.choice("backup", &[("mean", Backup::Mean), ("best", Backup::Best)])? {
        mcts = mcts.backup(backup);
    }
    let rules = [("visits", Commit::Visits), ("mean", Commit::Mean), ("best", Commit::BestLoss)];
    match (options.optional("commit_after")?, options.choice("commit", &rules)?) {
        (Some(simulations), rule) => Ok(mcts.commit_after(simulations, rule.unwrap_or(Commit::Visits))),
        (None, Some(_)) => Err("`commit` needs `commit_after`, a number of simulations".into()),
        (None, None) => Ok(mcts),
    }
}
