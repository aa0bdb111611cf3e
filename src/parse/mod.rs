//! Text in: numbers, polynomials and objectives as people type them.

mod constraint;
mod expand;
mod field;
mod letters;
mod limits;
mod meaning;
mod number;
mod padic;
mod parser;
mod source;
mod statement;
mod syntax;
mod token;
mod vocabulary;

#[cfg(test)]
mod tests;

pub use field::AnyField;
pub use parser::Parser;
