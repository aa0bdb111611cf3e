//! Keeps generic kernels out of the crates that call them.
//!
//! Generic code is compiled again in every crate that names it, which costs a user half a minute after each edit.
//! There are only three kinds of field, so this crate compiles each kernel for all of them, and picks one by type.

use std::any::Any;

/// A pointer to this crate's own copy of a function, for the `K: LocalField` that is in scope.
macro_rules! precompiled {
    ($function:expr, fn($($argument:ty),*) -> $result:ty) => {{
        type Pointer<K> = fn($($argument),*) -> $result;
        static QP: Pointer<$crate::field::Qp> = $function;
        static LAURENT: Pointer<$crate::extension::Laurent> = $function;
        static EXTENSION: Pointer<$crate::extension::Extension> = $function;
        $crate::extension::of_type::<Pointer<K>>([&QP, &LAURENT, &EXTENSION])
    }};
}
pub(crate) use precompiled;

#[inline(always)]
pub fn of_type<T: Copy + 'static>(copies: [&dyn Any; 3]) -> T {
    *copies.iter().find_map(|copy| copy.downcast_ref()).expect("the trait of fields is sealed")
}
