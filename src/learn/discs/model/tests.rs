use proptest::collection::vec;
use proptest::prelude::*;
use rand::{RngExt, SeedableRng};

use super::backfit::leave_out;
use super::solver::Prior;
use super::*;
use crate::arith::{Random, testing};
use crate::budget::{Budget, Limits};

/// The inverse of a positive definite matrix, by Gauss-Jordan elimination.
fn inverse(mut matrix: Vec<Vec<f64>>) -> Vec<Vec<f64>> {
    for pivot in 0..matrix.len() {
        let size = std::mem::replace(&mut matrix[pivot][pivot], 1.0);
        matrix[pivot].iter_mut().for_each(|entry| *entry /= size);
        let line = matrix[pivot].clone();
        for (_, row) in matrix.iter_mut().enumerate().filter(|&(place, _)| place != pivot) {
            let factor = std::mem::take(&mut row[pivot]);
            row.iter_mut().zip(&line).for_each(|(entry, above)| *entry -= factor * above);
        }
    }
    matrix
}

fn form(left: &[f64], matrix: &[Vec<f64>], right: &[f64]) -> f64 {
    left.iter().zip(matrix).map(|(a, row)| a * row.iter().zip(right).map(|(m, b)| m * b).sum::<f64>()).sum()
}

proptest! {
    #![proptest_config(testing::config(100))]

    #[test]
    fn the_solver_matches_dense_linear_algebra(
        branches in vec((0..3u32, prop_oneof![Just(0.0), 0.1..3.0]), 0..24),
        has_lengths: bool,
        variances in vec(prop_oneof![1 => Just(0.0), 5 => 0.01..9.0], 12),
        rows in vec((0..99usize, 0.1..5.0, -3.0..3.0), 1..14),
    ) {
        let parents = (0u32..).zip(&branches).map(|(node, branch)| node.saturating_sub(branch.0));
        let lengths = has_lengths.then(|| [0.0].into_iter().chain(branches.iter().map(|branch| branch.1)).collect());
        let prior = Prior::new(&Tree { parents: [0].into_iter().chain(parents).collect(), lengths });
        let count = prior.branches.len();
        let rows: Vec<(usize, f64, f64)> = rows.into_iter().map(|(node, weight, y)| (node % count, weight, y)).collect();
        let mut nodes = vec![[0.0; 2]; count];
        rows.iter().for_each(|&(node, weight, y)| nodes[node] = [nodes[node][0] + weight, nodes[node][1] + weight * y]);
        let evidence = prior.solve(&variances, &mut nodes);

        let path = |node| std::iter::successors(Some(node), |&at: &usize| (at > 0).then(|| prior.branches[at].parent as usize));
        let is_below = |node, above| path(node).any(|at| at == above);
        let covariance = |a, b| path(a).filter(|&at| is_below(b, at)).map(|at| prior.branches[at].variance(&variances)).sum::<f64>();
        let with_rows = |node| rows.iter().map(|row| covariance(node, row.0)).collect::<Vec<_>>();
        let mut matrix: Vec<_> = rows.iter().map(|row| with_rows(row.0)).collect();
        rows.iter().enumerate().for_each(|(place, row)| matrix[place][place] += row.1.recip());
        let (precision, ys) = (inverse(matrix), rows.iter().map(|row| row.2).collect::<Vec<_>>());
        let is_close = |a: f64, b: f64| (a - b).abs() < 1e-7 * (1.0 + b.abs());

        let mut expected = vec![[0.0; 2]; variances.len()];
        for (node, branch) in prior.branches.iter().enumerate() {
            let shared = with_rows(node);
            prop_assert!(is_close(nodes[node][0], form(&shared, &precision, &ys)));
            prop_assert!(is_close(nodes[node][1], covariance(node, node) - form(&shared, &precision, &shared)));
            let inside: Vec<f64> = rows.iter().map(|row| is_below(row.0, node).into()).collect();
            let group = &mut expected[usize::from(branch.group)];
            group[0] += f64::from(branch.length) * form(&inside, &precision, &ys).powi(2);
            group[1] += f64::from(branch.length) * form(&inside, &precision, &inside);
        }
        for (found, wanted) in evidence.iter().zip(expected) {
            prop_assert!(is_close(found.seen, wanted[0]) && is_close(found.expected, wanted[1]));
        }
        for (place, &(node, weight, y)) in rows.iter().enumerate() {
            let [mean, variance] = leave_out(nodes[node], weight, y);
            let pull: f64 = precision[place].iter().zip(&ys).map(|(entry, y)| entry * y).sum();
            prop_assert!(is_close(y - mean, pull / precision[place][place]));
            prop_assert!(is_close(variance + weight.recip(), precision[place][place].recip()));
        }
    }
}

