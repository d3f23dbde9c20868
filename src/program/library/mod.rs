//! What karmap knows of Go's libraries, whose code it does not run. Checked against Karmada's `vendor/`.

pub mod admission;
mod format;
mod gates;
pub mod generated;
mod in_go;
mod known_flags;
mod kubernetes;
pub mod manager;
pub mod objects;
mod pflag;
mod sets;
mod sort;
mod standard;
mod text;

use rustc_hash::FxHashMap;

pub use format::{duration_text, float_text, sprintf};
pub use gates::GateDefinition;
pub(super) use gates::expose as expose_gates;
pub(super) use in_go::in_go;
pub use pflag::{FlagBinding, FlagEntry, is_flag_set};
pub use standard::parses_as_address;

use super::{At, Machine, ParsedFlags, Program, Resolver, Shape, Site, Term, Value};
use crate::golang::DeclKind;

pub const COBRA: &str = "github.com/spf13/cobra";
const PFLAG: &str = "github.com/spf13/pflag";
pub const CONTROLLER_RUNTIME: &str = "sigs.k8s.io/controller-runtime";
const SETS: &str = "k8s.io/apimachinery/pkg/util/sets";
const FEATURE_GATE: &str = "k8s.io/component-base/featuregate";

/// Importing the first package links the second, which adds flags to the process's own flag set.
pub const FLAGS_ON_IMPORT: [(&str, &str); 4] = [
    (CONTROLLER_RUNTIME, KUBECONFIG),
    (KUBECONFIG, KUBECONFIG),
    ("sigs.k8s.io/controller-runtime/pkg/manager", KUBECONFIG),
    ("k8s.io/component-base/version/verflag", "k8s.io/component-base/version/verflag"),
];
const KUBECONFIG: &str = "sigs.k8s.io/controller-runtime/pkg/client/config";

/// The methods through which libraries call an object that they are handed: reconcilers, runnables, informer and
/// event handlers, rate limiters, transports, jobs and heaps.
pub const CALLED_METHODS: &[&str] = &[
    "Reconcile",
    "Start",
    "OnAdd",
    "OnUpdate",
    "OnDelete",
    "Create",
    "Update",
    "Delete",
    "Generic",
    "When",
    "Forget",
    "NumRequeues",
    "RoundTrip",
    "ServeHTTP",
    "Handle",
    "Len",
    "Less",
    "Swap",
    "Push",
    "Pop",
    "Describe",
    "Collect",
];

/// What the modelled libraries remember.
#[derive(Clone, Default)]
pub struct LibraryState<'a> {
    pub flags: Vec<FlagBinding<'a>>,
    pub gates: Vec<GateDefinition<'a>>,
    /// Gates that are not listed stay undecided.
    pub gate_values: FxHashMap<&'a str, bool>,
    /// The library calls of `init` functions and variable initializers.
    pub calls_before_main: Vec<&'a Term<'a>>,
    /// Each object that was told its kind, with the `GroupVersionKind`.
    pub given_kinds: Vec<(Value<'a>, Value<'a>)>,
    /// `flag.CommandLine` and `pflag.CommandLine`, by package.
    command_lines: FxHashMap<&'a str, Value<'a>>,
}

/// What a call that is not modelled may do.
#[derive(Clone, Copy, PartialEq)]
pub enum CallEffect {
    /// Only reads its arguments.
    Prints,
    /// Gives a result that stands for its arguments, and changes nothing.
    Computes,
    Any,
}

pub fn effect(term: &Term) -> CallEffect {
    match term.package {
        _ if is_logging(term.package) => CallEffect::Prints,
        "fmt" if term.name.contains("rint") => CallEffect::Prints,
        "errors" | "reflect" if matches!(term.name, "As" | "ValueOf" | "Copy" | "Swapper") => CallEffect::Any,
        "time" | "strings" | "strconv" | "regexp" | "math" | "path" | "path/filepath" | "reflect" | "errors" => {
            CallEffect::Computes
        }
        "slices" | "maps" => CallEffect::Computes,
        "k8s.io/apimachinery/pkg/api/equality" | "k8s.io/apimachinery/pkg/util/validation/field" => {
            CallEffect::Computes
        }
        _ if term.name.starts_with("Get") && term.args.is_some_and(<[_]>::is_empty) => CallEffect::Computes,
        _ => CallEffect::Any,
    }
}

/// Whether a call gives an error that is never nil.
pub fn makes_error(term: &Term) -> bool {
    matches!(
        (term.package, term.name),
        ("fmt", "Errorf")
            | ("errors" | "github.com/pkg/errors", "New" | "Errorf")
            | (kubernetes::FIELD, "Invalid" | "Required" | "NotSupported" | "Forbidden" | "Duplicate" | "TooLong")
    )
}

/// Whether a call surely changes nothing.
pub fn only_reads(term: &Term) -> bool {
    effect(term) != CallEffect::Any || makes_error(term) || (term.package, term.name) == (FEATURE_GATE, "Enabled")
}

pub fn is_logging(package: &str) -> bool {
    matches!(package, "log" | "k8s.io/klog" | "k8s.io/klog/v2" | "github.com/go-logr/logr")
}

pub(super) fn may_call_back(term: &Term) -> bool {
    effect(term) != CallEffect::Prints
        && !matches!(term.package, "reflect" | "encoding/json" | "flag" | PFLAG | COBRA | SETS)
}

/// Which methods a library may call on an object that it is given.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum CallableMethods {
    /// Those of a predicate or a handler. A reconciler may serve as either.
    Events,
    /// [`CALLED_METHODS`].
    Known,
    /// Any that is exported, as servers do with REST storage, gRPC services and metrics providers.
    Exported,
}

