//! Closures, and a space, an objective and an optimiser made through the public API alone.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use polydisc::*;

/// Prefixes of words over an alphabet of three letters.
struct Words(usize);

impl PolydiscSpace for Words {
    type Polydisc = String;

    fn start(&self) -> String {
        String::new()
    }

    fn dimension(&self) -> usize {
        1
    }

    fn child_count(&self, prefix: &String, _: usize) -> u64 {
        if prefix.len() < self.0 { 3 } else { 0 }
    }

    fn child(&self, prefix: &String, _: usize, number: u64) -> String {
        format!("{prefix}{}", char::from(b'a' + number as u8))
    }
}

/// The letters of a word that a prefix does not yet have right.
struct Misses(&'static str);

#[derive(Clone)]
struct Guess<'a> {
    space: &'a Words,
    word: &'a str,
    prefix: String,
}

impl Objective<Words> for Misses {
    type Error = Error;
    type Node<'a> = Guess<'a>;

    fn root<'a>(&'a self, space: &'a Words) -> Result<Guess<'a>> {
        Ok(Guess { space, word: self.0, prefix: space.start() })
    }
}

impl Guess<'_> {
    fn wrong(&self) -> usize {
        self.prefix.chars().zip(self.word.chars()).filter(|(a, b)| a != b).count()
    }
}

impl Node for Guess<'_> {
    type Polydisc = String;
    type Error = Error;

    fn polydisc(&self) -> String {
        self.prefix.clone()
    }

    fn value(&self) -> Value {
        (self.word.len() - self.prefix.len() + self.wrong()).into()
    }

    fn bound(&self) -> Option<Value> {
        Some(self.wrong().into())
    }

    fn depth(&self) -> u32 {
        self.prefix.len() as u32
    }

    fn expand(&self, split: &mut Split, children: &mut Vec<Self>) -> Result<Expansion> {
        let count = self.space.child_count(&self.prefix, 0);
        let child = |number| Self { prefix: self.space.child(&self.prefix, 0, number), ..self.clone() };
        children.extend((0..count).take(split.limit).map(child));
        Ok(Expansion { complete: count <= split.limit as u64, choices: 1 })
    }
}

/// Expands a whole level at a time, and then claims more than it knows.
struct BreadthFirst<N>(Vec<N>);

impl<N: Node> Optimiser<N> for BreadthFirst<N> {
    fn start(&mut self, context: &mut Context<N>) -> Result<()> {
        self.0 = vec![context.root().clone()];
        Ok(())
    }

    fn step(&mut self, context: &mut Context<N>) -> ControlFlow<StopReason> {
        context.expand_all(&std::mem::take(&mut self.0), 1, &mut self.0, |_, _, _, _| {})?;
        if self.0.is_empty() { ControlFlow::Break(StopReason::Optimal) } else { ControlFlow::Continue(()) }
    }
}

#[test]
fn own_spaces_objectives_and_optimisers_mix_with_the_built_in_ones() {
    let outcome = BreadthFirst(vec![]).minimise(&Words(4), &Misses("abca")).unwrap();
    assert_eq!(
        (outcome.best.as_str(), outcome.stop, outcome.evaluations),
        ("abca", StopReason::Optimal, 121)
    );

    // No word over the alphabet has a `z`. DOO proves that, and the false claim of the other is not passed on.
    let proved = Doo::new().minimise(&Words(4), &Misses("abzc")).unwrap();
    assert_eq!((proved.stop, proved.lower_bound), (StopReason::Optimal, Some(1.into())));
    assert_eq!(
        BreadthFirst(vec![]).minimise(&Words(4), &Misses("abzc")).unwrap().stop,
        StopReason::Converged
    );

    assert!(BranchAndBound::new().minimise(&Words(4), &Misses("abzc")).unwrap().is_optimal());

    let closure = |prefix: &String| 4 - prefix.matches('c').count();
    assert_eq!(Mcts::new().minimise(&Words(4), &closure).unwrap().best, "cccc");
}

/// Pairs of 3-adic integers whose first three digits are 0 or 2.
struct Dust(Qp);

impl PolydiscSpace for Dust {
    type Polydisc = Polydisc;