struct Dice(Random);

impl Dice {
    fn new() -> Self {
        Self(Random::seed_from_u64(1))
    }

    fn normal(&mut self) -> f64 {
        (-2.0 * (1.0 - self.0.random::<f64>()).ln()).sqrt()
            * (std::f64::consts::TAU * self.0.random::<f64>()).cos()
    }

    fn normals(&mut self, count: usize) -> Vec<f64> {
        (0..count).map(|_| self.normal()).collect()
    }

    fn nodes(&mut self, count: usize, range: std::ops::Range<u32>) -> Vec<u32> {
        (0..count).map(|_| self.0.random_range(range.clone())).collect()
    }

    /// Standard normal steps along the branches.
    fn walk(&mut self, tree: &Tree) -> Vec<f64> {
        let mut values = vec![0.0];
        for (node, &parent) in tree.parents.iter().enumerate().skip(1) {
            let length = tree.lengths.as_ref().map_or(1.0, |lengths| lengths[node]);
            values.push(values[parent as usize] + length.sqrt() * self.normal());
        }
        values
    }
}

fn category(count: usize) -> Shape {
    Shape::Tree(Tree { parents: vec![0; count + 1], lengths: None })
}

/// Families 1 to 30, and genera 31 to 330.
fn taxonomy() -> Tree {
    Tree { parents: [0; 31].into_iter().chain((0..300).map(|genus| 1 + genus % 30)).collect(), lengths: None }
}

fn learned(shapes: &[Shape], columns: &[Values], target: Target) -> Sum {
    let sum = fit(shapes.to_vec(), columns, target, 0, &Budget::unlimited());
    sum.validate().unwrap();
    sum
}

fn mean(values: impl Iterator<Item = f64> + Clone) -> f64 {
    moments(values).0
}

fn squared_error(guesses: &[f64], truth: &[f64]) -> f64 {
    mean(guesses.iter().zip(truth).map(|(guess, truth)| (guess - truth).powi(2)))
}

fn coverage(intervals: &[[f64; 2]], truth: &[f64]) -> f64 {
    mean(intervals.iter().zip(truth).map(|([low, high], y)| f64::from(low <= y && y <= high)))
}

#[test]
fn intervals_cover_seen_and_unseen_genera() {
    let (mut dice, tree) = (Dice::new(), taxonomy());
    let (values, shapes) = (dice.walk(&tree), [Shape::Tree(tree), Shape::Real]);
    let mut draw = |nodes, unknown: f64| {
        let (nodes, xs) = (dice.nodes(2000, nodes), dice.normals(2000));
        let y =
            |(&node, x): (&u32, &f64)| values[node as usize] + 3.0 * x + unknown.hypot(0.5) * dice.normal();
        let ys: Vec<f64> = nodes.iter().zip(&xs).map(y).collect();
        ([Values::Nodes(nodes), Values::Reals(xs)], ys)
    };
    let (train, seen, unseen) = (draw(31..331, 0.0), draw(31..331, 0.0), draw(1..31, 1.0));
    let sum = learned(&shapes, &train.0, Target::Real(&train.1));
    assert!((sum.slope(1, 0) - 3.0).abs() < 0.05);
    for level in [0.5, 0.9, 0.99] {
        for (columns, ys) in [&seen, &unseen] {
            let found = coverage(&sum.intervals(columns, level), ys);
            assert!((found - level).abs() < 0.02 + 0.1 * (1.0 - level), "{found} for {level}");
        }
    }
    let width = |columns| mean(sum.intervals(columns, 0.9).iter().map(|[low, high]| high - low));
    assert!(width(&unseen.0) > 1.7 * width(&seen.0));
}

