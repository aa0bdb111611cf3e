//! The structure behind a graph.

use crate::arith::Rational;
use crate::learn::Interaction::{self, Add, Inverse, Linear, Multiply, Power, Sqrt, Squared};
use crate::learn::discover::structure::node;
use crate::learn::{Graph, Structure};
use crate::objective::{Fold, Function};

/// The [`shape`] of a whole formula, less the offset that every output has anyway.
pub fn output_shape(graph: &Graph) -> Option<Structure> {
    match shape(graph)? {
        Structure::Node(Linear, mut operands) => operands.pop(),
        other => Some(other),
    }
}

/// The structure whose constants can be chosen to give this graph. A constant has none.
pub fn shape(graph: &Graph) -> Option<Structure> {
    let join = |by: Interaction, parts: Vec<Structure>| parts.into_iter().reduce(|a, b| node(by, [&a, &b]));
    let power = |base: &Graph, k: &Rational| {
        let base = shape(base)?;
        Some(match (k * 2).to_i64() {
            Some(1) => node(Sqrt, [&base]),
            Some(2) => base,
            Some(4) => node(Squared, [&base]),
            _ => node(Power, [&base]),
        })
    };
    match graph {
        Graph::Input(i) => Some(Structure::Input(*i)),
        Graph::Fold(Fold::Sum, terms) => {
            let parts: Vec<_> = terms.iter().filter_map(shape).collect();
            let has_offset = parts.len() < terms.len();
            join(Add, parts).map(|sum| if has_offset { node(Linear, [&sum]) } else { sum })
        }
        Graph::Fold(Fold::Product, factors) => {
            let (mut above, mut below) = (Vec::new(), Vec::new());
            for factor in factors {
                match factor {
                    Graph::Power(base, k) if k.is_negative() => below.extend(power(base, &k.abs())),
                    _ => above.extend(shape(factor)),
                }
            }
            above.extend(join(Multiply, below).map(|below| node(Inverse, [&below])));
            join(Multiply, above)
        }
        Graph::Power(base, k) if *k == (-1).into() => Some(node(Inverse, [&shape(base)?])),
        Graph::Power(base, k) => power(base, k),
        Graph::Apply(function, inner) => {
            let interaction = match function {
                Function::Exp => Interaction::Exp,
                Function::Log => Interaction::Log,
                Function::Tanh => Interaction::Tanh,
                Function::Sin => Interaction::Sin,
                Function::Cos => Interaction::Cos,
                _ => return None,
            };
            Some(node(interaction, [&shape(inner)?]))
        }
        _ => None,
    }
}
