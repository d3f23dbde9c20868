//! The flags that controller-runtime and klog define, for a checkout that lacks their source.

use super::{KUBECONFIG, pflag};
use crate::program::{At, Machine, Shape, Site, Term, Value};

pub(super) const ZAP: &str = "sigs.k8s.io/controller-runtime/pkg/log/zap";

/// Besides `zap-devel`. Each has a type of its own, and prints no default.
const ZAP_FLAGS: [(&str, &str, &str); 4] = [
    ("zap-encoder", "encoder", "Zap log encoding (one of 'json' or 'console')"),
    ("zap-log-level", "level", "Zap Level to configure the verbosity of logging."),
    ("zap-stacktrace-level", "level", "Zap Level at and above which stacktraces are captured."),
    ("zap-time-encoding", "time-encoding", "Zap time encoding."),
];

/// `Options.BindFlags(set)`. It is not reached where the library's own code is read.
pub(super) fn of_zap<'a>(machine: &mut Machine<'a>, at: At<'a>, term: &'a Term<'a>) -> Option<Value<'a>> {
    if !machine.names.reads_flag_libraries() {
        return None;
    }

    let is_development = machine.pointee(term.receiver?).field("Development").unwrap_or(Value::new(Shape::Bool(false)));
    let usage = "Use the logging defaults for development.";
    pflag::define_for_library(machine, at, term.arg(0), ["zap-devel", "bool", usage], is_development);

    for (name, type_name, usage) in ZAP_FLAGS {
        pflag::define_for_library(machine, at, term.arg(0), [name, type_name, usage], Value::NIL);
    }
    Some(Value::UNKNOWN)
}

/// `klog.InitFlags(set)`, whose flags differ between versions. Without a set, it adds them to the process's own.
pub(super) fn of_klog<'a>(machine: &mut Machine<'a>, at: At<'a>, term: &'a Term<'a>) -> Option<Value<'a>> {
    if machine.names.reads_flag_libraries() {
        let set = if term.arg(0).is_nil() { pflag::command_line(machine, "flag") } else { term.arg(0) };
        machine.leave_open(set, Value::UNKNOWN, at.site);
    }
    None
}

impl<'a> Machine<'a> {
    /// Adds the flags that the package `definer` adds by being linked. `site` is where it is linked.
    pub fn link_flags_of(&mut self, definer: &str, site: Site<'a>) {
        let package = self.names.program.imported(definer);
        if definer == KUBECONFIG && package.files.is_empty() {
            let (set, usage) =
                (pflag::command_line(self, "flag"), "Paths to a kubeconfig. Only required if out-of-cluster.");
            pflag::define_for_library(self, site.into(), set, ["kubeconfig", "string", usage], Value::NIL);
        } else {
            self.initialize(package);
        }
    }
}
