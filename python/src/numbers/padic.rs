//! The class `Padic`.

use polydisc::{BigUint, LocalField, Qp};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;

use super::convert::{self, Object};
use crate::calls::{interruptible_if_large, value_error};

type Number = polydisc::Padic;
type Operation = fn(&Number, &Number) -> polydisc::Result<Number>;

/// A p-adic number: `value + O(p^precision)`, or an exact fraction if there is no precision.
///
/// The value is an int, a Fraction, a p-adic number or a text such as "2 + 5 + O(5^3)". Every digit of a
/// result is right, and ints and Fractions are exact operands. Numbers are `==` when they have the same digits
/// and the same precision; `(a - b).may_be_zero()` asks whether they agree as far as both are known.
#[pyclass(frozen, module = "polydisc")]
#[derive(Clone)]
pub struct Padic(pub Number);

/// Reads a number of any kind as an element of the field.
pub fn element(field: &Qp, value: &Object<'_>) -> PyResult<Number> {
    match operand(field, value)? {
        Some(x) if x.field() == field => Ok(x),
        Some(x) => Err(value_error(format!("a number is in {}, and not in {field}", x.field()))),
        None => parse(field, value),
    }
}

fn parse(field: &Qp, value: &Object<'_>) -> PyResult<Number> {
    let field = field.clone();
    convert::parse(value, move |text| Number::parse(&field, text))
}

fn operand(field: &Qp, value: &Object<'_>) -> PyResult<Option<Number>> {
    match value.cast::<Padic>() {
        Ok(x) => Ok(Some(x.get().0.clone())),
        Err(_) => Ok(convert::as_rational(value)?.map(|x| Number::exact(field, x))),
    }
}

/// About how many bits a number has.
fn bits(x: &Number) -> f64 {
    let Some(precision) = x.precision() else { return convert::bits(&x.centre()) };
    let valuation = x.valuation().map_or(0.0, |v| v.to_f64());
    convert::bits_in_digits(x.field(), (precision as f64).abs() + valuation.abs())
}

impl Padic {
    /// The result of an operation, which may work on `more` bits than this number has.
    fn compute<T: Send + 'static>(
        &self,
        py: Python<'_>,
        more: f64,
        operation: impl FnOnce(&Number) -> polydisc::Result<T> + Send + 'static,
    ) -> PyResult<T> {
        let x = self.0.clone();
        interruptible_if_large(py, bits(&x) + more, move || operation(&x))?.map_err(value_error)
    }

    fn combine<'py>(&self, other: &Object<'py>, operation: Operation) -> PyResult<Object<'py>> {
        let (py, field) = (other.py(), self.0.field());
        let other = match operand(field, other)? {
            Some(other) => other,
            // A p-adic number of Sage.
            None if other.hasattr("precision_relative")? => parse(field, other)?,
            None => return py.NotImplemented().into_bound_py_any(py),
        };
        Self(self.compute(py, bits(&other), move |x| operation(x, &other))?).into_bound_py_any(py)
    }
}

#[pymethods]
impl Padic {
    #[new]
    #[pyo3(signature = (value, p, precision=None))]
    fn new(value: &Object<'_>, p: &Object<'_>, precision: Option<&Object<'_>>) -> PyResult<Self> {
        let x = Self(element(&convert::field(p)?, value)?);
        precision.map_or_else(|| Ok(x.clone()), |precision| x.truncate(precision))
    }

    /// The prime.
    #[getter]
    fn p(&self) -> BigUint {
        self.0.field().p()
    }

    /// The n in O(p^n), or None for an exact number.
    #[getter]
    fn precision(&self) -> Option<i64> {
        self.0.precision()
    }

