//! Text in: numbers, polynomials and objectives as people type them.
