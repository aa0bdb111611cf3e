//! Writing an expression as a sum of parts that share no variable.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::outer::{distribute, weighted};
use crate::arith::Rational;
use crate::field::LocalField;
use crate::objective::Expression;

impl Expression {
    /// Two or more parts that add up to this and share no coordinate, each with its own coordinates in order.
    pub(crate) fn separate(&self, field: &impl LocalField) -> Option<Vec<(Self, Vec<usize>)>> {
        let names = self.names().coordinates(field);
        let places: FxHashMap<_, _> = names.iter().zip(0usize..).collect();
        let mut summands = Vec::new();
        distribute(&self.formula, Rational::ONE, &mut summands);

        // Each coordinate is labelled by one of those that the summands tie it to.
        let (mut labels, mut firsts) = (Vec::from_iter(0..names.len()), Vec::new());
        for (_, summand) in &summands {
            let mut tied = Vec::<usize>::new();
            summand.for_each_norm(&mut |f| {
                tied.extend(f.occurring().into_iter().filter_map(|i| places.get(&f.names[i])));
            });
            for pair in tied.windows(2) {
                let (kept, merged) = (labels[pair[0]], labels[pair[1]]);
                if kept != merged {
                    labels.iter_mut().filter(|label| **label == merged).for_each(|label| *label = kept);
                }
            }
            firsts.push(tied.first().copied());
        }
        let any = *firsts.iter().flatten().next()?;
        if firsts.iter().flatten().all(|&first| labels[first] == labels[any]) {
            return None;
        }

        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for ((weight, summand), first) in summands.into_iter().zip(firsts) {
            let summand = Self::of(weighted(weight, summand.clone()));
            groups.entry(labels[first.unwrap_or(any)]).or_default().push(summand);
        }
        let part = |(label, summands): (usize, Vec<Self>)| {
            let coordinates: Vec<_> = (0..names.len()).filter(|&i| labels[i] == label).collect();
            let symbols = field.symbols().iter().map(|symbol| &symbol.0);
            let own = coordinates.iter().map(|&i| &names[i]).chain(symbols);
            Some((summands.into_iter().sum::<Self>().with_variables(own).ok()?, coordinates))
        };
        groups.into_iter().map(part).collect()
    }
}
