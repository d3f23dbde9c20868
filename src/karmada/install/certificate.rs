//! The client certificates that Karmada's installers issue, and which of them each component gets.

use itertools::Itertools;

use super::typed::Translator;
use crate::model::install::{Certificate, Install, Server, has_placeholder};
use crate::model::process::component::Component;
use crate::model::profile::Servers;
use crate::program::{Construction, Value};

/// The user whose kubeconfig the installers hand to the components that have none of their own.
const ADMINISTRATOR: &str = "system:admin";

/// How well a certificate fits a component, best first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum CertificateFit {
    InItsName,
    Administrator,
    /// A master whose name is only known at install time.
    PerhapsAdministrator,
}

/// The first of `installs` is the one that deploys the component.
pub fn certificate_for<'i>(component: &Component, installs: &[&'i Install]) -> Option<&'i Certificate> {
    match component.servers() {
        // An agent gets one of its own, named after its cluster.
        Servers { home: Server::Member, .. } => {
            installs.first()?.certificates.iter().find(|found| !found.is_master() && has_placeholder(&found.user))
        }
        Servers { remote: Some(Server::ControlPlane), .. } => {
            let all = installs.iter().flat_map(|install| &install.certificates);
            all.filter(|found| fit(found, component).is_some()).min_by_key(|found| fit(found, component))
        }
        _ => None,
    }
}

fn fit(certificate: &Certificate, component: &Component) -> Option<CertificateFit> {
    match &*certificate.user {
        user if user.rsplit(':').next() == Some(&component.name) => Some(CertificateFit::InItsName),
        _ if !certificate.is_master() => None,
        ADMINISTRATOR => Some(CertificateFit::Administrator),
        user => has_placeholder(user).then_some(CertificateFit::PerhapsAdministrator),
    }
}

/// The subjects that the code built, as `pkix.Name` and client-go's `cert.Config` spell them, that are in some group.
pub fn issued(translator: &Translator) -> Vec<Certificate> {
    let built = translator.machine.record.constructions.iter();
    let subjects = built.filter(|made| made.value.field("CommonName").is_some());

    // One that also serves TLS is the less likely to be in a kubeconfig.
    let clients_first = subjects.sorted_by_key(|made| serves_tls(made));
    clients_first.filter_map(|made| with_subject(translator, made.value)).dedup().collect()
}

fn serves_tls(made: &Construction) -> bool {
    let usages = made.value.field("Usages").and_then(Value::as_items).unwrap_or_default();
    usages.iter().any(|usage| usage.value.term().is_some_and(|term| term.name.ends_with("ServerAuth")))
}

fn with_subject<'a>(translator: &Translator<'_, 'a>, subject: Value<'a>) -> Option<Certificate> {
    let (user, groups) = (subject.field("CommonName")?, subject.field("Organization")?.as_items()?);
    let groups = groups.iter().filter(|group| group.value.as_str() != Some("")).collect_vec();

    Some(Certificate {
        at: groups.first()?.site.cite(),
        user: translator.text(user),
        groups: groups.iter().map(|group| translator.text(group.value)).collect(),
    })
}
