//! Search nodes for an [`Expression`](crate::Expression), on local forms.
//!
//! A `Problem` holds what a whole search shares. A `State` holds the local forms on one cell, derived from its
//! parent's. Only expanded nodes have a state: a leaf is its parent's state and the number of a child.
//!
//! `siblings` splits polydiscs along coordinates, for every optimiser. `branch`, `cheapest`, `dive` and `assist` serve
//! the certified search. Where only points count, every optimiser branches by `variety` and is served by `witness`.

mod advance;
mod assist;
mod block;
mod branch;
mod cheapest;
mod conditions;
mod coupling;
mod direct;
mod dive;
mod floor;
mod found;
mod monotone;
mod node;
mod outer;
mod part;
mod points;
mod problem;
mod quotients;
mod radial;
mod residues;
mod restate;
mod root;
mod score;
mod siblings;
mod state;
mod sums;
mod tally;
mod variety;
mod witness;

pub use direct::defined;
pub use node::ExpressionNode;
pub use outer::absolute;
