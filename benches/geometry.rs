//! Hulls and means of many points, and distances, geodesics and formulas between two.

use std::time::Duration;

use criterion::{Criterion, SamplingMode, criterion_group, criterion_main};
use polydisc::{FrechetMean, Geodesic, Hull, Metric, Polydisc, Polynomial, Qp, Rational};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

fn samples(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("samples");
    group.sample_size(10).sampling_mode(SamplingMode::Flat).warm_up_time(Duration::from_millis(1));
    for p in [2, 7] {
        for count in [100_000, 1_000_000] {
            let (field, mut rng) = (Qp::new(p).unwrap(), SmallRng::seed_from_u64(1));
            let points: Vec<_> = (0..count).map(|_| Polydisc::point(&field, [rng.next_u64()])).collect();
            let (plain, squares) =
                (FrechetMean::new(Metric::Absolute), FrechetMean::new(Metric::Absolute).power(2));
            let name = |what| format!("{what}-p{p}-{count}");
            group.bench_function(name("hull"), |bencher| bencher.iter(|| Hull::new(&points).unwrap()));
            group.bench_function(name("mean"), |bencher| bencher.iter(|| plain.of(&points).unwrap()));
            group.bench_function(name("squares"), |bencher| bencher.iter(|| squares.of(&points).unwrap()));
            group.bench_function(name("point"), |bencher| {
                bencher.iter(|| plain.among_points(&points).unwrap())
            });
        }
    }
}

fn paths(criterion: &mut Criterion) {
    let q2 = Qp::new(2).unwrap();
    for (variables, degree, digits) in [(1, 10, 20), (10, 10, 20), (1, 100, 20), (1, 10, 200)] {
        let a = Polydisc::new(&q2, vec![6; variables], vec![digits; variables]).unwrap();
        let b = Polydisc::point(&q2, vec![1; variables]);
        let factor =
            |k| Polynomial::variable(&format!("x{}", k as usize % variables)) - Rational::from(2).pow(k) - 1;
        let (f, path): (Polynomial, _) = ((0..degree).map(factor).product(), Geodesic::new(&a, &b).unwrap());
        let mut group =
            criterion.benchmark_group(format!("paths/variables{variables}-degree{degree}-digits{digits}"));
        group.bench_function("distance", |bencher| {
            bencher.iter(|| Metric::Absolute.distance(&a, &b).unwrap())
        });
        group.bench_function("geodesic", |bencher| bencher.iter(|| Geodesic::new(&a, &b).unwrap()));
        if variables == 1 {
            group.bench_function("formula", |bencher| bencher.iter(|| f.along(&path.legs()[1]).unwrap()));
        }
    }
}

criterion_group!(benches, samples, paths);
criterion_main!(benches);
