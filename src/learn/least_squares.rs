//! Small dense least squares, on columns of floats.

/// The share by which the diagonal is raised for a covariance, which keeps that of dependent unknowns finite.
const COVARIANCE_DAMPING: f64 = 1e-11;

#[inline(always)]
pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    // Separate sums let the compiler use vector instructions.
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<4>(), b.as_chunks::<4>());
    let sums = a.iter().zip(b).fold([0.0; 4], |s, (a, b)| std::array::from_fn(|i| s[i] + a[i] * b[i]));
    sums.into_iter().chain(a_rest.iter().zip(b_rest).map(|(a, b)| a * b)).sum()
}

/// The mean, and the differences from it.
pub fn centred(column: &[f64]) -> (f64, Vec<f64>) {
    let mean = column.iter().sum::<f64>() / column.len().max(1) as f64;
    (mean, column.iter().map(|x| x - mean).collect())
}

/// The root of the mean square, which for a centred column is its standard deviation.
pub fn root_mean_square(column: &[f64]) -> f64 {
    (dot(column, column) / column.len() as f64).sqrt()
}

/// A constant and then a weight for each feature. A feature that depends on earlier ones gets no weight.
pub fn least_squares(features: &[&[f64]], y: &[f64]) -> Vec<f64> {
    let (means, columns): (Vec<_>, Vec<_>) = features.iter().map(|column| centred(column)).unzip();
    let (mean, y) = centred(y);
    let mut weights = NormalEquations::new(&columns, &y).solve();
    for ((weight, column), mean) in weights.iter_mut().zip(&columns).zip(&means) {
        // What centring leaves of a constant column is rounding.
        if column.iter().all(|x| x.abs() <= 1e-10 * mean.abs()) {
            *weight = 0.0;
        }
    }
    weights.insert(0, mean - dot(&weights, &means));
    weights
}

/// `JᵀJ·x = Jᵀr`, or any other positive semidefinite system.
pub struct NormalEquations {
    /// The lower triangle of the matrix.
    pub lower: Vec<Vec<f64>>,
    pub right: Vec<f64>,
}

impl NormalEquations {
    /// For the combination of `columns` that is nearest to `target`.
    pub fn new(columns: &[Vec<f64>], target: &[f64]) -> Self {
        let line = |i: usize| columns[..=i].iter().map(|other| dot(&columns[i], other)).collect();
        let right = columns.iter().map(|column| dot(column, target)).collect();
        Self { lower: (0..columns.len()).map(line).collect(), right }
    }

    /// Dependent unknowns are 0.
    pub fn solve(self) -> Vec<f64> {
        cholesky(self.lower, self.right)
    }

    /// The Levenberg-Marquardt step: the solution with the diagonal raised by a share.
    pub fn step(&self, damping: f64) -> Vec<f64> {
        cholesky(self.damped(damping), self.right.clone())
    }

    /// A column of the inverse matrix: how each unknown varies with the `j`th.
    pub fn covariance(&self, j: usize) -> Vec<f64> {
        let unit = (0..self.right.len()).map(|i| f64::from(i == j)).collect();
        cholesky(self.damped(COVARIANCE_DAMPING), unit)
    }

    fn damped(&self, damping: f64) -> Vec<Vec<f64>> {
        let mut lower = self.lower.clone();
        lower.iter_mut().enumerate().for_each(|(i, line)| line[i] *= 1.0 + damping);
        lower
    }
}

/// Solves a positive semidefinite system, given by its lower triangle, by Cholesky's method. Dependent unknowns are 0.
///
/// Features are often dependent up to rounding, and a library's Cholesky either refuses those or gives them huge
/// weights.
fn cholesky(mut lower: Vec<Vec<f64>>, mut x: Vec<f64>) -> Vec<f64> {
    for i in 0..x.len() {
        for j in 0..i {
            lower[i][j] = (lower[i][j] - dot(&lower[i][..j], &lower[j][..j])) / lower[j][j];
        }
        let pivot = lower[i][i] - dot(&lower[i][..i], &lower[i][..i]);
        lower[i][i] = if pivot > 1e-12 * lower[i][i] { pivot.sqrt() } else { f64::INFINITY };
        x[i] = (x[i] - dot(&lower[i][..i], &x[..i])) / lower[i][i];
    }
    for i in (0..x.len()).rev() {
        x[i] = (x[i] - (i + 1..x.len()).map(|j| lower[j][i] * x[j]).sum::<f64>()) / lower[i][i];
    }
    x
}
