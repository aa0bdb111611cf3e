//! p-adic numbers that know their precision.

mod arithmetic;
mod digits;
mod functions;
mod newton;
mod number;
mod operators;
mod repr;
mod series;

#[cfg(test)]
mod tests;

pub use number::Padic;