#[test]
fn intervals_follow_skewed_and_heavy_tails() {
    let mut dice = Dice::new();
    let mut draw = || {
        let nodes = dice.nodes(3000, 1..21);
        let ys: Vec<f64> = nodes.iter().map(|&node| f64::from(node) + (1.5 * dice.normal()).exp()).collect();
        ([Values::Nodes(nodes)], ys)
    };
    let (train, test) = (draw(), draw());
    let sum = learned(&[category(20)], &train.0, Target::Real(&train.1));
    for level in [0.5, 0.9, 0.99] {
        assert!((coverage(&sum.intervals(&test.0, level), &test.1) - level).abs() < 0.03);
    }
}

#[test]
fn probabilities_are_calibrated_even_beside_rare_and_absent_classes() {
    let (mut dice, tree) = (Dice::new(), taxonomy());
    let odds = [(); 3].map(|()| dice.walk(&tree));
    let mut draw = || {
        let nodes = dice.nodes(2000, 31..331);
        let mut label = |&node: &u32| {
            let scores = odds.each_ref().map(|odds| odds[node as usize] + dice.normal());
            (0..3).max_by(|&a, &b| scores[a].total_cmp(&scores[b])).unwrap() as u32
        };
        let labels: Vec<u32> = nodes.iter().map(&mut label).collect();
        ([Values::Nodes(nodes)], labels)
    };
    let (mut train, test) = (draw(), draw());
    train.1[0] = 3;
    let chances = learned(&[Shape::Tree(tree)], &train.0, Target::Class { labels: &train.1, count: 5 })
        .predict(&test.0);
    assert!(
        chances.chunks(5).all(|row| (row.iter().sum::<f64>() - 1.0).abs() < 1e-9 && row[3] + row[4] < 0.1)
    );
    for band in [0.0..0.1, 0.1..0.4, 0.4..0.8, 0.8..1.0] {
        let cells = chances.iter().enumerate().filter(|(_, chance)| band.contains(*chance));
        let gap =
            mean(cells.map(|(place, chance)| chance - f64::from(test.1[place / 5] as usize == place % 5)));
        assert!(gap.abs() < 0.05, "{gap} in {band:?}");
    }
}

#[test]
fn effects_on_a_class_are_the_size_of_its_predicted_log_odds() {
    let nodes = Dice::new().nodes(900, 31..331);
    let labels: Vec<u32> = nodes.iter().map(|node| u32::from(node % 7 < 3)).collect();
    let sum = learned(
        &[Shape::Tree(taxonomy())],
        &[Values::Nodes(nodes.clone())],
        Target::Class { labels: &labels, count: 2 },
    );
    let (base, effects, parents) = (sum.base(1), sum.effects(0, 1), taxonomy().parents);
    let told = nodes
        .iter()
        .map(|&node| base + effects[node as usize].weight + effects[parents[node as usize] as usize].weight);
    let chances = sum.predict(&[Values::Nodes(nodes.clone())]);
    let sum::Link::Classes { power, .. } = sum.link else { panic!("the target is a class") };
    let ratio = mean(told.map(f64::abs))
        / mean(chances.chunks(2).map(|row| (row[1] / row[0]).ln().abs() / f64::from(power)));
    assert!((ratio - 1.0).abs() < 0.1, "{ratio}");
}

