//! From a question to its answer. The command line and the MCP server both come through here.

use std::io::{IsTerminal, Write};
use std::path::PathBuf;

use super::{HistoryOptions, ImpactOptions, KeyOptions, LocateOptions, Question, Trace, VerifyOptions};
use crate::answer::impact::ImpactRequest;
use crate::answer::{self, Answer, Error, Reply, Report, history};
use crate::cache::Cache;
use crate::karmada;
use crate::model::facts::EffectTarget;
use crate::model::install::Server;
use crate::model::{Checkout, Target};
use crate::supplied::Given;

pub type Asked = Result<Box<dyn Reply>, Error>;

pub(super) fn reply(answer: Result<Answer<impl Report + 'static>, Error>) -> Asked {
    Ok(Box::new(answer?))
}

/// Where questions are put. Karmada is the one project whose conventions are known.
pub fn target(folder: PathBuf, revision: Option<String>, cache: Option<Cache>) -> Target {
    Target::new(&karmada::PROFILE, folder, revision, cache)
}

impl Question {
    /// Call it on a thread with a large stack: Go code is interpreted by recursion.
    pub fn ask(&self, target: &Target) -> Asked {
        match self {
            Self::Controllers { only } => {
                reply(target.ask(|checkout| answer::controllers::answer(checkout, only.name())))
            }
            Self::Flags { only } => reply(target.ask(|checkout| answer::flags::answer(checkout, only.name()))),
            Self::Gates { only } => reply(target.ask(|checkout| answer::gates::answer(checkout, only.name()))),
            Self::Plugins { only } => {
                reply(target.ask_of_karmada("plugins", |checkout| answer::plugins::answer(checkout, only.name())))
            }
            Self::Deployments { only } => {
                reply(target.ask(|checkout| answer::deployments::answer(checkout, only.name())))
            }
            Self::Rbac { only, controller, emit_role, role, server } => {
                let role = Given::read_optional(role, "role")?;
                let question = answer::rbac::RbacQuestion {
                    component: only.name(),
                    controller: controller.as_deref(),
                    emits_role: *emit_role,
                    role: role.as_ref(),
                    server: Server::ALL.into_iter().find(|known| Some(known.to_string()) == *server),
                };
                reply(target.ask(|checkout| answer::rbac::answer(checkout, &question)))
            }
            Self::Resources { kind, only, sync_mode } => {
                let question = answer::resources::ResourcesQuestion {
                    kind: kind.as_deref(),
                    component: only.name(),
                    sync_mode: sync_mode.as_deref(),
                };
                reply(target.ask(|checkout| answer::resources::answer(checkout, &question)))
            }
            Self::Effects(options) => {
                let question = answer::effects::EffectsQuestion {
                    component: options.only.name(),
                    controller: options.controller.as_deref(),
                    kind: options.kind.as_deref(),
                };
                reply(target.ask(|checkout| answer::effects::answer(checkout, &question)))
            }
            Self::Cite(given) => {
                let text = given.text.read("text")?;
                reply(target.ask(|checkout| answer::cite::answer(checkout, &text, given.fix)))
            }
            Self::Locate(options) => options.ask(target),
            Self::Verify(options) => options.ask(target),
            Self::History(options) => options.ask(target),
            Self::Impact(options) => options.ask(target),
            Self::Trace(question) => question.ask(target),
            Self::Check(question) => question.ask(target),
            Self::Explain(question) => question.ask(target),
        }
    }
}

impl LocateOptions {
    fn ask(&self, target: &Target) -> Asked {
        let Some(log) = &self.log else {
            let message = self.message.as_deref().unwrap_or_default();
            return reply(target.ask(|checkout| answer::locate::answer(checkout, message)));
        };

        let (name, log) = log.open("log")?;
        reply(target.ask(|checkout| answer::locate::answer_for_log(checkout, &name, log)))
    }
}

impl VerifyOptions {
    fn ask(&self, target: &Target) -> Asked {
        let request = answer::verify::VerifyRequest {
            component: self.only.name().map(str::to_owned),
            names: self.names.clone(),
            arguments: self.arguments.clone(),
            manifest: Given::read_optional(&self.manifest, "manifest")?,
            values: Given::read_optional(&self.values, "values")?,
            log: self.log.as_ref(),
            binary: Given::read_optional(&self.binary, "binary")?,
        };
        reply(answer::verify::answer(target, &request))
    }
}

impl HistoryOptions {
    fn ask(&self, target: &Target) -> Asked {
        let (kind, name, component) = (self.kind, &self.name, self.only.name());
        let question = history::HistoryQuestion { kind, name, component, progress: &show_progress };
        reply(target.ask(|checkout| history::answer(checkout, &question)))
    }
}

impl ImpactOptions {
    fn ask(&self, target: &Target) -> Asked {
        let patch = Given::read_optional(&self.diff, "diff")?.map(ImpactRequest::Patch);
        let since = self.base.clone().map(ImpactRequest::Since);
        let planned = (!self.places.is_empty()).then(|| ImpactRequest::Planned(self.places.clone()));

        let request = patch.or(since).or(planned).unwrap_or(ImpactRequest::Branch);
        reply(answer::impact::answer(target, &request))
    }
}

impl Trace {
    fn ask(&self, target: &Target) -> Asked {
        match self {
            Self::Scheduler { .. } => reply(target.ask_of_karmada("trace scheduler", |checkout| self.maps(checkout))),
            Self::Search { .. } => reply(target.ask_of_karmada("trace search", |checkout| self.maps(checkout))),
            _ => reply(target.ask(|checkout| self.maps(checkout))),
        }
    }

    fn maps(&self, checkout: &Checkout) -> Result<answer::Maps, Error> {
        match self {
            Self::Controller { name, scope } => {
                answer::controller_map::answer(checkout, name, scope.only.name(), scope.all)
            }
            Self::Flag { name, scope } => answer::flag_map::answer(checkout, name, scope.only.name(), scope.all),
            Self::Field { name, scope } => answer::field_map::answer(checkout, name, scope.only.name()),
            Self::Gate { name, scope } => answer::gate_map::answer(checkout, name, scope.only.name()),
            Self::Label(key) => key.trace(checkout, EffectTarget::Label),
            Self::Annotation(key) => key.trace(checkout, EffectTarget::Annotation),
            Self::Finalizer(key) => key.trace(checkout, EffectTarget::Finalizer),
            Self::Condition(key) => key.trace(checkout, EffectTarget::Condition),
            Self::Taint(key) => key.trace(checkout, EffectTarget::Taint),
            Self::Webhook { name, scope } => answer::webhook_map::answer(checkout, name, scope.only.name(), scope.all),
            Self::Metric { name, scope } => answer::metric_map::answer(checkout, name, scope.only.name()),
            Self::Scheduler { plugin, scope } => answer::scheduler_map::answer(checkout, plugin.as_deref(), scope.all),
            Self::Search { name, scope } => answer::search_map::answer(checkout, name.as_deref(), scope.all),
        }
    }
}

impl KeyOptions {
    fn trace(&self, checkout: &Checkout, what: EffectTarget) -> Result<answer::Maps, Error> {
        answer::key_map::answer(checkout, what, &self.name, self.scope.only.name())
    }
}

/// One line on a terminal, which is wiped at the end.
fn show_progress(done: usize, total: usize) {
    if std::io::stderr().is_terminal() {
        let line = if done < total { format!("Reading release {done} of {total}") } else { String::new() };
        _ = write!(std::io::stderr(), "\r{line:32}\r");
    }
}
