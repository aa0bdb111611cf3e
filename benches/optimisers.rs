//! Each optimiser on small and hard objectives, and one thread against two.

use std::hint::black_box;
use std::ops::ControlFlow;

use criterion::{Criterion, criterion_group, criterion_main};
use polydisc::*;
use rand::{RngExt, SeedableRng};

type Method = Box<dyn Optimiser<ExpressionNode>>;

type Maker = fn() -> Method;

const METHODS: [(&str, Maker); 5] = [
    ("branch-and-bound", || Box::new(BranchAndBound::new())),
    ("greedy", || Box::new(Greedy::new())),
    ("random", || Box::new(RandomDescent::new())),
    ("doo", || Box::new(Doo::new())),
    ("mcts", || Box::new(Mcts::new())),
];

fn t2_minus_1() -> (Polydiscs, Expression) {
    (Polydiscs::unit(&Qp::new(2).unwrap(), 1), "|T^2 - 1|".parse().unwrap())
}

/// The sum of the norms of random affine forms over Q₃.
fn affine_terms(terms: usize, dimension: usize) -> (Polydiscs, Expression) {
    let mut rng = Random::seed_from_u64(1);
    let mut coefficient = || rng.random_range(0..10_000i64);
    let mut form = || {
        let slopes: Polynomial =
            (0..dimension).map(|i| coefficient() * Polynomial::variable(&format!("x{i}"))).sum();
        (slopes + coefficient()).abs()
    };
    (Polydiscs::unit(&Qp::new(3).unwrap(), dimension), (0..terms).map(|_| form()).sum())
}

fn run(method: Method, (space, objective): &(Polydiscs, Expression)) -> Outcome {
    method.search(space, black_box(objective)).unwrap().evaluations(10_000).run()
}

fn optimisers(criterion: &mut Criterion) {
    for (name, problem) in [("t2-minus-1", t2_minus_1()), ("20-terms", affine_terms(20, 8))] {
        let mut group = criterion.benchmark_group(name);
        for (name, method) in METHODS {
            group.bench_function(name, |bencher| bencher.iter(|| run(method(), &problem)));
        }
    }
}

fn real_radii(criterion: &mut Criterion) {
    let objective: Expression = "|x - 1|^2 - |x - 1| + 3*|y - 7|^2 - |y - 7|".parse().unwrap();
    let problem = (Polydiscs::unit(&Qp::new(5).unwrap(), 2).real_radii(), objective);
    let direction = problem.0.start().direction_to(&Polydisc::point(&Qp::new(5).unwrap(), [1, 7])).unwrap();
    let mut group = criterion.benchmark_group("real-radii");
    group.bench_function("branch-and-bound", |bencher| {
        bencher.iter(|| run(Box::new(BranchAndBound::new()), &problem))
    });
    group.bench_function("gradient", |bencher| {
        bencher.iter(|| run(Box::new(GradientDescent::new()), &problem))
    });
    group.bench_function("derivative", |bencher| {
        bencher.iter(|| problem.1.derivative(&direction, Metric::Absolute))
    });
}

/// A closure that measures the distance to a point, at one size and at ten times the variables or the precision.
fn closures(criterion: &mut Criterion) {
    let q3 = Qp::new(3).unwrap();
    for (variables, precision) in [(2, 20), (20, 20), (2, 200)] {
        let space = Polydiscs::unit(&q3, variables).precision(precision);
        let target = Polydisc::point(&q3, (0..variables as i64).map(|i| Rational::from(i + 1) / 7));
        let loss = |disc: &Polydisc| {
            -disc.join(&target).unwrap().digits().iter().map(Valuation::to_f64).sum::<f64>()
        };
        let mut group =
            criterion.benchmark_group(format!("closure/variables{variables}-precision{precision}"));
        group.sample_size(10);
        macro_rules! bench {
            ($name:literal, $method:expr) => {
                group.bench_function($name, |bencher| {
                    bencher.iter(|| $method.search(&space, &loss).unwrap().evaluations(10_000).run())
                })
            };
        }
        bench!("greedy", Greedy::new());
        bench!("mcts", Mcts::new());
    }
}

/// An optimiser from outside the crate: a beam of the best children.
struct Beam(Vec<ExpressionNode>);

impl Optimiser<ExpressionNode> for Beam {
    fn start(&mut self, context: &mut Context<ExpressionNode>) -> Result<()> {
        self.0 = vec![context.root().clone()];
        Ok(())
    }

    fn step(&mut self, context: &mut Context<ExpressionNode>) -> ControlFlow<StopReason> {
        context.expand_all(&std::mem::take(&mut self.0), 1, &mut self.0, |_, _, _, _| {})?;
        self.0.sort_by_key(|node| node.estimate().rank());
        self.0.truncate(32);
        if self.0.is_empty() { ControlFlow::Break(StopReason::Converged) } else { ControlFlow::Continue(()) }
    }
}

fn threads(criterion: &mut Criterion) {
    let problem = affine_terms(10_000, 8);
    let own: (&str, Maker) = ("own", || Box::new(Beam(Vec::new())));
    for (name, method) in METHODS.into_iter().filter(|method| method.0 != "random").chain([own]) {
        let mut group = criterion.benchmark_group(format!("threads/{name}"));
        for threads in [1, 2] {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            let search = || run(method(), &problem);
            group
                .sample_size(10)
                .bench_function(threads.to_string(), |bencher| pool.install(|| bencher.iter(search)));
        }
    }
}

criterion_group!(benches, optimisers, real_radii, closures, threads);
criterion_main!(benches);