#[test]
fn a_product_of_discs_is_found_and_named() {
    let mut dice = Dice::new();
    let (nodes, xs) = (dice.nodes(1500, 1..5), dice.normals(1500));
    let zs: Vec<f64> = dice.normals(1500).into_iter().map(|z| if z > 0.5 { f64::NAN } else { z }).collect();
    let truth: Vec<f64> =
        nodes.iter().zip(&zs).map(|(&node, z)| 4.0 * f64::from(node == 2 && z.is_nan())).collect();
    let ys: Vec<f64> = truth.iter().map(|y| y + 0.3 * dice.normal()).collect();
    let columns = [Values::Nodes(nodes), Values::Reals(xs), Values::Reals(zs)];
    let sum = learned(&[category(4), Shape::Real, Shape::Real], &columns, Target::Real(&ys));
    assert!(squared_error(&sum.predict(&columns), &truth) < 0.03);
    let Product { discs, weight, rows, .. } = &sum.products(1)[0];
    assert!(discs.contains(&(0, Disc::Node(2))) && discs.contains(&(2, Disc::Missing)), "{discs:?}");
    assert!(*weight > 1.0 && *rows == truth.iter().filter(|&&y| y > 0.0).count());
    assert!(sum.importance(1) < 0.05, "{:?}", sum.importances);
}

#[test]
fn an_interaction_needs_no_main_effect() {
    let mut dice = Dice::new();
    let (a, b) = (dice.nodes(600, 1..3), dice.nodes(600, 1..3));
    let labels: Vec<u32> = a.iter().zip(&b).map(|(a, b)| (a + b) % 2).collect();
    let columns = [Values::Nodes(a), Values::Nodes(b)];
    let sum = learned(&[category(2), category(2)], &columns, Target::Class { labels: &labels, count: 2 });
    assert!(sum.predict(&columns).chunks(2).zip(&labels).all(|(row, &label)| row[label as usize] > 0.9));
}

#[test]
fn slopes_vary_by_disc() {
    let mut dice = Dice::new();
    let (slopes, nodes, xs) = (dice.normals(31), dice.nodes(1200, 1..31), dice.normals(1200));
    let truth: Vec<f64> = nodes.iter().zip(&xs).map(|(&node, x)| slopes[node as usize] * x).collect();
    let ys: Vec<f64> = truth.iter().map(|y| y + 0.3 * dice.normal()).collect();
    let columns = [Values::Nodes(nodes), Values::Reals(xs)];
    let sum = learned(&[category(30), Shape::Real], &columns, Target::Real(&ys));
    assert!(squared_error(&sum.predict(&columns), &truth) < 0.012);
}

#[test]
fn deep_trees_predict_unseen_leaves_and_gain_from_lengths() {
    let mut dice = Dice::new();
    let (mut parents, mut leaves) = (vec![0], vec![0]);
    while leaves.len() < 1500 {
        let parent = leaves.swap_remove(dice.0.random_range(0..leaves.len()));
        leaves.extend([parents.len() as u32, parents.len() as u32 + 1]);
        parents.extend([parent; 2]);
    }
    let lengths = Some(parents.iter().map(|_| (1.5 * dice.normal()).exp()).collect());
    let tree = Tree { parents, lengths };
    let values = dice.walk(&tree);
    let (seen, unseen): (Vec<u32>, Vec<u32>) = leaves.iter().partition(|&&leaf| leaf % 5 != 0);
    let at = |nodes: &[u32]| nodes.iter().map(|&node| values[node as usize]).collect::<Vec<_>>();
    let [measured, bare] = [tree.clone(), Tree { lengths: None, ..tree }].map(|tree| {
        let sum = learned(&[Shape::Tree(tree)], &[Values::Nodes(seen.clone())], Target::Real(&at(&seen)));
        squared_error(&sum.predict(&[Values::Nodes(unseen.clone())]), &at(&unseen))
    });
    assert!(measured < bare && bare < 0.4 * moments(at(&unseen).into_iter()).1.powi(2), "{measured} {bare}");
}

#[test]
fn noise_and_identifiers_teach_nothing() {
    let mut dice = Dice::new();
    let shapes = [Shape::Tree(taxonomy()), category(1000), category(3), Shape::Real, Shape::Real];
    let columns = [
        Values::Nodes(dice.nodes(1000, 31..331)),
        Values::Nodes((1..=1000).collect()),
        Values::Nodes(dice.nodes(1000, 0..4)),
        Values::Reals(dice.normals(1000)),
        Values::Reals(vec![7.0; 1000]),
    ];
    let sum = learned(&shapes, &columns, Target::Real(&dice.normals(1000)));
    assert!(squared_error(&sum.predict(&columns), &[0.0; 1000]) < 0.02);
    assert!(sum.held_out().abs() < 0.02 && sum.products(9).is_empty());
    assert!(sum.effects(1, 0).iter().all(|effect| effect.weight == 0.0));
}

