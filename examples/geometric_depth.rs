//! A program flips a coin until it shows tails, and we see its depth through noise. What was the depth?
//!
//! A guide learns the posterior, which is then held against the exact one.

use polydisc::{Chooser, Guide, Result};

const DEEPEST: usize = 10;
/// The probabilities of stopping and of going deeper.
const COIN: [f64; 2] = [0.5, 0.5];
const OBSERVED: f64 = 4.3;

/// The program. The flip at each depth is a choice point of its own.
fn depth(chooser: &mut Chooser<'_, usize>) -> Result<usize> {
    let mut depth = 0;
    while depth < DEEPEST && chooser.choose(depth, &COIN)? == 1 {
        depth += 1;
    }
    Ok(depth)
}

/// The observation is the depth plus standard normal noise.
fn log_likelihood(depth: usize) -> f64 {
    -((OBSERVED - depth as f64).powi(2) + std::f64::consts::TAU.ln()) / 2.0
}

/// The probability of each depth, if the flip at depth `d` stops with probability `stop(d)`.
fn depths(stop: impl Fn(usize) -> f64) -> Vec<f64> {
    let reach = |depth| (0..depth).map(|above| 1.0 - stop(above)).product::<f64>();
    (0..=DEEPEST).map(|depth| reach(depth) * if depth < DEEPEST { stop(depth) } else { 1.0 }).collect()
}

/// The exact posterior, and the logarithm of the evidence.
fn exact() -> (Vec<f64>, f64) {
    let prior = depths(|_| COIN[0]);
    let joint: Vec<f64> =
        prior.iter().enumerate().map(|(depth, p)| p * log_likelihood(depth).exp()).collect();
    let evidence: f64 = joint.iter().sum();
    (joint.iter().map(|p| p / evidence).collect(), evidence.ln())
}

/// The learned posterior, and the last estimate of the evidence bound.
fn learned(seed: u64) -> Result<(Vec<f64>, f64)> {
    let (mut guide, mut bound) = (Guide::new().seed(seed), f64::NEG_INFINITY);
    for _ in 0..1500 {
        let run = |_| guide.sample(depth).map(|(depth, trace)| (trace, log_likelihood(depth)));
        let runs = (0..64).map(run).collect::<Result<Vec<_>>>()?;
        bound = guide.train(&runs)?;
    }
    Ok((depths(|depth| guide.probabilities(&depth, &COIN)[0]), bound))
}

fn main() -> Result<()> {
    let ((exact, evidence), (learned, bound)) = (exact(), learned(0)?);
    println!("depth   exact  learned");
    for (depth, (exact, learned)) in exact.iter().zip(learned).enumerate() {
        println!("{depth:5}  {exact:.4}   {learned:.4}");
    }
    println!("log evidence {evidence:.4}, estimated bound {bound:.4}");
    Ok(())
}

#[test]
fn the_guide_recovers_the_exact_posterior() {
    let (exact, evidence) = exact();
    for seed in 0..3 {
        let (learned, bound) = learned(seed).unwrap();
        let distance = exact.iter().zip(learned).map(|(p, q)| (p - q).abs()).sum::<f64>() / 2.0;
        assert!(distance < 0.02, "total variation {distance}");
        assert!((bound - evidence).abs() < 0.05, "{bound} against {evidence}");
    }
}