    fn start(&self) -> Polydisc {
        Polydisc::unit(&self.0, 2)
    }

    fn dimension(&self) -> usize {
        2
    }

    fn child_count(&self, polydisc: &Polydisc, coordinate: usize) -> u64 {
        if polydisc.digits()[coordinate] < 3.into() { 2 } else { 0 }
    }

    fn child(&self, polydisc: &Polydisc, coordinate: usize, number: u64) -> Polydisc {
        polydisc.children(&[coordinate]).unwrap().nth(2 * number as usize).unwrap()
    }
}

impl FieldSpace for Dust {
    type Field = Qp;

    fn polydisc(&self, node: &Polydisc) -> Result<Polydisc> {
        Ok(node.clone())
    }
}

#[test]
fn an_expression_is_minimised_over_an_own_space_by_every_method() {
    let space = Dust(Qp::new(3).unwrap());
    let mut all = vec![space.start()];
    for coordinate in 0..2 {
        let mut next = 0;
        while let Some(polydisc) = all.get(next).cloned() {
            all.extend(
                (0..space.child_count(&polydisc, coordinate)).map(|n| space.child(&polydisc, coordinate, n)),
            );
            next += 1;
        }
    }
    for text in ["|x - 17| + |x*y - 4|", "|y - 8| - 2*|x^2 - x| + 1/2*|x - 5|"] {
        let objective: Expression = text.parse().unwrap();
        let least = all
            .iter()
            .map(|polydisc| objective.value(polydisc).unwrap())
            .reduce(|a, b| if b < a { b } else { a });
        let methods: [Box<dyn Optimiser<_>>; 4] = [
            Box::new(BranchAndBound::new()),
            Box::new(Doo::new()),
            Box::new(Mcts::new()),
            Box::new(Greedy::new()),
        ];
        for (place, method) in methods.into_iter().enumerate() {
            let outcome = method.minimise(&space, &objective).unwrap();
            assert!(all.contains(&outcome.best) && outcome.value == objective.value(&outcome.best).unwrap());
            assert!(place > 1 || outcome.is_optimal(), "{place}: {outcome:?}");
            assert!(place > 2 || Some(outcome.value) == least, "{place}: {text}");
        }
    }
}

/// A costly node, whose expansions two levels down wait until two of them are under way.
#[derive(Clone)]
struct Meeting<'a>(u32, &'a AtomicUsize);

impl Objective<Words> for Meeting<'_> {
    type Error = Error;
    type Node<'a>
        = Self
    where
        Self: 'a;

    fn root<'a>(&'a self, _: &'a Words) -> Result<Self> {
        Ok(self.clone())
    }
}

impl Node for Meeting<'_> {
    type Polydisc = String;
    type Error = Error;

    fn polydisc(&self) -> String {
        "a".repeat(self.0 as usize)
    }

    fn value(&self) -> Value {
        0.into()
    }

    fn depth(&self) -> u32 {
        self.0
    }

    fn work(&self) -> usize {
        1_000_000
    }

    fn expand(&self, _: &mut Split, children: &mut Vec<Self>) -> Result<Expansion> {
        if self.0 < 2 {
            children.extend(vec![Self(self.0 + 1, self.1); 3]);
        } else {
            self.1.fetch_add(1, Ordering::SeqCst);
            let met = (0..30_000).any(|_| {
                std::thread::sleep(Duration::from_millis(1));
                self.1.load(Ordering::SeqCst) > 1
            });
            assert!(met, "the expansions ran one after another");
        }
        Ok(Expansion { complete: true, choices: 1 })
    }
}

#[test]
fn an_own_optimiser_expands_costly_nodes_on_two_threads_at_once() {
    let (pool, started) =
        (rayon::ThreadPoolBuilder::new().num_threads(2).build().unwrap(), AtomicUsize::new(0));
    let outcome = pool.install(|| BreadthFirst(vec![]).minimise(&Words(2), &Meeting(0, &started)).unwrap());
    assert_eq!((outcome.evaluations, started.into_inner()), (13, 9));
}

fn plane() -> (Polydiscs, Expression) {
    (Polydiscs::unit(&Qp::new(3).unwrap(), 2).precision(6), "|x - 100| + |x + y - 300|".parse().unwrap())
}

