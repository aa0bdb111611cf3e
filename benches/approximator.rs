//! Learning two absolute polynomials and their weights, as the rows and the degree grow.

use criterion::{Criterion, criterion_group, criterion_main};
use polydisc::{Approximator, Expression, Inputs, Predictor, Qp, Rule, Table};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

fn approximator(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("approximator");
    group.sample_size(10);
    let (field, inputs) = (Qp::new(3).unwrap(), Inputs::new(["a", "b", "c"]));
    for (degree, law) in [(1, "3*|a + 2*b - 5| - 2*|c - 7|"), (2, "3*|a*b - 5| - 2*|c^2 + a - 7|")] {
        let law =
            Predictor::new(&field, inputs.clone(), [("y", Rule::Real(law.parse::<Expression>().unwrap()))])
                .unwrap();
        for rows in [500, 100_000] {
            let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
            let mut cells = || (0..rows).map(|_| random.random::<u32>().to_string()).collect::<Vec<_>>();
            let mut columns = Vec::from(["a", "b", "c"].map(|name| (name, cells())));
            columns
                .push(("y", law.predict(&Table::from_columns(columns.clone()).unwrap()).unwrap()[0].cells()));
            let (table, approximator) =
                (Table::from_columns(columns).unwrap(), Approximator::new(&field).degree(degree));
            group.bench_function(format!("degree{degree}-rows{rows}"), |bencher| {
                bencher.iter(|| approximator.regress(&table, &inputs, "y").unwrap());
            });
        }
    }
}

criterion_group!(benches, approximator);
criterion_main!(benches);