    /// The sum of the known digits, or the value of an exact number.
    #[getter]
    fn centre<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        convert::from_rational(py, &self.compute(py, 0.0, |x| Ok(x.centre()))?)
    }

    /// The exponent of p, which is `math.inf` for exact zero. That of O(p^n) is unknown: a ValueError.
    fn valuation<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        convert::from_valuation(py, &self.compute(py, 0.0, Number::valuation)?)
    }

    /// The known digits, from that of p^valuation up.
    fn digits(&self, py: Python<'_>) -> PyResult<Vec<BigUint>> {
        self.compute(py, 0.0, Number::digits)
    }

    /// Whether this is exactly zero or O(p^n).
    fn may_be_zero(&self) -> bool {
        self.0.may_be_zero()
    }

    /// This number plus O(p^precision), which never adds digits to an inexact one.
    fn truncate(&self, precision: &Object<'_>) -> PyResult<Self> {
        let digits = convert::integer(precision, "the precision")?;
        let more = convert::bits_in_digits(self.0.field(), digits as f64);
        self.compute(precision.py(), more, move |x| x.truncate(digits)).map(Self)
    }

    /// The small fraction with these digits, or None. Trust one that is much shorter than the digits.
    fn reconstruct<'py>(&self, py: Python<'py>) -> PyResult<Option<Object<'py>>> {
        self.compute(py, 0.0, |x| Ok(x.reconstruct()))?.map(|x| convert::from_rational(py, &x)).transpose()
    }

    /// The square root whose first digit is below p/2. At p = 2 its digits start 1, 0.
    fn sqrt(&self, py: Python<'_>) -> PyResult<Self> {
        self.compute(py, 0.0, Number::sqrt).map(Self)
    }

    /// The exponential of a multiple of p (of 4 at p = 2), to the same precision.
    fn exp(&self, py: Python<'_>) -> PyResult<Self> {
        self.compute(py, 0.0, Number::exp).map(Self)
    }

    /// Iwasawa's logarithm, for which log p = 0.
    fn log(&self, py: Python<'_>) -> PyResult<Self> {
        self.compute(py, 0.0, Number::log).map(Self)
    }

    /// The root of x^p = x that is congruent to this modulo p, to O(p^precision).
    fn teichmuller(&self, precision: &Object<'_>) -> PyResult<Self> {
        let digits: u32 =
            precision.extract().map_err(|_| convert::expected("a number of digits", precision))?;
        let more = convert::bits_in_digits(self.0.field(), digits.into());
        self.compute(precision.py(), more, move |x| x.teichmuller(digits)).map(Self)
    }

    /// This number in Sage: in `Qp(p)` with its precision, or in `QQ` if it is exact.
    fn to_sage<'py>(this: &Bound<'py, Self>) -> PyResult<Object<'py>> {
        this.py().import("polydisc._sage")?.call_method1("number", (this,))
    }

    /// Sage's `QQ` and `Qp` call this, and would take the known digits of an inexact number for all.
    fn _rational_<'py>(this: &Bound<'py, Self>) -> PyResult<Object<'py>> {
        match this.get().precision() {
            None => Self::to_sage(this),
            Some(_) => Err(value_error("an inexact Padic is no fraction: use its to_sage(), or its centre")),
        }
    }

    /// Sage's `ZZ` calls this.
    fn _integer_<'py>(this: &Bound<'py, Self>, ring: &Object<'py>) -> PyResult<Object<'py>> {
        ring.call1((Self::_rational_(this)?,))
    }

    fn __add__<'py>(&self, other: &Object<'py>) -> PyResult<Object<'py>> {
        self.combine(other, Number::checked_add)
    }

    fn __radd__<'py>(&self, other: &Object<'py>) -> PyResult<Object<'py>> {
        self.combine(other, |a, b| b.checked_add(a))
    }

    fn __sub__<'py>(&self, other: &Object<'py>) -> PyResult<Object<'py>> {
        self.combine(other, Number::checked_sub)
    }

    fn __rsub__<'py>(&self, other: &Object<'py>) -> PyResult<Object<'py>> {
        self.combine(other, |a, b| b.checked_sub(a))
    }

    fn __mul__<'py>(&self, other: &Object<'py>) -> PyResult<Object<'py>> {
        self.combine(other, Number::checked_mul)
    }

    fn __rmul__<'py>(&self, other: &Object<'py>) -> PyResult<Object<'py>> {
        self.combine(other, |a, b| b.checked_mul(a))
    }

    fn __truediv__<'py>(&self, other: &Object<'py>) -> PyResult<Object<'py>> {
        self.combine(other, Number::checked_div)
    }

    fn __rtruediv__<'py>(&self, other: &Object<'py>) -> PyResult<Object<'py>> {
        self.combine(other, |a, b| b.checked_div(a))
    }

    fn __pow__(&self, exponent: &Object<'_>, modulus: Option<&Object<'_>>) -> PyResult<Self> {
        if modulus.is_some() {
            return Err(value_error("a power of a p-adic number takes no modulus: use truncate"));
        }
        let power = convert::integer(exponent, "the exponent")?;
        // Only an exact number grows.
        let more = if self.precision().is_none() { bits(&self.0) * (power as f64).abs() } else { 0.0 };
        self.compute(exponent.py(), more, move |x| x.pow(power)).map(Self)
    }

    fn __neg__(&self) -> Self {
        Self(-&self.0)
    }

    fn __pos__(&self) -> Self {
        self.clone()
    }

    fn __abs__<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        convert::to_fraction(py, &self.compute(py, 0.0, Number::abs)?)
    }

    fn __bool__(&self) -> bool {
        !self.0.is_zero()
    }

    fn __eq__<'py>(&self, other: &Object<'py>) -> PyResult<Object<'py>> {
        let py = other.py();
        match operand(self.0.field(), other)? {
            Some(other) => (self.0 == other).into_bound_py_any(py),
            None => py.NotImplemented().into_bound_py_any(py),
        }
    }

    /// An exact number equals its fraction, so it hashes like it.
    fn __hash__(&self, py: Python<'_>) -> PyResult<isize> {
        match self.0.precision() {
            Some(_) => Ok(convert::hash(&self.0)),
            None => self.centre(py)?.hash(),
        }
    }

    fn __getnewargs__<'py>(&self, py: Python<'py>) -> PyResult<(Object<'py>, BigUint, Option<i64>)> {
        Ok((self.centre(py)?, self.p(), self.precision()))
    }

    fn __repr__(&self, py: Python<'_>) -> PyResult<String> {
        self.compute(py, 0.0, |x| Ok(x.to_string()))
    }

    fn _repr_latex_(&self, py: Python<'_>) -> PyResult<String> {
        convert::latex(py, self.__repr__(py)?)
    }
}
