//! The sets of monomials among which a linear relation is sought, cheapest first.

use crate::algebra::Monomial;
use crate::arith::Ring;
use crate::sort::Arrange;

/// The most sets of inputs of one size that are tried.
const MOST_SUBSETS: usize = 5000;

/// Monomials in the inputs and the target, which is the variable after them and has degree at most 1.
pub struct Pool {
    pub terms: Vec<Monomial>,
    pub target: usize,
}

impl Pool {
    pub fn has_target(&self, term: usize) -> bool {
        self.terms[term].exponent(self.target) > 0
    }

    /// Whether the target occurs only alone and last, so that a relation makes it a polynomial.
    pub fn is_polynomial(&self) -> bool {
        (0..self.terms.len() - 1).all(|term| !self.has_target(term))
    }

    /// The value of each term, given that of each variable.
    pub fn values<R: Ring>(
        &self,
        ring: &R,
        value: impl Fn(usize) -> Option<R::Elem>,
    ) -> Option<Vec<R::Elem>> {
        let mut powers = vec![Vec::new(); self.target + 1];
        let mut term = |monomial: &Monomial| {
            monomial.factors().try_fold(ring.one(), |product, (i, k)| {
                let powers: &mut Vec<R::Elem> = &mut powers[i];
                while powers.len() < k as usize {
                    powers
                        .push(powers.last().map_or_else(|| value(i), |top| Some(ring.mul(top, &powers[0])))?);
                }
                Some(ring.mul(&product, &powers[k as usize - 1]))
            })
        };
        self.terms.iter().map(&mut term).collect()
    }
}

/// Which monomials a pool has, whatever its inputs.
#[derive(Clone, Copy)]
enum Shape {
    /// All up to a degree, over all up to another.
    Quotient(usize, usize),
    /// All of one degree.
    Homogeneous(usize),
    /// All products of this many distinct inputs.
    Multilinear(usize),
}

impl Shape {
    fn size(self, width: usize) -> f64 {
        match self {
            Self::Quotient(above, below) => binomial(width + above, above) + binomial(width + below, below),
            Self::Homogeneous(degree) => binomial(width + degree - 1, degree) + 1.0,
            Self::Multilinear(degree) => binomial(width, degree) + 1.0,
        }
    }

    fn pool(self, inputs: &[usize], target: usize) -> Pool {
        let of_degree = |degree, repeats| {
            choices(inputs.len(), degree, repeats)
                .into_iter()
                .rev()
                .map(|choice| choice.into_iter().map(|i| (inputs[i], 1)).collect::<Monomial>())
        };
        let up_to = |degree| (0..=degree).flat_map(|degree| of_degree(degree, true));
        let y = Monomial::power(target, 1);
        let terms = match self {
            Self::Quotient(above, 0) => up_to(above).chain([y]).collect(),
            Self::Quotient(above, below) => {
                // In an order that respects products, the first relation is in lowest terms.
                let mut terms: Vec<_> = up_to(above).chain(up_to(below).map(|m| m.times(&y))).collect();
                terms.arrange_by(Ord::cmp);
                terms
            }
            Self::Homogeneous(degree) => of_degree(degree, true).chain([y]).collect(),
            Self::Multilinear(degree) => of_degree(degree, false).chain([y]).collect(),
        };
        Pool { terms, target }
    }
}

fn binomial(n: usize, k: usize) -> f64 {
    (0..k.min(n - k)).fold(1.0, |product, i| product * (n - i) as f64 / (i + 1) as f64).round()
}

/// The monomials of each degree up to `degree` in turn, while all of them number at most `most`.
pub fn monomials(variables: usize, degree: usize, most: usize) -> Vec<Monomial> {
    let degrees = (0..=degree).take_while(|&degree| binomial(variables + degree, degree) <= most as f64);
    let lists = degrees.flat_map(|degree| choices(variables, degree, true));
    lists.map(|list| list.into_iter().map(|i| (i, 1)).collect()).collect()
}

/// The rising lists of `size` numbers below `n`, in lexicographic order.
fn choices(n: usize, size: usize, repeats: bool) -> Vec<Vec<usize>> {
    (0..size).fold(vec![Vec::new()], |lists, place| {
        let end = if repeats { n } else { n + place + 1 - size };
        let longer = |list: Vec<usize>| {
            let start = list.last().map_or(0, |last| last + usize::from(!repeats));
            (start..end).map(move |i| [&list[..], &[i]].concat())
        };
        lists.into_iter().flat_map(longer).collect()
    })
}

/// Pools of at most `most` terms over subsets of the inputs, in order of the work to try all of a shape.
pub fn pools(inputs: usize, most: usize, quotients: bool) -> impl Iterator<Item = Pool> {
    let mut plans = Vec::new();
    for width in (0..=inputs).filter(|&width| binomial(inputs, width) <= MOST_SUBSETS as f64) {
        let mut add = |shapes: &mut dyn Iterator<Item = Shape>| {
            let mut shapes = shapes.take_while(|shape| shape.size(width) <= most as f64).peekable();
            let mut last = 0.0;
            while let Some(shape) = shapes.next() {
                // A pool that is barely larger than the last would repeat its work.
                if shape.size(width) >= 1.2 * last || shapes.peek().is_none() {
                    last = shape.size(width);
                    plans.push((last.powi(3) * binomial(inputs, width), width, shape));
                }
            }
        };
        if width == 0 {
            add(&mut [Shape::Quotient(0, 0)].into_iter());
            continue;
        }
        add(&mut (1..).map(|degree| Shape::Quotient(degree, 0)));
        if quotients {
            add(&mut (1..).map(|degree| Shape::Quotient(degree, degree)));
            add(&mut (2..).map(|degree| Shape::Quotient(degree, 1)));
            add(&mut (4..).map(|degree| Shape::Quotient(degree, degree / 2)));
            add(&mut (2..).map(|degree| Shape::Quotient(degree / 2 - 1, degree)));
            if width > 1 {
                add(&mut (2..=24).map(Shape::Homogeneous));
                add(&mut (2..=width).map(Shape::Multilinear));
            }
        }
    }
    plans.arrange_by(|a, b| a.0.total_cmp(&b.0));
    plans.into_iter().flat_map(move |(_, width, shape)| {
        choices(inputs, width, false).into_iter().map(move |subset| shape.pool(&subset, inputs))
    })
}
