//! Parts the roots into discs, by following the roots of local forms in the residue field.

use std::borrow::Cow;
use std::iter::successors;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::side::Side;
use super::terms::Terms;
use crate::algebra::Dense;
use crate::arith::{Approximation, Doubling, Ring, Truncated};
use crate::budget::Budget;
use crate::field::LocalField;

/// A disc of the side's own variable.
pub enum Piece<E> {
    /// It holds exactly one root, which is simple.
    Root(Approximation<E>),
    /// Its centre and order.
    Undecided(E, u32),
}

/// The polynomial is `π^order·form(u)` at `centre + scale·u`, where `scale` is `π^depth`.
struct Node<E> {
    centre: E,
    scale: E,
    depth: u32,
    order: u32,
    form: Vec<E>,
}

enum Task<R: Truncated> {
    /// The child of a node at a digit.
    Descend(Rc<Node<R::Elem>>, R::Elem),
    Report(Piece<R::Exact>),
}

/// Discs that cover the roots, by rising digits, or `None` if that takes more than `digits` of those that `ring` has.
/// No number of digits is enough for a multiple root.
pub fn isolate<K: LocalField, R: Truncated<Exact = K::Element>>(
    field: &K,
    side: &Side<K>,
    ring: &R,
    digits: u32,
    budget: &Budget,
) -> Option<Vec<Piece<K::Element>>> {
    if side.error(0) <= 0 {
        return Some(vec![Piece::Undecided(field.exact().zero(), side.reversed.into())]);
    }
    let word = field.word().filter(|word| word.digits() < ring.digits() && side.errors.is_empty());
    let top = Node::top(ring, side.coefficients.iter().map(|c| ring.integral(c)).collect(), 0);
    let descent = Descent {
        ring,
        digits,
        budget,
        error: &|centre, depth| match side.errors[..] {
            [] => i64::MAX,
            _ => side.error(ring.order(centre).min(depth).into()),
        },
        shortcut: &|node| in_one_word(field, (ring, word?), node, budget),
    };
    descent.below(top, side.reversed)
}

/// A small disc holds few roots, which one word can often part where the whole polynomial needs many.
fn in_one_word<K: LocalField, R: Truncated<Exact = K::Element>>(
    field: &K,
    (ring, word): (&R, &K::Word),
    node: &Node<R::Elem>,
    budget: &Budget,
) -> Option<Vec<Piece<K::Element>>> {
    let unknown = word.digits().saturating_sub(ring.digits() - node.order);
    let top = Node::top(word, node.form.iter().map(|c| word.integral(&ring.lift(c))).collect(), unknown);
    let descent =
        Descent { ring: word, digits: word.digits(), budget, error: &|_, _| i64::MAX, shortcut: &|_| None };
    let place = |u| field.exact().mul_add(&ring.lift(&node.scale), &u, &ring.lift(&node.centre));
    let pieces = descent.below(top, false)?.into_iter().map(|piece| match piece {
        Piece::Undecided(centre, depth) => Piece::Undecided(place(centre), node.depth + depth),
        Piece::Root(root) => Piece::Root(Approximation {
            x: place(root.x),
            depth: node.depth + root.depth,
            order: node.order + root.order - unknown,
            ..root
        }),
    });
    Some(pieces.collect())
}

struct Descent<'a, R: Truncated> {
    ring: &'a R,
    /// The order of a form at which the descent gives up.
    digits: u32,
    budget: &'a Budget<'a>,
    /// The order of the error that inexact coefficients make on the disc with this centre and depth.
    error: &'a dyn Fn(&R::Elem, u32) -> i64,
    /// Gives all the pieces of a node, if it can.
    shortcut: Shortcut<'a, R>,
}

type Shortcut<'a, R> = &'a dyn Fn(&Node<<R as Ring>::Elem>) -> Option<Pieces<R>>;
type Pieces<R> = Vec<Piece<<R as Truncated>::Exact>>;

impl<R: Truncated> Descent<'_, R> {
    /// The pieces of `top`, or of its child at zero alone.
    fn below(&self, top: Node<R::Elem>, only_zero: bool) -> Option<Pieces<R>> {
        let (ring, budget, mut tasks, mut pieces) = (self.ring, self.budget, Vec::new(), Vec::new());
        if !budget.spend(1) || top.branch(ring, only_zero, budget, &mut tasks).is_none() {
            return Some(vec![Piece::Undecided(ring.lift(&ring.zero()), only_zero.into())]);
        }
        while let Some(task) = tasks.pop() {
            let (parent, digit) = match task {
                Task::Descend(parent, digit) => (parent, digit),
                Task::Report(piece) => {
                    pieces.push(piece);
                    continue;
                }
            };
            let (centre, depth) = (ring.mul_add(&parent.scale, &digit, &parent.centre), parent.depth + 1);
            let child = budget.spend(1).then(|| parent.child(ring, &digit, centre.clone(), budget)).flatten();
            let branched = match child.filter(|child| i64::from(child.order) < (self.error)(&centre, depth)) {
                Some(child) if child.order >= self.digits => return None,
                Some(child) => (self.shortcut)(&child)
                    .map(|found| pieces.extend(found))
                    .or_else(|| child.branch(ring, false, budget, &mut tasks)),
                None => None,
            };
            if branched.is_none() {
                pieces.push(Piece::Undecided(ring.lift(&centre), depth));
            }
        }
        Some(pieces)
    }
}

