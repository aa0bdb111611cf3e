//! The residue field of an extension of Q_p, and the map to it.

use rand::SeedableRng;

use super::basis::Basis;
use super::number_field::NumberField;
use crate::algebra::matrix::{Echelon, add_multiple};
use crate::algebra::{Algebra, Dense, Galois};
use crate::arith::{BigModulus, FiniteField, Natural, Random, Ring};
use crate::field::LocalField;

#[derive(Debug)]
pub struct Residues {
    pub field: Galois,
    /// `None` if the first coordinates are the coefficients of the residue.
    powers: Option<Powers>,
}

/// The powers of an integer whose residue generates the field.
#[derive(Debug)]
struct Powers {
    /// The coordinates that count units. No others matter.
    places: Vec<usize>,
    rows: Vec<Vec<Natural>>,
    /// Each row carries its coefficients in the powers.
    echelon: Echelon<BigModulus>,
}

impl Residues {
    /// For a basis that starts with the powers of a generator of `field`.
    pub fn of_powers(field: Galois) -> Self {
        Self { field, powers: None }
    }

    pub fn new(exact: &NumberField, basis: &Basis) -> Self {
        let p = BigModulus::new(basis.base.prime().get().clone());
        let places = Vec::from_iter((0..basis.degree()).filter(|&i| basis.level(i) == 0));
        let f = places.len();
        if f == 1 {
            return Self::of_powers(Galois::of_degree(p.get(), 1));
        }
        let (working, rng) = (exact.modulo(basis.working_modulus(&p)), &mut Random::seed_from_u64(0));
        let generated_by = |generator: Vec<Natural>| {
            let mut powers =
                Powers { places: places.clone(), rows: Vec::new(), echelon: Echelon::new(&p, f) };
            let (generator, mut row) = (powers.spread(&p, generator), unit_vector(f, 0));
            for k in 0..f {
                powers.echelon.insert([row.clone(), unit_vector(f + 1, k)].concat()).then_some(())?;
                powers.rows.push(row.clone());
                row = powers.gather(&p, &basis.product(&working, &powers.spread(&p, row), &generator));
            }
            row.extend(unit_vector(f + 1, f));
            powers.echelon.reduce(&mut row);
            let field = Galois::new(Algebra { modulus: Dense::new(&p, row.split_off(f)), base: p.clone() })?;
            Some(Self { field, powers: Some(powers) })
        };
        let random = std::iter::repeat_with(|| (0..f).map(|_| p.random(rng)).collect());
        let mut candidates = [unit_vector(f, 1)].into_iter().chain(random);
        candidates.find_map(generated_by).expect("half of the elements of a finite field generate it")
    }

    /// Whether the coefficients of a residue are the coordinates of its digit.
    pub fn is_of_powers(&self) -> bool {
        self.powers.is_none()
    }

    /// The residue of the integer with these coordinates.
    pub fn of(&self, a: &Dense<Natural>) -> Natural {
        let (p, f) = (self.field.prime_field(), self.field.degree());
        let coefficients = match &self.powers {
            None => a.coefficients().iter().take(f).map(|c| c % p.get()).collect(),
            Some(powers) => {
                let mut row = [powers.gather(p, a), vec![Natural::ZERO; f]].concat();
                powers.echelon.reduce(&mut row);
                row[f..].iter().map(|c| p.neg(c)).collect()
            }
        };
        self.field.element(&Dense::new(p, coefficients))
    }

    /// The coordinates of an integer with this residue.
    pub fn coordinates(&self, residue: &Natural) -> Dense<Natural> {
        let (p, polynomial) = (self.field.prime_field(), self.field.polynomial(residue));
        let Some(powers) = &self.powers else { return polynomial };
        let mut sum = vec![Natural::ZERO; powers.places.len()];
        polynomial
            .coefficients()
            .iter()
            .zip(&powers.rows)
            .for_each(|(c, row)| add_multiple(p, &mut sum, c, row));
        powers.spread(p, sum)
    }
}

impl Powers {
    fn gather(&self, p: &BigModulus, a: &Dense<Natural>) -> Vec<Natural> {
        self.places.iter().map(|&i| a.coefficients().get(i).map_or(Natural::ZERO, |c| c % p.get())).collect()
    }

    fn spread(&self, p: &BigModulus, row: Vec<Natural>) -> Dense<Natural> {
        let mut coordinates = Vec::new();
        for (&place, c) in self.places.iter().zip(row) {
            coordinates.resize(place, Natural::ZERO);
            coordinates.push(c);
        }
        Dense::new(p, coordinates)
    }
}

fn unit_vector(length: usize, place: usize) -> Vec<Natural> {
    (0..length).map(|i| (i == place).into()).collect()
}
