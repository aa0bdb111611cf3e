//! The class `Polydisc`.

use polydisc::{BigUint, LocalField, Metric, Polynomial, Qp, Rational, Valuation};
use pyo3::basic::CompareOp;
use pyo3::prelude::*;
use pyo3::types::{PyString, PyTuple};

use super::convert::{self, MOST_ITEMS, Object};
use super::padic::element;
use crate::calls::{interruptible_if_large, value_error};

/// A product of closed discs over Q_p: coordinate i has centre `centre[i]` and radius `p^-digits[i]`.
///
/// Digits are an int at a vertex of the tree of discs, a Fraction or a float inside an edge, and `math.inf` at
/// a point. One coordinate needs no lists. `a <= b` and `a in b` ask whether b contains a, and `a | b` is their join.
#[pyclass(frozen, module = "polydisc")]
#[derive(Clone)]
pub struct Polydisc(pub polydisc::Polydisc);

/// The children of a polydisc, made one at a time because a large prime has too many to list.
#[pyclass(module = "polydisc._native")]
struct Children {
    rest: Box<dyn Iterator<Item = polydisc::Polydisc> + Send + Sync>,
    count: f64,
}

#[pymethods]
impl Children {
    fn __iter__(this: PyRef<'_, Self>) -> PyRef<'_, Self> {
        this
    }

    fn __next__(&mut self, py: Python<'_>) -> PyResult<Option<Polydisc>> {
        // Within `sum` or `set`, Python does not look for Ctrl-C.
        py.check_signals()?;
        self.count -= 1.0;
        Ok(self.rest.next().map(Polydisc))
    }

    /// `list` asks this first, and would else fill the memory.
    fn __length_hint__(&self) -> PyResult<usize> {
        Some(self.count as usize).filter(|&count| count <= MOST_ITEMS).ok_or_else(|| {
            value_error(format!("a list of the children is past the limit of {MOST_ITEMS}: loop over them"))
        })
    }
}

/// About how many bits one coordinate has.
fn bits(field: &Qp, centre: &Rational, digits: &Valuation) -> f64 {
    convert::bits(centre)
        + if digits.is_infinite() { 0.0 } else { convert::bits_in_digits(field, digits.to_f64()) }
}

fn size(disc: &polydisc::Polydisc) -> f64 {
    disc.discs().iter().map(|it| bits(disc.field(), it.centre(), it.digits())).sum()
}

fn build(
    py: Python<'_>,
    field: &Qp,
    centre: Vec<Rational>,
    digits: Vec<Valuation>,
) -> PyResult<polydisc::Polydisc> {
    let (size, field) = (centre.iter().zip(&digits).map(|(a, d)| bits(field, a, d)).sum(), field.clone());
    interruptible_if_large(py, size, move || polydisc::Polydisc::new(&field, centre, digits))?
        .map_err(value_error)
}

fn known_digits(x: &polydisc::Padic) -> Valuation {
    x.precision().map_or(Valuation::INFINITE, Valuation::from)
}

/// A polydisc, its text, or a point: one number or a list or tuple of them. An inexact number is the disc of
/// all that it may be.
pub fn polydisc_in(field: &Qp, x: &Object<'_>) -> PyResult<polydisc::Polydisc> {
    if let Ok(disc) = x.cast::<Polydisc>() {
        let disc = &disc.get().0;
        if disc.field() != field {
            return Err(value_error(format!("{disc} is over {}, and not over {field}", disc.field())));
        }
        return Ok(disc.clone());
    }
    if x.is_instance_of::<PyString>() {
        let field = field.clone();
        return convert::parse(x, move |text| polydisc::Polydisc::parse(&field, text));
    }
    let point =
        convert::sequence(x, "a point")?.iter().map(|x| element(field, x)).collect::<PyResult<Vec<_>>>()?;
    let centre = point.iter().map(polydisc::Padic::centre).collect();
    build(x.py(), field, centre, point.iter().map(known_digits).collect())
}

fn centre_of(field: &Qp, x: &Object<'_>, digits: Option<&Valuation>) -> PyResult<Rational> {
    let x = element(field, x)?;
    match digits.filter(|&digits| known_digits(&x) < *digits) {
        Some(digits) => Err(value_error(format!("the centre {x} is not known to {digits} digits"))),
        None => Ok(x.centre()),
    }
}

impl Polydisc {
    fn beside(&self, other: &Object<'_>) -> PyResult<polydisc::Polydisc> {
        polydisc_in(self.0.field(), other)
    }

