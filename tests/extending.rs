//! Closures, and a space, an objective and an optimiser made through the public API alone.

use std::ops::ControlFlow;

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
        for node in std::mem::take(&mut self.0) {
            context.expand(&node, 1, &mut self.0)?;
        }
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

    let closure = |prefix: &String| 4 - prefix.matches('c').count();
    assert_eq!(Mcts::new().minimise(&Words(4), &closure).unwrap().best, "cccc");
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
fn the_bounds_of_children_count_only_for_a_monotone_closure() {
    // The minimum of −2 keeps x large. Bounds on the children of x alone would "prove" −3/2.
    let (space, hidden) = (
        Polydiscs::unit(&Qp::new(2).unwrap(), 2).precision(3),
        "|y| - |x| - |x + 1|".parse::<Expression>().unwrap(),
    );
    let closure = Closure::fallible(|b| hidden.value(b)).bound(|b| hidden.bounds(b).unwrap().0);
    let outcome = Doo::new().search(&space, &closure).unwrap().tolerance(0.25).run();
    assert_eq!((outcome.stop, outcome.lower_bound), (StopReason::Converged, Some((-2).into())));

    let depth = |b: &Polydisc| b.digits()[0].to_f64();
    let flat = Closure::new(|_: &Polydisc| 1).bound(|b| depth(b).min(1.0));
    assert!(!Doo::new().minimise(&space, &flat).unwrap().is_optimal());
    assert!(Doo::new().minimise(&space, &flat.monotone()).unwrap().is_optimal());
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
