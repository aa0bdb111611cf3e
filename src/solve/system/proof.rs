//! Proofs that a cell holds a solution.

use super::algebra::multiplier;
use super::branch::is_anisotropic;
use super::cell::{Cell, Digit, Exact, is_homogeneous, primitive, reduce, translate};
use super::search::Search;
use crate::arith::{Ring, Truncated, matrix, reconstruct};
use crate::field::LocalField;
use crate::polynomial::hensel;
use crate::polynomial::ideal::Ideal;

/// The digits to which surplus equations must hold before an exact proof is tried.
const SURPLUS_DIGITS: u32 = 48;

/// A proved solution.
pub struct Solution<K: LocalField> {
    /// Right to the precision of the search.
    pub point: Vec<K::Element>,
    pub is_exact: bool,
    /// Whether it is a smooth point of a curve, or of something larger.
    pub is_on_curve: bool,
}

impl<K: LocalField> Solution<K> {
    pub fn exact(point: Vec<K::Element>) -> Self {
        Self { point, is_exact: true, is_on_curve: false }
    }
}

impl<K: LocalField> Search<'_, K> {
    /// A solution in the class of a zero of the cell's reductions. Unless it is on a curve, it is the only one.
    ///
    /// Hensel's lemma solves the forms with independent gradients. Any others must vanish for an exact reason.
    pub(super) fn lift(&mut self, cell: &Cell<K>, zero: &[Digit<K>]) -> Option<Solution<K>> {
        let (field, residues, n) = (self.field, self.ring.residues(), cell.dimension());
        let gradients = cell.reductions.iter().map(|g| hensel::gradient(residues, g, zero));
        let rows = matrix::independent_rows(residues, gradients);
        let pick = |wanted| {
            (0..cell.forms.len())
                .filter(|i| rows.contains(i) == wanted)
                .map(|i| cell.forms[i].clone())
                .collect()
        };
        let (smooth, surplus): (Vec<_>, Vec<_>) = (pick(true), pick(false));
        if !surplus.is_empty() {
            if smooth.is_empty() || self.eliminations == 0 {
                return None;
            }
            let (ring, local) = (field.wide(SURPLUS_DIGITS), self.newton(&smooth, zero, SURPLUS_DIGITS));
            let local: Vec<_> = local.iter().map(|u| ring.integral(u)).collect();
            let vanishes = |f: &Exact<K>| {
                let f = primitive(field, f).map(&ring, |c| ring.integral(c));
                ring.is_zero(&f.evaluate(&ring, &local))
            };
            surplus.iter().all(vanishes).then_some(())?;
            self.eliminations -= 1;
            let work = &mut self.effort.work(self.budget);
            let ideal = Ideal::new(field.exact(), &smooth, work)?;
            multiplier(field.exact(), &ideal, &surplus, n, work, |q| !vanishes(q))?;
        }
        let known = cell.ranges(field).map(|range| range.1).min().unwrap_or(0);
        let digits = (self.order - known).max(1);
        let point = cell.point(field, &self.newton(&smooth, zero, digits as u32));
        let is_on_curve = smooth.len() < n;
        // Another root may agree with this one to the precision, but not within its class.
        let in_class = |exact: &Vec<K::Element>| {
            let has_digit =
                |(u, digit): (&K::Element, &Digit<K>)| self.ring.residue(&self.ring.integral(u)) == *digit;
            cell.locate(field, exact).is_some_and(|local| local.iter().zip(zero).all(has_digit))
        };
        let exact = self.rational(point.iter().map(|x| (x.clone(), known + digits))).filter(in_class);
        Some(Solution { is_exact: exact.is_some(), point: exact.unwrap_or(point), is_on_curve })
    }

    /// Lifts in rings of doubling size, so that only the last steps are costly.
    fn newton(&self, forms: &[Exact<K>], zero: &[Digit<K>], digits: u32) -> Vec<K::Element> {
        let start = match digits {
            ..=SURPLUS_DIGITS => zero.iter().map(|digit| self.ring.lift(&self.ring.digit(digit))).collect(),
            _ => self.newton(forms, zero, digits.div_ceil(2)),
        };
        let ring = self.field.wide(digits);
        let forms: Vec<_> = forms.iter().map(|f| f.map(&ring, |c| ring.integral(c))).collect();
        let mut point: Vec<_> = start.iter().map(|u| ring.integral(u)).collect();
        hensel::lift(&ring, &forms, &mut point);
        point.iter().map(|u| ring.lift(u)).collect()
    }

    /// A rational solution in the cell, and whether it is proved to be the cell's only solution.
    pub(super) fn rational_in(&self, cell: &Cell<K>) -> Option<(Solution<K>, bool)> {
        let (field, exact) = (self.field, self.field.exact());
        let point = self.rational(cell.ranges(field))?;
        let local = cell.locate(field, &point)?;
        // If a form's lowest terms are its whole reduction, they dominate at every distance from the point.
        let cone = |form: &Exact<K>| {
            let form = translate(exact, form, &local);
            let reduction = reduce::<K>(&self.ring, &form);
            let lowest = form.terms().first()?.0.degree();
            (is_homogeneous(&reduction) && reduction.degree() == lowest).then_some(reduction)
        };
        let cones: Vec<_> = cell.forms.iter().filter_map(cone).collect();
        let variables: Vec<_> = (0..cell.dimension()).collect();
        let is_alone = is_anisotropic(self.ring.residues(), &cones, &variables);
        Some((Solution::exact(point), is_alone))
    }

    /// The simplest point with these centres and orders, if it solves the equations exactly.
    fn rational(&self, ranges: impl Iterator<Item = (K::Element, i64)>) -> Option<Vec<K::Element>> {
        let field = self.field;
        let simplest = |x: &K::Element, order: i64| {
            let below = field.order(x).unwrap_or(0).min(0);
            let digits = field.shift(&field.truncate(x, order), -below);
            let modulus = field.prime().power(u32::try_from(order - below).ok()?);
            let fraction =
                reconstruct(&K::as_rational(&digits)?.numerator().clone().try_into().ok()?, &modulus)?;
            Some(field.shift(&field.rational(&fraction).ok()?, below))
        };
        let point: Vec<_> = ranges.map(|(x, order)| simplest(&x, order).unwrap_or(x)).collect();
        let exact = field.exact();
        self.equations.iter().all(|f| exact.is_zero(&f.evaluate(exact, &point))).then_some(point)
    }
}
