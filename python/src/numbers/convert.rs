//! Python's numbers and formulas as the library's, and back.

use std::cell::RefCell;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

use dashu_int::IBig;
use polydisc::{BigInt, BigRational, LocalField, Parser, Qp, Rational, Valuation, Value};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyBytes, PyDict, PyFloat, PyFrozenSet, PyInt, PySet, PyString, PyType};

use crate::calls::{interruptible, interruptible_if_large, value_error};

pub type Object<'py> = Bound<'py, PyAny>;

/// The most items in any one argument, which may be an endless iterator.
pub const MOST_ITEMS: usize = 1 << 22;
/// The bits of the longest integer, as for the longest precision.
const MOST_BITS: u64 = 1 << 24;
/// Reading a shorter text is bounded by the limits on expanding it.
const LONG_TEXT: usize = 1 << 12;

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(items, module)?)?;
    module.add_function(wrap_pyfunction!(sequence, module)?)?;
    module.add_function(wrap_pyfunction!(rational, module)?)?;
    module.add_function(wrap_pyfunction!(decimal, module)?)
}

pub fn expected(what: &str, found: &Object<'_>) -> PyErr {
    // Python refuses to print a long integer or a deep list.
    let shown = found.repr().map(|it| it.to_string()).ok().filter(|it| it.len() <= 60);
    value_error(format!("expected {what}, found {}", shown.unwrap_or_else(|| found.get_type().to_string())))
}

/// The value of an integer or a fraction of Python, NumPy, SymPy or Sage.
///
/// `__index__` would not tell: an element of a finite field has it too.
pub fn as_rational(x: &Object<'_>) -> PyResult<Option<Rational>> {
    static RATIONAL: PyOnceLock<Py<PyType>> = PyOnceLock::new();
    if x.is_instance_of::<PyInt>() {
        return whole(x).map(Some);
    }
    if !x.is_instance(RATIONAL.import(x.py(), "numbers", "Rational")?)? {
        return Ok(None);
    }
    let part = |name| {
        let part = x.getattr(name)?;
        // In Sage they are methods.
        whole(&if part.is_callable() { part.call0()? } else { part })
    };
    let (numerator, denominator) = (part("numerator")?, part("denominator")?);
    let size = bits(&numerator).min(bits(&denominator));
    interruptible_if_large(x.py(), size, || Rational::new(numerator, denominator))?
        .map(Some)
        .map_err(value_error)
}

fn whole(n: &Object<'_>) -> PyResult<Rational> {
    if let Ok(short) = n.extract::<i64>() {
        return Ok(short.into());
    }
    let long: BigInt = n.extract()?;
    match long.bits() {
        ..=MOST_BITS => Ok(long.into()),
        bits => Err(value_error(format!(
            "the size of an integer in bits is {bits}, past the limit of {MOST_BITS}"
        ))),
    }
}

/// About how many bits a number has.
pub fn bits(x: &Rational) -> f64 {
    let long = || {
        let x = BigRational::from(x);
        (x.numer().bits() + x.denom().bits()) as f64
    };
    x.to_i64().map_or_else(long, |_| 64.0)
}

/// About how many bits so many digits have, on either side of the point.
pub fn bits_in_digits(field: &Qp, digits: f64) -> f64 {
    digits.abs() * field.p().bits() as f64
}

pub fn integer(x: &Object<'_>, what: &str) -> PyResult<i64> {
    x.extract().map_err(|_| expected(&format!("an integer of at most 63 bits as {what}"), x))
}

pub fn index(x: &Object<'_>) -> PyResult<usize> {
    x.extract().map_err(|_| expected("the number of a coordinate, counted from 0", x))
}

pub fn field(p: &Object<'_>) -> PyResult<Qp> {
    thread_local! {
        /// Numbers come in runs over one field, and testing a large prime takes milliseconds.
        static LATEST: RefCell<Option<(Rational, Qp)>> = const { RefCell::new(None) };
    }
    let prime = as_rational(p)?.or_else(|| text(p).ok()?.parse().ok());
    let prime = prime.ok_or_else(|| expected("a prime as p", p))?;
    LATEST.with_borrow_mut(|latest| match latest {
        Some((known, field)) if *known == prime => Ok(field.clone()),
        _ => Ok(latest.insert((prime.clone(), Qp::new(prime).map_err(value_error)?)).1.clone()),
    })
}

pub fn valuation(x: &Object<'_>) -> PyResult<Valuation> {
    if let Some(exact) = as_rational(x)? {
        return Ok(exact.into());
    }
    if let Ok(text) = x.cast::<PyString>() {
        return text.to_str()?.parse().map_err(value_error);
    }
    let real: f64 = x.extract().map_err(|_| expected("an int, a Fraction or a float as digits", x))?;
    Valuation::try_from(real).map_err(value_error)
}

/// The items of an argument that may be one thing or several.
#[pyfunction]
pub fn items<'py>(x: &Object<'py>) -> PyResult<Vec<Object<'py>>> {
    // An element of one of Sage's rings may iterate over its coefficients.
    let is_several = x.hasattr("__next__")? || x.hasattr("__len__")? && !x.hasattr("is_unit")?;
    let is_one =
        x.is_instance_of::<PyString>() || x.is_instance_of::<PyBytes>() || x.is_instance_of::<PyDict>();
    let Some(iterator) = (is_several && !is_one).then(|| x.try_iter().ok()).flatten() else {
        return Ok(vec![x.clone()]);
    };
    let mut items = Vec::new();
    for item in iterator {
        if items.len() == MOST_ITEMS {
            return Err(value_error(format!("the number of items is past the limit of {MOST_ITEMS}")));
        }
        x.py().check_signals()?;
        items.push(item?);
    }
    Ok(items)
}