#[test]
fn a_closure_with_no_bound_is_never_optimal() {
    let (space, hidden) = plane();
    let closure = |polydisc: &Polydisc| hidden.value(polydisc).unwrap();
    let methods: [Box<dyn Optimiser<_>>; 4] = [
        Box::new(Greedy::new()),
        Box::new(Greedy::new().degree(2)),
        Box::new(Doo::new()),
        Box::new(Mcts::new()),
    ];
    for method in methods {
        let outcome = method.search(&space, &closure).unwrap().evaluations(2000).tolerance(1000).run();
        assert_eq!(outcome.best.to_string(), "(100 + O(3^6), 200 + O(3^6))");
        assert!(!outcome.is_optimal() && outcome.lower_bound.is_none());
    }
}

#[test]
fn a_closure_that_is_not_monotone_may_keep_a_coordinate_large() {
    // The minimum of −2 keeps x large. Bounds on the children of x alone would "prove" −3/2.
    let (space, hidden) = (
        Polydiscs::unit(&Qp::new(2).unwrap(), 2).precision(3),
        "|y| - |x| - |x + 1|".parse::<Expression>().unwrap(),
    );
    let closure = Closure::fallible(|b| hidden.value(b)).bound(|b| hidden.bounds(b).unwrap().0);
    let outcome = Doo::new().search(&space, &closure).unwrap().tolerance(0.25).run();
    assert_eq!((outcome.stop, outcome.lower_bound), (StopReason::Optimal, Some((-2).into())));
    assert_eq!(outcome.best.digits()[0], 0.into());

    let depth = |b: &Polydisc| b.digits()[0].to_f64();
    let flat = Closure::new(|_: &Polydisc| 1).bound(|b| depth(b).min(1.0));
    assert_eq!(Doo::new().minimise(&space, &flat).unwrap().lower_bound, Some(0.into()));
    assert_eq!(Doo::new().minimise(&space, &flat.monotone()).unwrap().lower_bound, Some(1.into()));
}

#[test]
fn a_failure_or_a_nan_stops_the_search_and_keeps_the_best() {
    let (space, hidden) = plane();
    let value = |b: &Polydisc| Some(hidden.value(b).unwrap().to_f64()).filter(|&value| value > 0.1);
    let fallible = Closure::fallible(|b| value(b).ok_or("too small"));
    let failing = Greedy::new().search(&space, &fallible).unwrap().run();
    assert_eq!((failing.stop, failing.failure), (StopReason::Failed, Some(ClosureError::Own("too small"))));
    let undefined = |b: &Polydisc| value(b).unwrap_or(f64::NAN);
    assert!(matches!(Greedy::new().minimise(&space, &undefined), Err(Error::Undefined(_))));
    let nan = Greedy::new().search(&space, &undefined).unwrap().run();
    assert!(matches!(nan.failure, Some(Error::Undefined(_))));
    assert_eq!((nan.best, nan.value.to_f64()), (failing.best, 4.0 / 27.0));
}

#[test]
fn a_batch_gives_the_same_search_as_single_calls() {
    let (space, hidden) = plane();
    let batch = Closure::batch(|all: &[Polydisc]| all.iter().map(|b| hidden.value(b)).collect());
    let single = Closure::fallible(|b| hidden.value(b));
    let run = |objective| Mcts::new().search(&space, objective).unwrap().seed(3).evaluations(100).run().best;
    assert_eq!(run(&batch), run(&single));
    let short = Closure::batch(|_: &[Polydisc]| Ok::<_, Error>(vec![1]));
    assert!(Doo::new().minimise(&space, &short).unwrap_err().to_string().contains("expected 3 values"));
}

#[test]
fn a_closure_samples_the_children_of_a_large_prime() {
    let space = Polydiscs::unit(&Qp::new(i128::MAX).unwrap(), 1).precision(2);
    let outcome = Greedy::new().minimise(&space, &|b: &Polydisc| -b.centre()[0].to_f64()).unwrap();
    assert!(outcome.evaluations < 100_000 && outcome.value.to_f64() < -0.9 * 2f64.powi(254));
}
