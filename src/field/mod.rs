//! Local fields, their valuations, and p-adic numbers.

mod local;
mod qp;
mod valuation;

pub use local::LocalField;
pub use qp::Qp;
pub use valuation::Valuation;
