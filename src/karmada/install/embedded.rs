//! YAML in Go strings: plain, a template, or the format of a `Sprintf`.

use itertools::Itertools;

use super::library;
use super::typed::{Notes, Translator};
use crate::golang::{BinaryOp, Expr, ExprKind};
use crate::manifest::{Field, Manifest};
use crate::model::install::unread_manifest;
use crate::program::library::sprintf;
use crate::program::{ActivationId, CallGraph, Context, Site, Symbol, Unit, Value};
use crate::source::Unresolved;

const POD: [&str; 3] = ["spec", "template", "spec"];
const CONTAINER: [&str; 4] = ["spec", "template", "spec", "containers"];

pub struct Yaml<'a> {
    /// The constant, variable or function that it is written in.
    pub holder: Symbol<'a>,
    site: Site<'a>,
    text: &'a str,
    /// Whether it is joined with other text by `+`.
    is_piece: bool,
}

pub fn texts<'a>(units: &[Unit<'a>]) -> Vec<Yaml<'a>> {
    let has_objects = |text: &str| text.contains("\nkind: ") && text.contains("apiVersion: ");
    let starts_object = |text: &str| text.contains("apiVersion: ") || text.contains("\nmetadata:");

    let mut found = Vec::new();
    for holder in units.iter().flat_map(|unit| unit.symbols_where(starts_object)) {
        let operands = operands_of_sums(holder);
        holder.decl.walk(&mut |expr| {
            if let ExprKind::Str(text) = &expr.kind {
                let is_piece = operands.iter().any(|operand| std::ptr::eq(*operand, expr));
                if has_objects(text) || is_piece && starts_object(text) {
                    found.push(Yaml { holder, site: holder.unit.file.site(expr.span.line), text, is_piece });
                }
            }
            true
        });
    }

    // A constant may also be joined where it is used.
    let may_join = |text: &str| text.contains('+') && found.iter().any(|yaml| text.contains(yaml.holder.name()));
    let users = units.iter().filter(|unit| may_join(unit.file.go.text())).flat_map(|unit| unit.symbols_where(may_join));
    let joined = users.flat_map(operands_of_sums).filter_map(Expr::last_name).collect_vec();
    for yaml in &mut found {
        yaml.is_piece |= joined.contains(&yaml.holder.name());
    }
    found
}

fn operands_of_sums(symbol: Symbol<'_>) -> Vec<&Expr> {
    let mut operands = Vec::new();
    symbol.decl.walk(&mut |expr| {
        if let ExprKind::Binary(BinaryOp::Add, left, right) = &expr.kind {
            operands.extend([&**left, &**right]);
        }
        true
    });
    operands
}

/// Stands for the files that are built into the installer.
pub fn files(unit: &Unit) -> Vec<Manifest> {
    const DIRECTIVE: &str = "//go:embed ";

    let text = Some(unit.file.go.text()).filter(|text| text.contains(DIRECTIVE)).unwrap_or_default();
    let directives = text.lines().zip(1..).filter(|(line, _)| line.trim_start().starts_with(DIRECTIVE));
    directives.map(|(_, line)| unread_manifest(unit.file.path.at(line), "embedded files are not read")).collect()
}

impl<'a> Yaml<'a> {
    pub fn read(&self, translator: &Translator<'_, 'a>) -> Manifest {
        let (machine, path, line) = (translator.machine, &self.site.file.path, self.site.line);
        if self.is_piece {
            return unread_manifest(path.at(line), "YAML that is joined from several texts is not read");
        }

        let is_this =
            |value: &Value<'a>| value.as_text().is_some_and(|text| text.site == self.site && text.text == self.text);
        if !["{{ .", "{{.", "{{-"].iter().any(|action| self.text.contains(action)) {
            let calls = machine.record.library_calls.iter().filter(|call| call.term.name == "Sprintf");
            let args = calls.filter_map(|call| call.term.args).find(|args| args.first().is_some_and(is_this));
            let formatted = args.and_then(|args| sprintf(machine, self.site, args)?.as_text());
            return Manifest::from_yaml(formatted.map_or(self.text, |formatted| formatted.text), path, line);
        }
        // A template is handed to a helper together with its data.
        let mut uses = machine.record.calls.iter().filter_map(|call| {
            let (_, data) = call.args.iter().tuple_windows().find(|(text, _)| is_this(text))?;
            Some((call.context, translator.data(*data)))
        });
        let (context, data) = uses.next().unwrap_or((Context::default(), serde_json::json!({})));
        let mut manifest = Manifest::from_template(self.text, path, line, &data);
        if let Some(activation) = context.activation {
            add_later_items(translator, activation, &mut manifest);
        }
        manifest
    }
}

/// Adds what the function that decodes a workload, or one that it calls, appends to the lists of its first container.
fn add_later_items(translator: &Translator, decoder: ActivationId, manifest: &mut Manifest) {
    let [workload] = &mut manifest.objects[..] else { return };
    if workload.node.get(&POD).is_none() {
        return;
    }
    let record = &translator.machine.record;
    let (graph, mut notes, mut done) = (CallGraph::new(record), Notes::default(), Vec::new());
    for assignment in &record.list_assignments {
        let owner = match assignment.field {
            "Command" | "Args" | "VolumeMounts" | "Env" | "Ports" => &CONTAINER[..],
            "Volumes" => &POD[..],
            _ => continue,
        };
        let callers = graph.first_way_to(assignment.at.context).map(|call| call.context);
        if !callers.chain([assignment.at.context]).any(|context| context.activation == Some(decoder)) {
            continue;
        }
        let (at, key) = (assignment.at.site.cite(), library::key_of(assignment.field));
        // The rest of the list is the decoded text.
        let items = translator.machine.items(assignment.list);
        let is_known = |value: Value| value.as_text().is_some() || !value.fields().is_empty();
        // Of two assignments on different paths, the first is shown.
        if !items.is_empty() && items.iter().all(|item| is_known(item.value)) && !done.contains(&key) {
            let value =
                translator.node(Value::of_items(translator.machine.arena, items.iter().copied()), &at, &mut notes);
            workload
                .node
                .first_mut(owner)
                .into_iter()
                .for_each(|node| node.extend_list(&key, Field { key_at: at.clone(), value: value.clone() }));
            done.push(key);
        } else if matches!(assignment.field, "Command" | "Args") {
            notes
                .unresolved
                .push(Unresolved::new(at, "settings that are only known at install time change the arguments here"));
        }
    }
    manifest.caveats.extend(notes.unresolved);
}