/// The same, where their order has a meaning.
#[pyfunction]
pub fn sequence<'py>(x: &Object<'py>, what: &str) -> PyResult<Vec<Object<'py>>> {
    if x.is_instance_of::<PySet>() || x.is_instance_of::<PyFrozenSet>() {
        return Err(value_error(format!("a set has no order, so it cannot be {what}")));
    }
    items(x)
}

/// Anything that `polydisc._text.text` takes, in the library's notation.
pub fn text(x: &Object<'_>) -> PyResult<String> {
    if x.is_instance_of::<PyString>() {
        return x.extract();
    }
    x.py().import("polydisc._text")?.call_method1("text", (x,))?.extract()
}

/// What the text of `x` stands for.
pub fn parse<T: Send + 'static>(
    x: &Object<'_>,
    read: impl FnOnce(&str) -> polydisc::Result<T> + Send + 'static,
) -> PyResult<T> {
    let text = text(x)?;
    match text.len() {
        ..LONG_TEXT => x.py().detach(|| read(&text)),
        _ => interruptible(x.py(), move |_| read(&text))?,
    }
    .map_err(value_error)
}

pub fn latex(py: Python<'_>, text: String) -> PyResult<String> {
    py.import("polydisc._text")?.call_method1("latex", (text,))?.extract()
}

/// The parser for a formula, in these variables or else in those of its ring.
pub fn parser(formula: &Object<'_>, variables: Option<&Object<'_>>) -> PyResult<Parser> {
    let names: Option<Vec<String>> = match variables {
        None if formula.is_instance_of::<PyString>() => None,
        None => formula.py().import("polydisc._text")?.call_method1("generators", ([formula],))?.extract()?,
        Some(names) => names.py().import("polydisc._text")?.call_method1("names", (names,))?.extract()?,
    };
    names.map_or_else(|| Ok(Parser::new()), |names| Parser::new().variables(names).map_err(value_error))
}

/// An `int` or a `Fraction` from its digits. Python reads only a few thousand, and in quadratic time.
#[pyfunction]
fn rational<'py>(py: Python<'py>, text: &str) -> PyResult<Object<'py>> {
    if let Ok(short) = text.parse::<i64>() {
        return short.into_bound_py_any(py);
    }
    let integer = |digits: &str| {
        let (size, digits) = (digits.len() as f64, digits.to_owned());
        let n = interruptible_if_large(py, size, move || digits.parse::<IBig>())?.map_err(value_error)?;
        PyResult::Ok(BigInt::from_signed_bytes_le(&n.to_le_bytes()))
    };
    match text.split_once('/') {
        Some((numerator, denominator)) => fraction(py, &integer(numerator)?, &integer(denominator)?),
        None => integer(text)?.into_bound_py_any(py),
    }
}

/// The digits of an integer or a fraction, however many.
#[pyfunction]
fn decimal(x: &Object<'_>) -> PyResult<String> {
    let value = as_rational(x)?.ok_or_else(|| expected("an integer or a fraction", x))?;
    interruptible_if_large(x.py(), bits(&value), move || value.to_string())
}

fn fraction<'py>(py: Python<'py>, numerator: &BigInt, denominator: &BigInt) -> PyResult<Object<'py>> {
    static MAKE: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    MAKE.import(py, "polydisc._fraction", "fraction")?.call1((numerator, denominator))
}

/// A `Fraction` even if it is whole, so that dividing it stays exact.
pub fn to_fraction<'py>(py: Python<'py>, x: &Rational) -> PyResult<Object<'py>> {
    let x = BigRational::from(x);
    fraction(py, x.numer(), x.denom())
}

/// An `int` if it is whole, and else a `Fraction`.
pub fn from_rational<'py>(py: Python<'py>, x: &Rational) -> PyResult<Object<'py>> {
    match x.to_i64() {
        Some(short) => short.into_bound_py_any(py),
        None if x.is_integer() => BigRational::from(x).numer().into_bound_py_any(py),
        None => to_fraction(py, x),
    }
}

pub fn from_valuation<'py>(py: Python<'py>, v: &Valuation) -> PyResult<Object<'py>> {
    match v.to_rational().filter(|_| v.as_real().is_none()) {
        Some(exact) => from_rational(py, &exact),
        None => Ok(PyFloat::new(py, v.to_f64()).into_any()),
    }
}

/// A `Fraction`, or a `float` if it is inexact.
pub fn from_value<'py>(py: Python<'py>, value: &Value) -> PyResult<Object<'py>> {
    if let Some(exact) = value.exact() {
        return to_fraction(py, exact);
    }
    let real = value.to_f64();
    if !real.is_normal() && *value != Value::from(real) {
        return Err(value_error(format!("{value} is outside the range of floats: work with valuations")));
    }
    real.into_bound_py_any(py)
}

pub fn hash(x: &impl Hash) -> isize {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(x) as isize
}
