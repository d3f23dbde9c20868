//! All that a part does with each metric, for that metric's map.

use indexmap::IndexMap;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::Detail;
use crate::golang::{Expr, ExprKind};
use crate::model::Checkout;
use crate::model::controller::metric::Metric;
use crate::model::controller::run::Run;
use crate::model::facts::Declared;
use crate::program::{At, Machine, Meaning, Resolver, Symbol};
use crate::source::Citation;

/// Which metrics does a part write or register, and where?
#[derive(Serialize)]
pub struct MetricUses;

#[derive(Clone, Serialize, Deserialize)]
pub struct MetricDefinition {
    /// `None` if a part of it is not known.
    pub name: Option<String>,
    /// Without its namespace and subsystem.
    pub short_name: Option<String>,
    /// `counter`, `gauge`, `histogram` or `summary`.
    pub kind: String,
    pub help: Option<String>,
    /// `None` unless all are known.
    pub labels: Option<Vec<String>>,
    pub variable: Option<Declared>,
    pub at: Citation,
}

#[derive(Serialize, Deserialize)]
pub struct MetricUse {
    pub definition: MetricDefinition,
    pub writes: Vec<MetricWriter>,
    pub registration: Option<Citation>,
    /// Where it stands in a list of collectors, with the declaration that holds the list.
    pub lists: Vec<(Citation, Declared)>,
}

#[derive(Serialize, Deserialize)]
pub struct MetricWriter {
    /// The library's method, such as `Inc`.
    pub method: String,
    pub at: Citation,
    pub function: Option<Declared>,
    /// The last places on the ways to it outside the metric's own file, and in the controller's own code.
    pub callers: Vec<Citation>,
}

impl Detail for MetricUses {
    type Found = Vec<MetricUse>;

    fn gather(&self, run: &mut Run) -> Vec<MetricUse> {
        let mut writes_by_metric: IndexMap<Metric, Vec<MetricWriter>> = IndexMap::new();
        for (metric, call) in Metric::writes(run.record) {
            let writer = MetricWriter::new(run, metric, call.term.name, call.at());
            writes_by_metric.entry(metric).or_default().push(writer);
        }
        for metric in run.library_calls_since_start().flat_map(Metric::registered_by) {
            writes_by_metric.entry(metric).or_default();
        }

        writes_by_metric.into_iter().map(|(metric, writes)| MetricUse::new(run, metric, writes)).collect()
    }
}

impl MetricUse {
    fn new<'a>(run: &Run<'_, 'a>, metric: Metric<'a>, writes: Vec<MetricWriter>) -> Self {
        let variable = variable_holding(run.machine, metric);
        let registration = metric.registration(run.library_calls_since_start());

        Self {
            definition: MetricDefinition::new(run.machine, metric, variable),
            writes,
            registration: registration.map(|site| site.cite()),
            lists: registration.and(variable).map(|variable| lists_with(run, variable)).unwrap_or_default(),
        }
    }
}

impl MetricWriter {
    fn new<'a>(run: &Run<'_, 'a>, metric: Metric<'a>, method: &str, at: At<'a>) -> Self {
        // All that a process does starts in its command, so a place there says nothing.
        let own = run.own_places_leading_to(at).into_iter().filter(|place| !run.component.holds(place.site));
        let callers = metric.callers_outside(&run.graph, at).into_iter().chain(own);

        Self {
            method: method.to_owned(),
            at: at.site.cite(),
            function: run.record.symbol(at.context).map(Declared::from),
            callers: callers.filter(|place| place.site != at.site).map(|place| place.site.cite()).unique().collect(),
        }
    }
}

impl MetricDefinition {
    /// Those of the module's package-level variables, whether or not any component uses them.
    pub fn all(checkout: &Checkout) -> Vec<Self> {
        let (program, arena) = (checkout.program, bumpalo::Bump::new());
        let mut machine = Machine::new(program, &arena);

        let units = program.units_mentioning("Opts{", false).into_iter();
        let candidates = units.flat_map(|unit| unit.symbols_where(|text| text.contains("Opts{")));

        let mut all = Vec::new();
        for variable in candidates {
            let metric = Metric::of(machine.value_of(variable));
            all.extend(metric.map(|metric| Self::new(&machine, metric, Some(variable))));
        }
        all
    }

    fn new<'a>(machine: &Machine<'a>, metric: Metric<'a>, variable: Option<Symbol>) -> Self {
        Self {
            name: metric.name(machine),
            short_name: metric.option(machine, "Name").map(str::to_owned),
            kind: metric.kind().to_lowercase(),
            help: metric.option(machine, "Help").map(str::to_owned),
            labels: metric.labels().map(|labels| labels.into_iter().map(str::to_owned).collect()),
            variable: variable.map(Declared::from),
            at: metric.site().cite(),
        }
    }
}

fn variable_holding<'a>(machine: &Machine<'a>, metric: Metric<'a>) -> Option<Symbol<'a>> {
    let holders = machine.package_variables().filter(|(_, value)| metric.is(*value));
    holders.map(|(symbol, _)| symbol).min_by_key(|symbol| symbol.site().cite())
}

/// Among the functions that the part runs and the variables that it uses.
fn lists_with<'a>(run: &Run<'_, 'a>, variable: Symbol<'a>) -> Vec<(Citation, Declared)> {
    let holders = run.reached().chain(run.machine.package_variables().map(|(symbol, _)| symbol));
    let holders = holders.filter(|holder| holder.unit.file.go.has_text(variable.name()));

    let mut found = Vec::new();
    for holder in holders {
        holder.decl.walk(&mut |expr| {
            let entries = list_entries(expr).filter(|entry| names(&run.machine.names, holder, entry, variable));
            found.extend(entries.map(|entry| (holder.unit.file.site(entry.span.line).cite(), Declared::from(holder))));
            true
        });
    }
    found.sort_by(|a, b| a.0.cmp(&b.0));
    found
}

/// The elements of a list literal, or what `append` adds.
fn list_entries(expr: &Expr) -> Box<dyn Iterator<Item = &Expr> + '_> {
    match &expr.kind {
        ExprKind::Composite { elements, .. } => {
            Box::new(elements.iter().filter(|element| element.key.is_none()).map(|element| &element.value))
        }
        ExprKind::Call { callee, args, .. } if callee.identifier() == Some("append") => Box::new(args.iter().skip(1)),
        _ => Box::new(std::iter::empty()),
    }
}

fn names<'a>(resolver: &Resolver<'a>, holder: Symbol<'a>, expr: &'a Expr, variable: Symbol<'a>) -> bool {
    expr.last_name() == Some(variable.name())
        && matches!(resolver.meaning(holder.unit, expr), Some(Meaning::Symbol(named)) if named == variable)
}
