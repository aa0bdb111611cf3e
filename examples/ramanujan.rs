//! Rediscovers Ramanujan's congruence τ(q) ≡ q^11 + 1 (mod 691) from values of τ at primes q.

use polydisc::{Inputs, LawSearch, Notation, Qp, Table};

/// τ(1), …, τ(count): the coefficients of x·Π(1 − x^n)^24.
fn tau(count: usize) -> Vec<i128> {
    let mut series = vec![0; count];
    series[0] = 1;
    // Jacobi's series Σ (−1)^k (2k + 1) x^(k(k+1)/2) is the cube of the product.
    for _ in 0..8 {
        for n in (1..count).rev() {
            let terms = (1..).map(|k| (k, k * (k + 1) / 2)).take_while(|term| term.1 <= n);
            let term =
                |(k, power): (usize, usize)| (-1i128).pow(k as u32) * (2 * k as i128 + 1) * series[n - power];
            series[n] += terms.map(term).sum::<i128>();
        }
    }
    series
}

fn main() -> Result<(), polydisc::Error> {
    let values = tau(1500);
    let primes = (11..=values.len()).filter(|q| (2..*q).all(|d| q % d != 0));
    let rows: String = primes.map(|q| format!("{q},{}\n", values[q - 1])).collect();
    let (table, inputs): (Table, _) = (format!("q,tau\n{rows}").parse()?, Inputs::new(["q"]));

    let show = |title: &str, search: LawSearch| {
        println!("{title}");
        let laws = search.find(&table, &inputs, "tau")?;
        for law in laws.iter().take(3) {
            println!("  {} on {} primes", law.model.formulas(Notation::Plain)[0], law.support);
        }
        Ok::<_, polydisc::Error>(laws)
    };
    let laws = show("Told no modulus:", LawSearch::new())?;
    assert_eq!(&laws[0].modulus % 691u32, 0u32.into());
    show("At the prime 691 alone:", LawSearch::new().field(&Qp::new(691)?))?;
    Ok(())
}
