//! Affine fits with wrong rows: time against the number of rows, and against the number of columns.

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use polydisc::{Model, Qp, Regression, Table};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

/// Random inputs, and a target `y` that is linear in them except in a tenth of the rows.
fn table(rows: usize, inputs: usize) -> Table {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(0);
    let mut target: Vec<i64> =
        (0..rows).map(|_| if rng.random_bool(0.1) { rng.random_range(1..1 << 30) } else { 0 }).collect();
    let mut columns = Vec::new();
    for j in 0..inputs {
        let weight = rng.random_range(0..100_000);
        let column: Vec<i64> = (0..rows).map(|_| rng.random_range(0..100)).collect();
        target.iter_mut().zip(&column).for_each(|(y, x)| *y += weight * x);
        columns.push((format!("x{j}"), column));
    }
    columns.push(("y".to_owned(), target));
    Table::from_columns(columns).unwrap()
}

fn regression(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("regression");
    group.sample_size(10);
    let regression = Regression::new(&Qp::new(7).unwrap(), Model::affine("y"));
    for (rows, inputs) in [(10_000, 10), (100_000, 10), (1_000_000, 10), (1500, 20), (1500, 50), (1500, 100)]
    {
        let table = table(rows, inputs);
        group.throughput(Throughput::Elements(rows as u64));
        group.bench_function(format!("rows{rows}-inputs{inputs}"), |bencher| {
            bencher.iter(|| regression.fit(&table).unwrap());
        });
    }
}

criterion_group!(benches, regression);
criterion_main!(benches);
