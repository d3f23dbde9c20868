//! How replicas are shared out, where no estimate of capacity takes part.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;

use super::binding::Binding;
use super::cluster::Cluster;
use super::policy::{Placement, Weight};
use super::weight::weights;
use crate::karmada::mirror::{Behaviour, Mirror};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Strategy {
    /// Targets get no counts.
    Uncounted,
    Duplicated,
    StaticWeight,
    DynamicWeight,
    Aggregated,
    Unknown,
}

/// The bounds differ where a tie is broken by something that the objects do not hold.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Share {
    pub least: u32,
    pub most: u32,
}

impl Share {
    pub fn exactly(count: u32) -> Self {
        Self { least: count, most: count }
    }
}

impl Strategy {
    pub fn asked_for(binding: &Binding, placement: &Placement, code: &Mirror) -> Self {
        let is_counted = match code.does(Behaviour::SkipsComponents) {
            true => binding.has_replicas() && binding.spec.components.len() <= 1,
            false => binding.spec.replicas > 0,
        };
        let Some(asked) = &placement.replica_scheduling else {
            return if is_counted && !code.does(Behaviour::NeedsStrategy) { Self::Duplicated } else { Self::Uncounted };
        };
        let is_dynamic = asked.weight_preference.as_ref().is_some_and(|weights| !weights.dynamic_weight.is_empty());
        // The API server fills in `Divided`.
        match (asked.replica_scheduling_type.as_deref().unwrap_or("Divided"), &*asked.replica_division_preference) {
            _ if !is_counted => Self::Uncounted,
            ("Duplicated", _) => Self::Duplicated,
            ("Divided", "Aggregated") => Self::Aggregated,
            ("Divided", "Weighted") if is_dynamic => Self::DynamicWeight,
            ("Divided", "Weighted") => Self::StaticWeight,
            _ => Self::Unknown,
        }
    }

    pub fn goes_by_capacity(self) -> bool {
        matches!(self, Self::Aggregated | Self::DynamicWeight)
    }
}

/// The weight and share of each candidate. They are given in the order of their names.
pub fn by_static_weight(
    binding: &Binding,
    rules: &[Weight],
    candidates: &[&Cluster],
    code: &Mirror,
) -> Vec<(u64, Share)> {
    let mut weights = weights(rules, candidates, code);
    if weights.iter().all(|weight| *weight == 0) {
        weights.fill(1);
    }
    let shares = if code.does(Behaviour::DividesByWebster) {
        let prefers_last = binding.spec.resource.uid.as_deref().is_some_and(has_odd_hash);
        webster(binding.spec.replicas, &weights, prefers_last).into_iter().map(Share::exactly).collect()
    } else {
        rounded_down(binding.spec.replicas, &weights)
    };
    weights.into_iter().zip(shares).collect()
}

/// The last bit of FNV-1a. Its basis and prime are odd, so only the bytes' last bits count.
fn has_odd_hash(uid: &str) -> bool {
    !uid.is_empty() && uid.bytes().filter(|byte| byte % 2 == 1).count() % 2 == 0
}

fn floors(replicas: u32, weights: &[u64]) -> Vec<u32> {
    let total: u128 = weights.iter().map(|weight| u128::from(*weight)).sum();
    weights.iter().map(|weight| (u128::from(*weight) * u128::from(replicas) / total) as u32).collect()
}

/// What rounding leaves goes to the heaviest, one each. Among equals the earlier assignment or chance decides.
fn rounded_down(replicas: u32, weights: &[u64]) -> Vec<Share> {
    let counts = floors(replicas, weights);
    let left = (replicas - counts.iter().sum::<u32>()) as usize;
    let ranked = weights.iter().sorted().rev().collect_vec();
    let share = |(weight, count): (&u64, u32)| Share {
        least: count + u32::from(ranked.partition_point(|other| *other >= weight) <= left),
        most: count + u32::from(ranked.partition_point(|other| *other > weight) < left),
    };
    weights.iter().zip(counts).map(share).collect()
}

/// Each replica goes to the highest `weight / (2 × count + 1)`; a tie to the lower count, and then by name.
fn webster(replicas: u32, weights: &[u64], prefers_last: bool) -> Vec<u32> {
    // Nobody ends below these counts, and starting from them bounds the work by the number of clusters.
    let head_start = replicas.saturating_sub(u32::try_from(weights.len()).unwrap_or(u32::MAX));
    continue_webster(replicas, weights, prefers_last, floors(head_start, weights))
}

fn continue_webster(replicas: u32, weights: &[u64], prefers_last: bool, mut counts: Vec<u32>) -> Vec<u32> {
    let claim = |index: usize, count: u32| {
        // Floats that are not negative sort as their bits do.
        let priority = (weights[index] as f64 / (2.0 * f64::from(count) + 1.0)).to_bits();
        (priority, Reverse(count), if prefers_last { index } else { usize::MAX - index }, index)
    };
    let mut claims: BinaryHeap<_> = counts.iter().enumerate().map(|(index, count)| claim(index, *count)).collect();
    for _ in counts.iter().sum()..replicas {
        let Some((.., index)) = claims.pop() else { break };
        counts[index] += 1;
        claims.push(claim(index, counts[index]));
    }
    counts
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_two_methods_round_differently() {
        assert_eq!(webster(4, &[5, 3, 2], false), [2, 1, 1]);
        assert_eq!(rounded_down(4, &[5, 3, 2]), [3, 1, 0].map(Share::exactly));
        assert_eq!((webster(3, &[1, 1], false), webster(3, &[1, 1], true)), (vec![2, 1], vec![1, 2]));
        assert_eq!(rounded_down(3, &[1, 1]), [Share { least: 1, most: 2 }; 2]);
        assert_eq!(webster(u32::MAX, &[u64::MAX, 0], false), [u32::MAX, 0]);
    }

    #[test]
    fn shortcuts_agree_with_the_plain_methods() {
        let mut random = fastrand::Rng::with_seed(9);
        for _ in 0..2000 {
            let weight = |random: &mut fastrand::Rng| random.u64(..4) * [1, 1, 50][random.usize(..3)];
            let mut weights = (0..random.usize(..8)).map(|_| weight(&mut random)).collect_vec();
            weights.push(random.u64(1..5));
            let (replicas, prefers_last) = (random.u32(..60), random.bool());
            let one_by_one = continue_webster(replicas, &weights, prefers_last, vec![0; weights.len()]);
            assert_eq!(webster(replicas, &weights, prefers_last), one_by_one, "{replicas} by {weights:?}");
            let (least, most) =
                rounded_down(replicas, &weights).iter().fold((0, 0), |(a, b), share| (a + share.least, b + share.most));
            assert!((least..=most).contains(&replicas), "{replicas} by {weights:?}");

            let uid: String = (0..random.usize(1..40)).map(|_| random.alphanumeric()).collect();
            let hash =
                uid.bytes().fold(0x811c_9dc5_u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
            assert_eq!(has_odd_hash(&uid), hash % 2 == 1);
        }
    }
}
