//! Norms of dense polynomials on a thousand polydiscs, preparation included.

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use polydisc::{Norms, Polydisc, Polynomial, Qp, Random};
use rand::{RngExt, SeedableRng};

const DISCS: usize = 1000;

fn norms(criterion: &mut Criterion) {
    let mut rng = Random::seed_from_u64(1);
    let mut group = criterion.benchmark_group("norms");
    for p in [2, 5, 10007] {
        for (dimension, degree, count) in [(1, 3, 1), (1, 30, 1), (3, 3, 1), (8, 1, 100)] {
            let field = Qp::new(p).unwrap();
            let mut form = || {
                let variables = (0..dimension).map(|i| Polynomial::variable(&format!("x{i}")));
                variables.chain([1.into()]).map(|x| rng.random_range(1..10_000i64) * x).sum::<Polynomial>()
            };
            let polynomials: Vec<Polynomial> =
                (0..count).map(|_| (0..degree).map(|_| form()).product()).collect();
            let mut disc = || {
                let coordinate = |_| (rng.random::<u32>(), rng.random_range(0..20i64));
                let (centre, digits): (Vec<_>, Vec<_>) = (0..dimension).map(coordinate).unzip();
                Polydisc::new(&field, centre, digits).unwrap()
            };
            let discs: Vec<_> = (0..DISCS).map(|_| disc()).collect();
            group.throughput(Throughput::Elements(DISCS as u64 * count));
            group.bench_function(format!("p{p}-variables{dimension}-degree{degree}"), |bencher| {
                bencher.iter(|| Norms::new(&field, &polynomials).unwrap().valuations(&discs).unwrap());
            });
        }
    }
}

criterion_group!(benches, norms);
criterion_main!(benches);
