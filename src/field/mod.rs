//! Local fields, their valuations, and p-adic numbers.

mod local;
mod padic;
mod qp;
mod valuation;

pub use local::LocalField;
pub(crate) use local::Sealed;
pub use padic::Padic;
pub use qp::Qp;
pub use valuation::Valuation;
