//! The replica counts, where the supplied objects settle them.

use itertools::Itertools;

use super::binding::Binding;
use super::cluster::Cluster;
use super::diagnosis::ClusterStanding;
use super::division::{Share, Strategy, by_static_weight};
use super::eligibility::{ClusterVerdict, Eligibility};
use super::policy::Placement;
use crate::karmada::mirror::{Behaviour, Mirror};
use crate::source::Citation;

pub struct Assignment {
    pub strategy: Strategy,
    pub counting: Counting,
    /// Whether `spec.clusters` has the expected counts. `None` when there are no expectations or no targets.
    pub agrees: Option<bool>,
    pub at: Citation,
}

/// How the counts come about.
#[derive(Clone, Copy)]
pub enum Counting {
    NotModelled,
    Uncounted,
    OverflowTiers,
    Duplicated,
    StaticWeights(Weighing),
    FreeCapacity,
    UnknownStrategy,
}

/// How static weights were applied, or why they were not.
#[derive(Clone, Copy)]
pub enum Weighing {
    Webster,
    RoundedDown,
    SomeUnresolved,
    NoneEligible,
    /// With an empty list of weights, spread constraints choose the clusters.
    LeftToSpread,
}

/// Fills in the weights and expected counts of `standings`, which are sorted by name.
pub(super) fn assign(
    code: &Mirror,
    binding: &Binding,
    placement: &Placement,
    eligibility: &Eligibility,
    standings: &mut [ClusterStanding],
) -> Assignment {
    let strategy = Strategy::asked_for(binding, placement, code);
    let counting = match strategy {
        _ if !code.is_known() => Counting::NotModelled,
        Strategy::Uncounted => Counting::Uncounted,
        _ if eligibility.overflows(code) => Counting::OverflowTiers,
        Strategy::Duplicated => {
            for target in standings.iter_mut().filter(|standing| standing.replicas.is_some()) {
                target.expected_replicas = Some(Share::exactly(binding.spec.replicas));
            }
            Counting::Duplicated
        }
        Strategy::StaticWeight => Counting::StaticWeights(weigh(code, binding, placement, eligibility, standings)),
        Strategy::DynamicWeight | Strategy::Aggregated => Counting::FreeCapacity,
        Strategy::Unknown => Counting::UnknownStrategy,
    };

    let has_expectations = standings.iter().any(|standing| standing.expected_replicas.is_some());
    let agrees = (has_expectations && !binding.spec.clusters.is_empty()).then(|| standings.iter().all(is_as_expected));
    Assignment { strategy, counting, agrees, at: counting.cite(code) }
}

impl Counting {
    fn cite(self, code: &Mirror) -> Citation {
        let name = match self {
            Self::NotModelled => return code.at.clone(),
            Self::Uncounted => "Replicas",
            Self::OverflowTiers => "enableOverflow",
            Self::Duplicated => "assignByDuplicatedStrategy",
            Self::StaticWeights(_) => "assignByStaticWeightStrategy",
            Self::FreeCapacity => "assignByDynamicStrategy",
            Self::UnknownStrategy => "assignFuncMap",
        };
        code.declaration(name).cloned().unwrap_or_else(|| code.cite(&[name]))
    }
}

fn is_as_expected(standing: &ClusterStanding) -> bool {
    let Share { least, most } = standing.expected_replicas.unwrap_or(Share::exactly(0));
    (least..=most).contains(&standing.replicas.unwrap_or(0))
}

fn weigh(
    code: &Mirror,
    binding: &Binding,
    placement: &Placement,
    eligibility: &Eligibility,
    standings: &mut [ClusterStanding],
) -> Weighing {
    let weights = placement.replica_scheduling.as_ref().and_then(|asked| asked.weight_preference.as_ref());
    let rules = weights.map_or(&[][..], |weights| &weights.static_weight_list);
    let eligible = eligibility.clusters.iter().filter(|judged| judged.verdict == ClusterVerdict::Eligible);
    let candidates = eligible.map(|judged| judged.cluster).collect_vec();

    let is_undecided = |cluster: &&Cluster| {
        !cluster.not_shown.is_empty()
            && rules.iter().any(|rule| rule.target_cluster.undecided_by(cluster, code).is_some())
    };
    if standings.iter().any(|standing| standing.verdict == ClusterVerdict::Unresolved)
        || candidates.iter().any(is_undecided)
    {
        return Weighing::SomeUnresolved;
    } else if candidates.is_empty() {
        return Weighing::NoneEligible;
    } else if weights.is_some() && rules.is_empty() && !placement.spread_constraints.is_empty() {
        return Weighing::LeftToSpread;
    }

    for (cluster, (weight, share)) in candidates.iter().zip(by_static_weight(binding, rules, &candidates, code)) {
        if let Ok(index) = standings.binary_search_by(|standing| standing.name.as_str().cmp(cluster.name())) {
            (standings[index].weight, standings[index].expected_replicas) = (Some(weight), Some(share));
        }
    }
    if code.does(Behaviour::DividesByWebster) { Weighing::Webster } else { Weighing::RoundedDown }
}
