//! What a search minimises: expressions in absolute polynomials, or closures.

mod algebraic;
mod closure;
mod expression;
mod formula;
mod node;
mod real;

pub use algebraic::ExpressionNode;
pub(crate) use algebraic::absolute;
pub use closure::{Closure, ClosureError, ClosureNode};
pub use expression::Expression;
pub(crate) use node::{Cover, Deadline};
pub use node::{Expansion, Node, Objective, Split};
pub(crate) use real::Real;
pub use real::{Estimate, Value};