impl<E: Clone + Send + Sync + 'static> Node<E> {
    /// The node of all integers. As many of the form's top digits as `order` are not known.
    fn top(ring: &impl Truncated<Elem = E>, form: Vec<E>, order: u32) -> Self {
        Self { centre: ring.zero(), scale: ring.one(), depth: 0, order, form }
    }

    /// Whether any work on the form takes less time than is worth a look at the clock.
    fn is_short(&self, ring: &impl Truncated) -> bool {
        self.form.len() * ring.element_size() <= 512
    }

    /// Adds a task for each root of the reduction, or for zero alone. `None` if time runs out.
    fn branch<R: Truncated<Elem = E>>(
        self,
        ring: &R,
        only_zero: bool,
        budget: &Budget,
        tasks: &mut Vec<Task<R>>,
    ) -> Option<()> {
        let residues = ring.residues();
        let roots = if only_zero {
            Vec::from_iter((!ring.is_unit(&self.form[0])).then(|| residues.zero()))
        } else {
            let reduction = Dense::new(residues, self.form.iter().map(|c| ring.residue(c)).collect());
            reduction.roots_while(residues, budget.if_long(!self.is_short(ring)))?
        };
        if roots.is_empty() {
            return Some(());
        }
        let value = Terms::new(ring, &self.form);
        let (slope, node, start) = (value.derivative(ring), Rc::new(self), tasks.len());
        // Lifted roots with their inverse slopes, by their residues.
        let (symmetry, mut conjugates) = (ring.symmetry(&node.form), FxHashMap::default());
        for (count, root) in roots.iter().rev().enumerate() {
            if (count % 16 == 15 || ring.element_size() > 1024 && ring.nested(1).is_some())
                && !budget.has_time()
            {
                tasks.truncate(start);
                return None;
            }
            let lifted = symmetry.as_ref().and_then(|_| conjugates.remove(root)).or_else(|| {
                let lifted = node.newton(ring, [&value, &slope], ring.digit(root))?;
                if let Some(symmetry) = &symmetry {
                    let orbit = successors(Some(lifted.clone()), |pair| Some(pair.each_ref().map(symmetry)));
                    let orbit = orbit.skip(1).map(|pair| (ring.residue(&pair[0]), pair));
                    conjugates.extend(orbit.take_while(|(residue, _)| residue != root));
                }
                Some(lifted)
            });
            tasks.push(match lifted {
                Some(lifted) => Task::Report(Piece::Root(node.approximation(ring, lifted))),
                None => Task::Descend(node.clone(), ring.digit(root)),
            });
        }
        Some(())
    }

    /// The digits to which a root and its inverse slope are lifted here. Long elements wait for moduli that double.
    fn lifted_digits(&self, ring: &impl Truncated) -> [u32; 2] {
        let digits = if ring.nested(1).is_some() { ring.digits() - self.order } else { 1 };
        // Only the lifts that go on from a word are likely to need the whole inverse.
        [digits, if ring.element_size() > size_of::<E>() { digits.div_ceil(2) } else { digits }]
    }

    /// Lifts a root `u` of the reduction, with the inverse of the slope there. `None` if it is multiple.
    fn newton<R: Truncated<Elem = E>>(
        &self,
        ring: &R,
        [value, slope]: [&Terms<E>; 2],
        mut u: E,
    ) -> Option<[E; 2]> {
        let nested = |digits| ring.nested(digits).unwrap_or(Cow::Borrowed(ring));
        let mut inverse =
            ring.digit(&ring.residues().inverse(&ring.residue(&slope.evaluate(&*nested(1), &u)))?);
        let [digits, inverse_digits] = self.lifted_digits(ring);
        for digits in Doubling::from(1).steps(digits) {
            let ring = &*nested(digits);
            u = ring.sub(&u, &ring.mul(&value.evaluate(ring, &u), &inverse));
            if digits <= inverse_digits {
                inverse = ring.improve_inverse(&slope.evaluate(ring, &u), &inverse);
            }
        }
        Some([u, inverse])
    }

    fn approximation<R: Truncated<Elem = E>>(
        &self,
        ring: &R,
        [u, inverse]: [E; 2],
    ) -> Approximation<R::Exact> {
        let [digits, inverse_digits] = self.lifted_digits(ring);
        let (x, inverse) = (ring.lift(&ring.mul_add(&self.scale, &u, &self.centre)), ring.lift(&inverse));
        Approximation { x, inverse, depth: self.depth, order: self.order, digits, inverse_digits }
    }

    /// The node at `digit + π·u`. Its order is `ring.digits()` if the ring cannot tell it from zero.
    fn child<R: Truncated<Elem = E>>(&self, ring: &R, digit: &E, centre: E, budget: &Budget) -> Option<Self> {
        // Higher Taylor coefficients gain so many factors π that they vanish.
        let kept = (ring.digits() - self.order) as usize;
        let budget = budget.if_long(!self.is_short(ring));
        let shifted = Dense::shifted(ring, &self.form, digit, kept, budget)?;
        let mut form = shifted.dilated(ring, &ring.shift_up(&ring.one(), 1)).into_coefficients();
        let mut order = self.order;
        while order < ring.digits() && !form.iter().any(|c| ring.is_unit(c)) {
            budget.check()?;
            form.iter_mut().for_each(|c| *c = ring.shift_down(c, 1));
            order += 1;
        }
        Some(Self { centre, scale: ring.shift_up(&self.scale, 1), depth: self.depth + 1, order, form })
    }
}
