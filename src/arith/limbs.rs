//! Sums of products of short natural numbers in plain words, which spares an allocation for each product.

/// Adds `a·b` to `sum`, which is as long as both together and has room for the result.
#[inline]
pub fn add_product(sum: &mut [u64], a: &[u64], b: &[u64]) {
    // A known length unrolls the rows.
    match b.len() {
        1 => add_rows(sum, a, &b[..1]),
        2 => add_rows(sum, a, &b[..2]),
        3 => add_rows(sum, a, &b[..3]),
        4 => add_rows(sum, a, &b[..4]),
        5 => add_rows(sum, a, &b[..5]),
        _ => add_rows(sum, a, b),
    }
}

#[inline(always)]
fn add_rows(sum: &mut [u64], a: &[u64], b: &[u64]) {
    let mut overflow = 0;
    for (i, &factor) in a.iter().enumerate() {
        let (row, mut carry) = (&mut sum[i..=i + b.len()], 0);
        for (word, &other) in row.iter_mut().zip(b) {
            let total = u128::from(factor) * u128::from(other) + u128::from(*word) + u128::from(carry);
            (*word, carry) = (total as u64, (total >> 64) as u64);
        }
        let total = u128::from(row[b.len()]) + u128::from(carry) + overflow;
        (row[b.len()], overflow) = (total as u64, total >> 64);
    }
    for word in &mut sum[a.len() + b.len()..] {
        let total = u128::from(*word) + overflow;
        (*word, overflow) = (total as u64, total >> 64);
    }
}
