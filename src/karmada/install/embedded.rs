//! YAML in Go strings: plain, a template, or the format of a `Sprintf`.

use itertools::Itertools;

use super::library;
use super::typed::{Translation, Translator};
use crate::golang::{BinaryOp, Expr, ExprKind};
use crate::manifest::{Field, Manifest};
use crate::model::install::unread_manifest;
use crate::program::library::sprintf;
use crate::program::{ActivationId, CallGraph, Machine, Site, Symbol, Unit, Value};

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

fn has_objects(text: &str) -> bool {
    text.contains("\nkind: ") && text.contains("apiVersion: ")
}

fn starts_object(text: &str) -> bool {
    text.contains("apiVersion: ") || text.contains("\nmetadata:")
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
    directives.map(|(_, line)| unread_manifest(unit.file.cite(line), "embedded files are not read")).collect()
}

impl<'a> Yaml<'a> {
    pub fn read(&self, translator: &Translator<'_, 'a>) -> Manifest {
        if self.is_piece {
            unread_manifest(self.site.cite(), "YAML that is joined from several texts is not read")
        } else if ["{{ .", "{{.", "{{-"].iter().any(|action| self.text.contains(action)) {
            self.read_template(translator)
        } else {
            let text = self.formatted(translator.machine).unwrap_or(self.text);
            Manifest::from_yaml(text, &self.site.file.path, self.site.line)
        }
    }

    fn is(&self, value: &Value<'a>) -> bool {
        value.as_text().is_some_and(|text| text.site == self.site && text.text == self.text)
    }

    /// What the first `Sprintf` with this format gives.
    fn formatted(&self, machine: &Machine<'a>) -> Option<&'a str> {
        let calls = machine.record.library_calls.iter().filter(|call| call.term.name == "Sprintf");
        let args =
            calls.filter_map(|call| call.term.args).find(|args| args.first().is_some_and(|first| self.is(first)))?;
        Some(sprintf(machine, self.site, args)?.as_text()?.text)
    }

    /// A template is handed to a helper together with its data.
    fn read_template(&self, translator: &Translator<'_, 'a>) -> Manifest {
        let first_use = translator.machine.record.calls.iter().find_map(|call| {
            let (_, data) = call.args.iter().tuple_windows().find(|(text, _)| self.is(text))?;
            Some((call.context.activation, translator.data(*data)))
        });
        let (decoder, data) = first_use.unwrap_or((None, serde_json::json!({})));

        let mut manifest = Manifest::from_template(self.text, &self.site.file.path, self.site.line, &data);
        if let Some(decoder) = decoder {
            add_later_items(translator, decoder, &mut manifest);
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

    let machine = translator.machine;
    let (graph, mut translation, mut done) = (CallGraph::new(&machine.record), Translation::default(), Vec::new());
    for assignment in &machine.record.list_assignments {
        let Some(owner) = owner_of(assignment.field) else { continue };
        let callers = graph.first_way_to(assignment.at.context).map(|call| call.context);
        if !callers.chain([assignment.at.context]).any(|context| context.activation == Some(decoder)) {
            continue;
        }

        // The rest of the list is the decoded text.
        let items = machine.items(assignment.list);
        let are_known = !items.is_empty() && items.iter().all(|item| is_known(item.value));

        // Of two assignments on different paths, the first is shown.
        let (at, key) = (assignment.at.site.cite(), library::key_of(assignment.field));
        if are_known && !done.contains(&key) {
            let value = translator.node(Value::from_items(machine.arena, items.iter().copied()), &at, &mut translation);
            if let Some(node) = workload.node.first_mut(owner) {
                node.extend_list(&key, Field { key_at: at, value });
            }
            done.push(key);
        } else if matches!(assignment.field, "Command" | "Args") {
            translation.note(&at, "settings that are only known at install time change the arguments here");
        }
    }
    manifest.caveats.extend(translation.unresolved);
}

/// The path in a workload to what has the list with this Go name.
fn owner_of(list: &str) -> Option<&'static [&'static str]> {
    match list {
        "Command" | "Args" | "VolumeMounts" | "Env" | "Ports" => Some(&CONTAINER),
        "Volumes" => Some(&POD),
        _ => None,
    }
}

fn is_known(item: Value) -> bool {
    item.as_text().is_some() || !item.fields().is_empty()
}
