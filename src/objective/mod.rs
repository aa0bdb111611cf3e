//! What a search minimises: expressions in absolute polynomials, or closures.

mod expression;
mod formula;

pub use expression::Expression;