impl CallableMethods {
    pub(super) fn of(term: &Term) -> Self {
        match term {
            _ if manager::makes_part_of_watch(term) => Self::Events,
            _ if may_serve_objects(term) => Self::Exported,
            _ => Self::Known,
        }
    }

    /// Those that are known by name.
    pub(super) fn methods(self) -> &'static [&'static str] {
        if self == Self::Events { &["Create", "Update", "Delete", "Generic"] } else { CALLED_METHODS }
    }
}

/// Whether it is one of the libraries that the models were written for.
pub fn is_well_known(package: &str) -> bool {
    let is_standard = !package.split('/').next().is_some_and(|host| host.contains('.'));
    is_standard
        || ["k8s.io/", CONTROLLER_RUNTIME, "github.com/prometheus/"].iter().any(|start| package.starts_with(start))
}

/// Only the libraries for which [`CALLED_METHODS`] was written are known not to.
fn may_serve_objects(term: &Term) -> bool {
    !is_well_known(term.package) || term.package.starts_with("k8s.io/apiserver/pkg/")
}

/// Whether the library calls only the functions that it is given, and none in the collections that it works on.
pub(super) fn only_rearranges(term: &Term) -> bool {
    matches!(term.package, "maps" | "slices" | "sort")
}

pub(super) fn is_never_nil(term: &Term) -> bool {
    term.package.strip_prefix(CONTROLLER_RUNTIME) == Some("/pkg/predicate") || parses_as_address(term) == Some(true)
}

pub(super) fn is_set_package(package: &str) -> bool {
    package == SETS
}

/// Whether an embedded library type is known not to have a member. It settles which of several was meant.
pub(super) fn lacks_member(embedded: Option<(&str, &str)>, name: &str) -> bool {
    match embedded {
        Some(("sync", "Mutex" | "RWMutex")) => !name.ends_with("ock"),
        Some((_, "TypeMeta")) => !name.contains("Kind") && name != "APIVersion",
        _ => false,
    }
}

/// Whether a vendored package has to be read to learn a command's flags.
pub(super) fn may_define_flags(program: &Program, import_path: &str) -> bool {
    let is_modelled = matches!(import_path, PFLAG | COBRA | FEATURE_GATE | SETS);
    let mentions_flags = |imports: &str| ["flag\"", "spf13/cobra\""].iter().any(|name| imports.contains(name));
    could_have_options(import_path)
        && !is_modelled
        && !import_path.starts_with("k8s.io/api/")
        && program.imported(import_path).files.iter().any(|file| file.go.import_text().any(mentions_flags))
}

fn could_have_options(import_path: &str) -> bool {
    import_path.starts_with("k8s.io/") || import_path.starts_with("sigs.k8s.io/")
}

/// Whether this call is known to leave `operand` as it is, or to add only flags that are not being looked for.
pub(super) fn keeps(names: &Resolver, term: &Term, operand: &Value) -> bool {
    if !is_flag_set(operand) {
        // It fills objects in through pointers, and only reads its options.
        return term.package.starts_with(CONTROLLER_RUNTIME) && matches!(operand.shape, Shape::Struct(_));
    }
    let is_missing = || names.reads_flag_libraries() && names.program.imported(term.package).files.is_empty();
    matches!(term.package, "flag" | PFLAG | COBRA) || could_have_options(term.package) && !is_missing()
}

/// Whether `package.name` is known to be a type, so that a call of it is a conversion.
pub(super) fn is_type(package: &str, name: &str) -> bool {
    (package, name) == (FEATURE_GATE, "Feature")
        || in_go(package, name).is_some_and(|model| matches!(model.decl.kind, DeclKind::Type { .. }))
}

/// The value of `package.name`.
pub(super) fn member<'a>(machine: &mut Machine<'a>, package: &'a str, name: &'a str, site: Site<'a>) -> Value<'a> {
    let known = match (package, name) {
        ("time", _) => standard::duration_unit(name),
        ("flag" | PFLAG, "CommandLine") => Some(pflag::command_line(machine, package)),
        _ => in_go(package, name).map(|model| machine.value_of(model)),
    };
    known.unwrap_or_else(|| {
        Value::new(Shape::Foreign(machine.arena.alloc(Term { package, name, receiver: None, args: None, site })))
    })
}

/// The result of a call, if its library is modelled that far.
pub(super) fn evaluate<'a>(machine: &mut Machine<'a>, at: At<'a>, term: &'a Term<'a>) -> Option<Value<'a>> {
    match term.package {
        _ if makes_error(term) => Some(Value::new(Shape::Failure(term))),
        // A program that has come this far without parsing its arguments has no flags.
        _ if manager::makes_manager(term) => {
            let set = pflag::new_set(machine);
            machine.pause_here(ParsedFlags { set, is_go_syntax: true, site: at.site });
            None
        }
        "flag" | PFLAG | COBRA => pflag::evaluate(machine, at, term),
        "k8s.io/klog" | "k8s.io/klog/v2" if term.name == "InitFlags" => known_flags::of_klog(machine, at, term),
        known_flags::ZAP if term.name == "BindFlags" => known_flags::of_zap(machine, at, term),
        "k8s.io/component-base/cli/flag" if term.name == "FlagSet" => pflag::named_set(machine, term),
        SETS => sets::evaluate(machine, term),
        FEATURE_GATE | "k8s.io/apiserver/pkg/util/feature" => gates::evaluate(machine, at, term),
        _ => standard::evaluate(machine, at, term).or_else(|| kubernetes::evaluate(machine, term)),
    }
}
