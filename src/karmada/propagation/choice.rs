//! The policy that a resource template gets.

use super::selection::{PolicyFit, Rank};
use super::step::{DetectorCause, DetectorStage, DetectorStep, Lead};
use super::template::ResourceTemplate;
use crate::karmada::mirror::{Behaviour, Mirror};
use crate::karmada::placement::origin::claiming_policy;
use crate::karmada::placement::policy::Policy;
use crate::source::Citation;

pub struct PolicyChoice<'c, 's> {
    pub code: &'c Mirror,
    pub template: &'c ResourceTemplate<'s>,
    pub fits: &'c [PolicyFit<'s>],
    /// The policy that the question is about, if it is about one.
    pub asked: Option<&'s Policy>,
}

impl<'s> PolicyChoice<'_, 's> {
    /// With the policy that applies, if that is known and was supplied.
    pub fn make(&self) -> (DetectorStep<'s>, Option<&'s Policy>) {
        if !self.code.is_known() {
            return (DetectorStage::Policy.finds(DetectorCause::NotModelled, self.code.change_at()), None);
        }

        let (cause, policy, at) = match self.by_claim() {
            Some((cause, policy)) => (cause, policy, self.code.cite(&["getAndApplyPolicy"])),
            None => {
                let (cause, policy) = self.by_rank();
                (cause, policy, self.ranking_at(policy.or(self.asked)))
            }
        };
        (
            DetectorStep { input: policy.map(|policy| policy.at.clone()), ..DetectorStage::Policy.finds(cause, at) },
            policy,
        )
    }

    /// The code that ranks policies of this one's kind.
    fn ranking_at(&self, policy: Option<&Policy>) -> Citation {
        let names = match policy.is_none_or(Policy::is_namespaced) {
            true => ["getHighestPriorityPropagationPolicy", "LookForMatchedPolicy"],
            false => ["getHighestPriorityClusterPropagationPolicy", "LookForMatchedClusterPolicy"],
        };
        names.iter().find_map(|name| self.code.declaration(name)).unwrap_or(&self.code.at).clone()
    }

    fn is_passed_over(&self, winner: Option<&Policy>) -> bool {
        self.asked.is_some_and(|asked| winner.is_none_or(|winner| !std::ptr::eq(asked, winner)))
    }

    /// `None` unless a policy has claimed it. One that no longer selects it lets it go.
    fn by_claim(&self) -> Option<(DetectorCause<'s>, Option<&'s Policy>)> {
        let object = self.template.object().filter(|_| self.code.does(Behaviour::KeepsClaims))?;
        let (kind, name) = claiming_policy(&object.metadata)?;

        let is_claimant = |fit: &&PolicyFit| {
            let is_near = !fit.policy.is_namespaced()
                || fit
                    .policy
                    .metadata
                    .namespace
                    .as_ref()
                    .is_none_or(|own| Some(own) == object.metadata.namespace.as_ref());
            fit.policy.kind == kind.name() && fit.policy.name() == name && is_near
        };
        let claimant = self.fits.iter().find(is_claimant);
        if claimant.is_some_and(|fit| fit.possible.is_none()) {
            return None;
        }

        let policy = claimant.map(|fit| fit.policy);
        let standing = |policy: &Policy| (policy.is_namespaced(), policy.spec.priority);
        let mut rivals =
            self.fits.iter().filter(|fit| fit.possible.is_some() && !is_claimant(fit)).map(|fit| fit.policy);

        Some(
            match rivals.find(|rival| {
                rival.spec.preemption == "Always" && policy.is_none_or(|own| standing(rival) > standing(own))
            }) {
                Some(by) => (DetectorCause::MayBePreempted { name, by }, None),
                None => (DetectorCause::Claimed { kind, name, keeps_out: self.is_passed_over(policy) }, policy),
            },
        )
    }

    fn by_rank(&self) -> (DetectorCause<'s>, Option<&'s Policy>) {
        let possible = || self.fits.iter().filter_map(|fit| Some((fit.rank(fit.possible?, self.code), fit.policy)));
        let sure = self.fits.iter().filter_map(|fit| Some((fit.rank(fit.sure?, self.code), fit.policy)));
        let Some((rank, policy)) = sure.max_by_key(|(rank, _)| *rank) else {
            let cause =
                if possible().next().is_some() { DetectorCause::ChoiceOpen } else { DetectorCause::NoPolicyMatches };
            return (cause, None);
        };

        let rivals = || possible().filter(|(_, rival)| !std::ptr::eq(*rival, policy));
        let asked = rivals().find(|(_, rival)| !self.is_passed_over(Some(rival)) && self.asked.is_some());
        let cause = match (rivals().map(|(rank, _)| rank).max(), asked) {
            (Some(next), _) if next >= rank => return (DetectorCause::ChoiceOpen, None),
            (_, Some((lower, _))) => DetectorCause::Outranked { policy, lead: lead(rank, lower) },
            _ if self.is_passed_over(Some(policy)) => DetectorCause::GoesElsewhere(policy),
            (next, None) => DetectorCause::Chosen { policy, lead: next.map(|next| lead(rank, next)) },
        };
        (cause, Some(policy))
    }
}

fn lead(winner: Rank, other: Rank) -> Lead {
    match winner {
        (is_namespaced, ..) if is_namespaced != other.0 => Lead::Namespaced,
        (_, priority, ..) if priority != other.1 => Lead::Priority(priority),
        (_, _, specificity, _) if specificity != other.2 => Lead::Selector(specificity),
        _ => Lead::Name,
    }
}
