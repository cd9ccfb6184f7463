//! Exact linear relations among columns of integers, found modulo a prime.

use dashu_base::RemEuclid;
use dashu_int::IBig;

const PRIME: u64 = 2_147_483_647;
/// Coefficients are fractions with parts up to this.
const SMALL: i64 = 30_000;

pub(super) fn residue(int: &IBig) -> u64 {
    int.rem_euclid(IBig::from(PRIME)).try_into().unwrap_or(0)
}

pub(super) fn product(a: &[u64], b: &[u64]) -> Vec<u64> {
    a.iter().zip(b).map(|(a, b)| a * b % PRIME).collect()
}

/// The remainders and multipliers of Euclid's algorithm on the prime and `value`, up to the first small remainder.
fn euclid(value: u64, small: i64) -> (i64, i64) {
    let (mut last, mut now) = ((PRIME as i64, 0), (value as i64, 1));
    while now.0 > small {
        let quotient = last.0 / now.0;
        (last, now) = (now, (last.0 - quotient * now.0, last.1 - quotient * now.1));
    }
    now
}

fn subtract(target: &mut [u64], factor: u64, other: &[u64]) {
    target.iter_mut().zip(other).for_each(|(own, other)| *own = (*own + (PRIME - factor) * other) % PRIME);
}

#[derive(Default)]
pub(super) struct Basis {
    /// Each has a 1 at its pivot row, and says which combination of the columns it is.
    reduced: Vec<(usize, Vec<u64>, Vec<u64>)>,
    columns: usize,
}

pub(super) enum Fit {
    Independent,
    /// The whole multiples of the columns so far that add up to zero, where they are small.
    Dependent(Option<Vec<i64>>),
}

impl Basis {
    pub fn rank(&self) -> usize {
        self.reduced.len()
    }

    pub fn add(&mut self, mut column: Vec<u64>) -> Fit {
        self.columns += 1;
        let mut combination = vec![0; self.columns];
        combination[self.columns - 1] = 1;
        for (pivot, other, its) in &self.reduced {
            let factor = column[*pivot];
            if factor != 0 {
                subtract(&mut column, factor, other);
                subtract(&mut combination, factor, its);
            }
        }
        let Some(pivot) = column.iter().position(|value| *value != 0) else {
            return Fit::Dependent(whole(&combination));
        };
        let inverse = vec![euclid(column[pivot], 1).1.rem_euclid(PRIME as i64) as u64; column.len().max(self.columns)];
        self.reduced.push((pivot, product(&column, &inverse), product(&combination, &inverse)));
        Fit::Independent
    }
}

fn whole(combination: &[u64]) -> Option<Vec<i64>> {
    let mut scale = 1;
    for value in combination {
        scale *= euclid(value * scale % PRIME, SMALL).1.unsigned_abs();
        if scale > SMALL as u64 {
            return None;
        }
    }
    let signed = |value: &u64| {
        Some((value * scale % PRIME) as i64)
            .map(|value| if value > PRIME as i64 / 2 { value - PRIME as i64 } else { value })
            .filter(|value| value.abs() <= SMALL * 100)
    };
    combination.iter().map(signed).collect()
}
