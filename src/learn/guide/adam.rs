//! Logits that climb a gradient by Adam (Kingma and Ba, 2015).

const MOMENTUM: f64 = 0.9;
const SQUARE_MOMENTUM: f64 = 0.99;

/// One option's learned logit, with the running moments of its gradient.
#[derive(Clone, Debug, Default)]
pub(super) struct Logit {
    pub value: f64,
    mean: f64,
    square: f64,
    steps: i32,
}

impl Logit {
    pub fn climb(&mut self, gradient: f64, rate: f64) {
        self.steps = self.steps.saturating_add(1);
        self.mean += (1.0 - MOMENTUM) * (gradient - self.mean);
        self.square += (1.0 - SQUARE_MOMENTUM) * (gradient * gradient - self.square);
        let mean = self.mean / (1.0 - MOMENTUM.powi(self.steps));
        let square = self.square / (1.0 - SQUARE_MOMENTUM.powi(self.steps));
        // The clamp keeps every exponential finite and positive.
        self.value = (self.value + rate * mean / (square.sqrt() + 1e-8)).clamp(-50.0, 50.0);
    }
}
