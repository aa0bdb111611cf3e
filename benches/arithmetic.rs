//! p-adic arithmetic at p = 5, in one word and in many.

use std::hint::black_box;

use criterion::{Criterion, criterion_group, criterion_main};
use polydisc::{Padic, Qp, Random};
use rand::SeedableRng;

/// Operands vary from call to call, so that no branch is learnt from one pair.
const SAMPLES: usize = 64;

fn arithmetic(criterion: &mut Criterion) {
    let q5 = Qp::new(5).unwrap();
    let rng = &mut Random::seed_from_u64(1);
    for digits in [20, 1000, 100_000] {
        let random = std::iter::repeat_with(|| Padic::random(&q5, digits, rng).unwrap());
        let units: Vec<_> = random.filter(|x| x.valuation() == Ok(0.into())).take(SAMPLES).collect();
        let squares: Vec<_> = units.iter().map(|x| x * x).collect();
        let small: Vec<_> = units.iter().map(|x| x * 5).collect();
        let mut group = criterion.benchmark_group(format!("{digits} digits"));
        group.sample_size(10);
        macro_rules! bench {
            ($name:literal, |$i:ident| $body:expr) => {
                group.bench_function($name, |bencher| {
                    let mut $i = 0;
                    bencher.iter(|| {
                        $i = black_box(($i + 1) % SAMPLES);
                        $body
                    })
                })
            };
        }
        bench!("add", |i| &units[i] + &squares[SAMPLES - 1 - i]);
        bench!("mul", |i| &units[i] * &squares[SAMPLES - 1 - i]);
        bench!("inverse", |i| units[i].inverse().unwrap());
        bench!("sqrt", |i| squares[i].sqrt().unwrap());
        bench!("exp", |i| small[i].exp().unwrap());
        bench!("log", |i| units[i].log().unwrap());
        bench!("teichmuller", |i| units[i].teichmuller(digits).unwrap());
        bench!("reconstruct", |i| units[i].reconstruct());
        bench!("print", |i| units[i].to_string());
        group.finish();
    }
}

criterion_group!(benches, arithmetic);
criterion_main!(benches);