#[test]
fn awkward_tables_give_finite_answers() {
    let cells = [0.0, 1.0, f64::NAN, -1e300, 1e-300, f64::INFINITY, f64::MAX, 1.0];
    for (rows, kinds, scale) in
        [(1, 1, 1.0), (2, 2, 1e200), (3, 3, 1e-200), (9, 8, 1.0), (80, 8, 0.0), (80, 3, 1.0)]
    {
        let shapes = [category(2), category(0), Shape::Real, Shape::Real];
        let table = |kinds: usize| {
            [
                Values::Nodes((0..rows).map(|row| row % 3).collect()),
                Values::Nodes(vec![0; rows as usize]),
                Values::Reals(cells[..kinds].iter().copied().cycle().take(rows as usize).collect()),
                Values::Reals(vec![f64::NAN; rows as usize]),
            ]
        };
        let labels: Vec<u32> = (0..rows).map(|row| row % 3).collect();
        let ys: Vec<f64> = labels.iter().map(|&label| scale * f64::from(label + 5)).collect();
        let sum = learned(&shapes, &table(kinds), Target::Real(&ys));
        assert!(
            sum.intervals(&table(8), 0.95).iter().all(|[low, high]| low <= high && (high - low).is_finite())
        );
        assert!(
            sum.predict(&table(kinds)).iter().all(|y| (4.9 * scale..=7.1 * scale).contains(y)),
            "{rows} rows"
        );
        let classes =
            learned(&shapes, &table(kinds), Target::Class { labels: &labels, count: rows.min(3) as usize });
        assert!(classes.predict(&table(8)).iter().all(|chance| (0.0..=1.0).contains(chance)));
        #[cfg(feature = "serde")]
        for sum in [sum, classes] {
            serde_json::from_str::<Sum>(&serde_json::to_string(&sum).unwrap()).unwrap().validate().unwrap();
        }
    }
}

fn saddle() -> ([Values; 2], Vec<f64>) {
    let mut dice = Dice::new();
    let (xs, zs) = (dice.normals(300), dice.normals(300));
    let ys = xs.iter().zip(&zs).map(|(x, z)| x + x * z + dice.normal()).collect();
    ([Values::Reals(xs), Values::Reals(zs)], ys)
}

#[test]
fn threads_change_nothing() {
    let (columns, ys) = saddle();
    let [one, three] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| learned(&[Shape::Real, Shape::Real], &columns, Target::Real(&ys)))
    });
    assert!(one == three && !one.outputs[0].partitions.is_empty());
}

#[test]
fn a_fit_without_time_still_predicts() {
    let (columns, ys) = saddle();
    let budget = Limits { time: Some(std::time::Duration::ZERO), ..Limits::default() }.start();
    let sum = fit(vec![Shape::Real; 2], &columns, Target::Real(&ys), 0, &budget);
    assert!(sum.outputs[0].partitions.is_empty() && sum.held_out() > 0.1);
}

#[test]
fn classes_that_there_is_no_time_for_keep_their_shares_of_the_rows() {
    let budget = Limits { time: Some(std::time::Duration::ZERO), ..Limits::default() }.start();
    for (rows, swept) in [(400, 4), (280_000, 1)] {
        let labels: Vec<u32> = (0..rows).map(|row| (row % 5).min(3)).collect();
        let columns = [Values::Nodes(labels.iter().map(|label| label + 1).collect())];
        let sum = fit(vec![category(4)], &columns, Target::Class { labels: &labels, count: 4 }, 0, &budget);
        sum.validate().unwrap();
        let is_late = |&class: &usize| sum.effects(0, class).iter().all(|effect| effect.weight == 0.0);
        assert_eq!([(0..4).filter(is_late).count(), sum.constant_outputs()], [4 - swept; 2]);
        for class in (0..4).filter(is_late) {
            assert!((logistic(sum.base(class) as f32) - [0.2, 0.2, 0.2, 0.4][class]).abs() < 1e-4);
        }
    }
}

