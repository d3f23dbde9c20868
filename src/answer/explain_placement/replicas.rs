//! The replica counts, where the supplied objects settle them.

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;

use super::Row;
use crate::karmada::mirror::{Behaviour, Mirror};
use crate::karmada::placement::binding::{Binding, Placement};
use crate::karmada::placement::division::{Share, Strategy, by_static_weight};
use crate::karmada::placement::eligibility::{Eligibility, Verdict};
use crate::source::Citation;

#[derive(Serialize, JsonSchema)]
pub struct Replicas {
    pub total: u32,
    pub strategy: Strategy,
    pub explanation: String,
    /// Whether `spec.clusters` has the expected counts; null when there are no expectations or no targets.
    pub agrees: Option<bool>,
    pub at: Citation,
}

/// Fills in the rows' weights and expected counts.
pub fn explain(
    code: &Mirror,
    binding: &Binding,
    placement: &Placement,
    eligibility: &Eligibility,
    rows: &mut [Row],
) -> Replicas {
    let (total, strategy) = (binding.spec.replicas, Strategy::of(binding, placement, code));
    let (explanation, function) = match strategy {
        _ if !code.is_known() => {
            ("karmap has no model of this revision's division, so only the observed counts are given.", "")
        }
        Strategy::Uncounted => {
            ("No replicas are assigned to this binding's targets: each gets the whole object.", "Replicas")
        }
        _ if eligibility.overflows(code) => {
            ("Overflow tiers fill by free capacity, which the objects do not settle.", "enableOverflow")
        }
        Strategy::Duplicated => {
            rows.iter_mut()
                .filter(|row| row.replicas.is_some())
                .for_each(|row| row.expected_replicas = Some(Share::exactly(total)));
            ("Duplicated: each selected cluster gets all the replicas.", "assignByDuplicatedStrategy")
        }
        Strategy::StaticWeight => (weigh(code, binding, placement, eligibility, rows), "assignByStaticWeightStrategy"),
        Strategy::DynamicWeight | Strategy::Aggregated => (
            "The counts follow from free capacity and the previous assignment, which the objects do not settle.",
            "assignByDynamicStrategy",
        ),
        Strategy::Unknown => ("`replicaScheduling` names no strategy that the scheduler has.", "assignFuncMap"),
    };
    let is_expected = |row: &Row| {
        let Share { least, most } = row.expected_replicas.unwrap_or(Share::exactly(0));
        (least..=most).contains(&row.replicas.unwrap_or(0))
    };
    let is_comparable = !binding.spec.clusters.is_empty() && rows.iter().any(|row| row.expected_replicas.is_some());
    let agrees = is_comparable.then(|| rows.iter().all(is_expected));
    Replicas {
        total,
        strategy,
        explanation: explanation.to_owned(),
        agrees,
        at: code.declaration(function).cloned().unwrap_or_else(|| code.cite(&[function])),
    }
}

fn weigh(
    code: &Mirror,
    binding: &Binding,
    placement: &Placement,
    eligibility: &Eligibility,
    rows: &mut [Row],
) -> &'static str {
    let weights = placement.replica_scheduling.as_ref().and_then(|asked| asked.weight_preference.as_ref());
    let rules = weights.map_or(&[][..], |weights| &weights.static_weight_list);
    let eligible = eligibility.clusters.iter().filter(|judged| judged.verdict == Verdict::Eligible);
    let candidates = eligible.map(|judged| judged.cluster).collect_vec();
    if rows.iter().any(|row| row.policy == Verdict::Unresolved) {
        return "Static weights divide over the eligible clusters, and some clusters are unresolved.";
    } else if candidates.is_empty() {
        return "Static weights divide over the eligible clusters, and there is none.";
    } else if weights.is_some() && rules.is_empty() && !placement.spread_constraints.is_empty() {
        return "With an empty list of weights, spread constraints choose the clusters by score and capacity.";
    }
    for (cluster, (weight, share)) in candidates.iter().zip(by_static_weight(binding, rules, &candidates, code)) {
        if let Ok(index) = rows.binary_search_by(|row| row.name.as_str().cmp(cluster.name())) {
            (rows[index].weight, rows[index].expected_replicas) = (Some(weight), Some(share));
        }
    }
    if code.does(Behaviour::DividesByWebster) {
        "Static weights over the clusters eligible now, by Webster's method. The workload's UID breaks ties."
    } else {
        "Static weights over the clusters eligible now, rounded down, with the rest to the heaviest. A tie gives a range."
    }
}
