//! Cells and local forms: on a cell `x = a + M·u`, a polynomial is `π^order·g(u)` with `g` primitive.
//!
//! The norm on the cell is `|π|^order`, and the reduction `ḡ` of `g` modulo π says where it gets smaller. A form
//! is a slice of coefficients laid out by a [`Support`], and moves to a smaller cell by a [`Substitution`].
//! Where only their common zeros matter, forms are combined with each other in a [`system::System`].

mod congruence;
mod form;
pub mod hensel;
mod lattice;
pub mod residue;
mod support;
pub mod system;

pub use congruence::{Congruences, Sought};
pub use form::{Reduction, make_primitive};
pub use lattice::{Cell, Subspace, Substitution, substitute};
pub use support::{Support, Supports, count_up_to, of_degree};