    /// The result of an operation on this and another polydisc.
    fn with<T: Send + 'static>(
        &self,
        py: Python<'_>,
        other: polydisc::Polydisc,
        operation: impl FnOnce(&polydisc::Polydisc, &polydisc::Polydisc) -> polydisc::Result<T> + Send + 'static,
    ) -> PyResult<T> {
        let this = self.0.clone();
        interruptible_if_large(py, size(&this) + size(&other), move || operation(&this, &other))?
            .map_err(value_error)
    }

    /// The result of an operation on a polynomial and this polydisc.
    fn measure<T: Send + 'static>(
        &self,
        f: &Object<'_>,
        variables: Option<&Object<'_>>,
        operation: fn(Polynomial, &polydisc::Polydisc) -> polydisc::Result<T>,
    ) -> PyResult<T> {
        let (py, parser, disc) = (f.py(), convert::parser(f, variables)?, self.0.clone());
        let f = convert::parse(f, move |text| parser.polynomial(text))?;
        interruptible_if_large(py, size(&disc) * f64::from(f.degree()), move || operation(f, &disc))?
            .map_err(value_error)
    }
}

#[pymethods]
impl Polydisc {
    #[new]
    fn new(centre: &Object<'_>, digits: &Object<'_>, p: &Object<'_>) -> PyResult<Self> {
        let field = convert::field(p)?;
        let digits = convert::sequence(digits, "digits")?;
        let digits = digits.iter().map(convert::valuation).collect::<PyResult<Vec<_>>>()?;
        let centre = convert::sequence(centre, "the centre")?;
        let centre = centre.iter().enumerate().map(|(i, x)| centre_of(&field, x, digits.get(i)));
        let centre = centre.collect::<PyResult<Vec<_>>>()?;
        build(p.py(), &field, centre, digits).map(Self)
    }

    /// Reads a polydisc as it prints, such as "(1 + O(2^3), 1/3)".
    #[staticmethod]
    fn parse(text: &Object<'_>, p: &Object<'_>) -> PyResult<Self> {
        polydisc_in(&convert::field(p)?, text).map(Self)
    }

    /// The prime.
    #[getter]
    fn p(&self) -> BigUint {
        self.0.field().p()
    }

    /// The number of coordinates.
    #[getter]
    fn dimension(&self) -> usize {
        self.0.dimension()
    }

