//! The norm of a polynomial on a polydisc, from scratch.