#[test]
fn intervals_beyond_the_values_seen_hold_each_discs_trend() {
    let mut dice = Dice::new();
    let (nodes, xs) =
        (dice.nodes(300, 1..3), Vec::from_iter((0..300).map(|row| 1.0 + f64::from(row % 41) / 10.0)));
    for slopes in [[2.0, 2.0], [2.0, -2.0], [0.02, 0.02]] {
        let law = |node: u32, x: f64| slopes[node as usize - 1] * (x - 3.0);
        let ys = Vec::from_iter(nodes.iter().zip(&xs).map(|(&node, &x)| law(node, x) + 0.3 * dice.normal()));
        let columns = [Values::Nodes(nodes.clone()), Values::Reals(xs.clone())];
        let sum = learned(&[category(2), Shape::Real], &columns, Target::Real(&ys));
        let at = |node, x| sum.intervals(&[Values::Nodes(vec![node]), Values::Reals(vec![x])], 0.9)[0];
        for node in [1, 2] {
            for x in [-1e6, -100.0, -5.0, 6.0, 12.0, 20.0, 100.0] {
                let [low, high] = at(node, x);
                assert!((low..high).contains(&law(node, x)), "{slopes:?} at {x}: {low} to {high}");
            }
            let width = |x| at(node, x)[1] - at(node, x)[0];
            assert!([1.0, 5.0, f64::NAN].iter().all(|&x| (width(x) - width(3.0)).abs() < 1e-9));
            assert!(width(6.0) < 2.0 * width(3.0), "{slopes:?}: {}", width(6.0));
        }
    }
}

#[test]
fn damaged_models_are_refused() {
    let (columns, ys) = saddle();
    let sum = learned(&[Shape::Real, Shape::Real], &columns, Target::Real(&ys));
    let damages: [fn(&mut Sum); 6] = [
        |sum| sum.shapes[0] = category(3),
        |sum| sum.outputs.clear(),
        |sum| sum.quantiles[0].range.reverse(),
        |sum| sum.outputs[0].features.clear(),
        |sum| sum.outputs[0].partitions[0].weights.truncate(3),
        |sum| sum.outputs[0].additive.columns.truncate(1),
    ];
    for damage in damages {
        let mut damaged = sum.clone();
        damage(&mut damaged);
        assert!(damaged.validate().is_err());
    }
}

#[test]
fn classes_that_separate_perfectly_are_all_predicted() {
    for (groups, classes, size) in
        [(2, 2, 20), (2, 2, 4), (2, 2, 900), (3, 3, 7), (6, 2, 30), (12, 4, 10), (40, 2, 6)]
    {
        for skew in [0, 2, 9] {
            let rows = (0..groups).flat_map(|group| vec![group; size * (1 + skew * (group as usize % 2))]);
            let labels = Vec::from_iter(rows.clone().map(|group| group % classes));
            let reals =
                Vec::from_iter(labels.iter().zip(0..).map(|(&label, i)| f64::from(10 * label + i % 7)));
            let columns = [Values::Nodes(rows.map(|group| group + 1).collect()), Values::Reals(reals)];
            let shapes = [category(groups as usize), Shape::Real];
            for used in [0..1, 1..2, 0..2] {
                let (count, columns) = (classes as usize, &columns[used.clone()]);
                let sum = learned(&shapes[used.clone()], columns, Target::Class { labels: &labels, count });
                let chances = sum.predict(columns);
                let least = chances
                    .chunks(count)
                    .zip(&labels)
                    .map(|(row, &label)| row[label as usize])
                    .fold(1.0, f64::min);
                assert!(least > 0.5, "{least} for {groups} groups of {size}, skew {skew}, columns {used:?}");
            }
        }
    }
}
