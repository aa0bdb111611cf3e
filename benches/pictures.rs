//! The time to draw each picture and write it as text.

use criterion::{Criterion, criterion_group, criterion_main};
use polydisc::plot::{self, SearchTree, Trace};
use polydisc::{Doo, Expression, Hull, Mcts, Optimiser, Polydisc, Polydiscs, Qp, Result};

fn pictures(c: &mut Criterion) {
    let field = Qp::new(3).unwrap();
    let [one, two] =
        ["|T^3 - T + 9|", "|y^2 - x^3 - 2| + |x - y|/9"].map(|text| text.parse::<Expression>().unwrap());
    let (line, plane) = (Polydiscs::unit(&field, 1), Polydiscs::unit(&field, 2));
    let points: Vec<_> = (0..100_000i64).map(|a| Polydisc::point(&field, [a * a])).collect();
    let hull = Hull::new(&points).unwrap();

    let mut time = |name: &str, draw: &dyn Fn() -> Result<plot::Picture>| {
        c.bench_function(&format!("pictures/{name}"), |b| b.iter(|| draw().unwrap().to_string()));
    };
    time("tree", &|| plot::tree(&one, &line));
    time("path", &|| plot::path(&one, &line, &points[3]));
    time("heat map", &|| plot::heat_map(&two, &plane));
    time("hull", &|| Ok(plot::hull(&hull)));
    time("convergence", &|| {
        Ok(plot::convergence(&[Trace::record("DOO", Doo::new().search(&plane, &two)?)?]))
    });
    time("animation", &|| Ok(SearchTree::record(Mcts::new().search(&plane, &two)?)?.animation()));
}

criterion_group!(benches, pictures);
criterion_main!(benches);