    /// The canonical centre, which equal polydiscs share.
    #[getter]
    fn centre<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        let centre = self.0.centre().into_iter().map(|x| convert::from_rational(py, &x));
        PyTuple::new(py, centre.collect::<PyResult<Vec<_>>>()?)
    }

    /// The d in each radius p^-d.
    #[getter]
    fn digits<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        let digits = self.0.digits().into_iter().map(|d| convert::from_valuation(py, &d));
        PyTuple::new(py, digits.collect::<PyResult<Vec<_>>>()?)
    }

    /// The supremum of |f| on this polydisc, over an algebraic closure: a Fraction, or a float if irrational.
    ///
    /// The coordinates are `variables`, or else the generators of its ring, or else its own in natural order.
    #[pyo3(signature = (polynomial, variables=None))]
    fn norm<'py>(&self, polynomial: &Object<'py>, variables: Option<&Object<'py>>) -> PyResult<Object<'py>> {
        convert::from_value(
            polynomial.py(),
            &self.measure(polynomial, variables, |f, disc| f.abs().value(disc))?,
        )
    }

    /// The v for which `norm` is p^-v.
    #[pyo3(signature = (polynomial, variables=None))]
    fn valuation<'py>(
        &self,
        polynomial: &Object<'py>,
        variables: Option<&Object<'py>>,
    ) -> PyResult<Object<'py>> {
        convert::from_valuation(
            polynomial.py(),
            &self.measure(polynomial, variables, |f, disc| f.valuation(disc))?,
        )
    }

    /// The smallest polydisc that contains both.
    fn join(&self, other: &Object<'_>) -> PyResult<Self> {
        self.with(other.py(), self.beside(other)?, polydisc::Polydisc::join).map(Self)
    }

    /// The polydisc with one coordinate grown to the nearest vertex above it, or None if that is a point.
    #[pyo3(signature = (coordinate=None), text_signature = "($self, coordinate=0)")]
    fn parent(&self, coordinate: Option<&Object<'_>>) -> PyResult<Option<Self>> {
        let (coordinate, dimension) = (coordinate.map_or(Ok(0), convert::index)?, self.dimension());
        if coordinate >= dimension {
            return Err(value_error(format!("there is no coordinate {coordinate} in dimension {dimension}")));
        }
        Ok(self.0.parent(coordinate).map(Self))
    }

    /// Iterates over the polydiscs with each of `coordinates`, by default all, shrunk to a nearest vertex.
    #[pyo3(signature = (coordinates=None))]
    fn children(&self, coordinates: Option<&Object<'_>>) -> PyResult<Children> {
        let coordinates: Vec<usize> = match coordinates {
            Some(some) => convert::items(some)?.iter().map(convert::index).collect::<PyResult<_>>()?,
            None => (0..self.dimension()).collect(),
        };
        let rest = Box::new(self.0.children(&coordinates).map_err(value_error)?);
        let vertices = coordinates.iter().filter(|&&i| self.0.discs()[i].digits().to_i64().is_some()).count();
        Ok(Children { rest, count: Rational::from(self.p()).to_f64().powi(vertices as i32) })
    }

    /// 2r(join) - r(self) - r(other), added over the coordinates.
    ///
    /// r is the radius in the metric "absolute", and its logarithm to base p in "valuative".
    #[pyo3(signature = (other, metric="absolute"))]
    fn distance<'py>(&self, other: &Object<'py>, metric: &str) -> PyResult<Object<'py>> {
        let metric: Metric = serde_json::from_value(metric.into()).map_err(value_error)?;
        let py = other.py();
        convert::from_value(py, &self.with(py, self.beside(other)?, move |a, b| metric.distance(a, b))?)
    }

    fn __contains__(&self, other: &Object<'_>) -> PyResult<bool> {
        let inner = self.beside(other)?;
        let join = self.with(other.py(), inner.clone(), polydisc::Polydisc::join)?;
        if join == self.0 || other.is_instance_of::<Self>() || other.is_instance_of::<PyString>() {
            return Ok(join == self.0);
        }
        // An inexact point is outside only if its known digits part from the centre in some coordinate.
        let digits = join.digits().into_iter().zip(self.0.digits()).zip(inner.digits());
        if digits.into_iter().all(|((join, outer), inner)| join == outer.min(inner)) {
            return Err(value_error(format!(
                "{inner} has too few digits to tell whether it is in {}",
                self.0
            )));
        }
        Ok(false)
    }

    fn __richcmp__(&self, py: Python<'_>, other: &Self, comparison: CompareOp) -> PyResult<bool> {
        self.with(py, other.0.clone(), move |a, b| {
            Ok(match comparison {
                CompareOp::Eq => a == b,
                CompareOp::Ne => a != b,
                CompareOp::Le => b.contains(a),
                CompareOp::Ge => a.contains(b),
                CompareOp::Lt => a != b && b.contains(a),
                CompareOp::Gt => a != b && a.contains(b),
            })
        })
    }

    fn __hash__(&self) -> isize {
        convert::hash(&self.0)
    }

    fn __or__(&self, py: Python<'_>, other: &Self) -> PyResult<Self> {
        self.with(py, other.0.clone(), polydisc::Polydisc::join).map(Self)
    }

    fn __getnewargs__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        (self.centre(py)?, self.digits(py)?, self.p()).into_pyobject(py)
    }

    fn __repr__(&self, py: Python<'_>) -> PyResult<String> {
        let disc = self.0.clone();
        interruptible_if_large(py, size(&disc), move || disc.to_string())
    }

    fn _repr_latex_(&self, py: Python<'_>) -> PyResult<String> {
        convert::latex(py, self.__repr__(py)?)
    }
}
