use super::*;

#[test]
fn options_without_prior_weight_are_never_taken() {
    let mut guide = Guide::new();
    for _ in 0..200 {
        assert_eq!(guide.sample(|chooser| chooser.choose((), &[0.0, 1.0, 0.0, 2.0, 0.0])).unwrap().0 % 2, 1);
    }
}

#[test]
fn bad_weights_and_likelihoods_are_refused() {
    let mut guide = Guide::new();
    for prior in [&[][..], &[0.0], &[-1.0, 2.0], &[f64::NAN], &[f64::INFINITY]] {
        assert!(guide.sample(|chooser| chooser.choose((), prior)).is_err());
    }
    assert!(guide.train(&[]).is_err());
    assert!(guide.train(&[(Trace::new(), 0.0), (Trace::new(), f64::NEG_INFINITY)]).is_err());
}
