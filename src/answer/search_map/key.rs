//! What stands behind one storage key.
//!
//! The server is started once for any arguments, and once with each of its switches on. The switch with which the
//! key is not served disables it, and the code that then no longer runs is the key's own.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::rest;
use crate::answer::map::{Role, Rows};
use crate::karmada::plugin::Plugin;
use crate::karmada::search::Boundary;
use crate::model::Checkout;
use crate::model::api::authentication::{Delegation, Impersonation, has_own_token};
use crate::model::api::storage::Storage;
use crate::model::controller::condition::Condition;
use crate::model::controller::run::Run;
use crate::model::facts::{ApiCallFact, Facts};
use crate::model::process::command::{Command, Depth, LibraryFlags};
use crate::model::process::docs::FlagDocs;
use crate::model::process::flag::Flag;
use crate::model::process::startup::Startup;
use crate::model::testing::Clue;
use crate::program::Subject;
use crate::program::{
    Context, Guard, Input, LibraryCall, Record, Referent, Resolver, Shape, Site, Symbol, Type, Value,
};
use crate::wording::{excerpt, some_of};

pub struct Drawn {
    pub rows: Rows,
    pub calls: Vec<ApiCallFact>,
    /// The API group that it is served in.
    pub group: Option<String>,
}

/// The flag that disables a key, and the functions that still run when it is given.
struct Switch<'a> {
    flag: Flag<'a>,
    remaining: FxHashSet<Site<'a>>,
    /// The places that still add a hook.
    remaining_hooks: FxHashSet<Site<'a>>,
}

struct Key<'k, 'r, 'a> {
    run: &'k mut Run<'r, 'a>,
    storage: Storage<'a>,
    rows: Rows,
    /// The declarations that run only for this key.
    own: Vec<Symbol<'a>>,
}

/// The map's rows, or else the keys that there are.
pub fn draw(checkout: &Checkout, command: Command, name: &str) -> Result<Drawn, Vec<String>> {
    let mut startup = Startup::run(command, |_| false);
    let all = Storage::all(&startup.command.machine, &startup.record);
    let storage = *all
        .iter()
        .find(|storage| storage.key == name)
        .ok_or_else(|| all.iter().map(|storage| storage.key.to_owned()).collect_vec())?;
    let switch = (!storage.is_sure).then(|| switch_of(&startup, name)).flatten();
    Ok(startup.examine(&startup.process(), |run| {
        let Facts { api_calls: calls, gaps, .. } = Facts::gather(run);
        checkout.note(gaps.into_iter().chain(calls.iter().filter_map(ApiCallFact::gap_in_own_code)));
        let own = match &switch {
            Some(switch) => run
                .record
                .activations
                .iter()
                .filter(|function| !switch.remaining.contains(&function.site()))
                .map(|function| function.symbol)
                .unique()
                .collect(),
            None => rest::reached_from(run, storage),
        };
        let mut key = Key { run, storage, rows: Rows::default(), own };
        key.rows.add(
            Role::Registration,
            storage.site,
            format!("served as `{name}`{}", if storage.is_sure { ", whatever the flags" } else { "" }),
        );
        switch.iter().for_each(|switch| key.switch(checkout, switch));
        let rest::Described { group, stored_types } =
            rest::describe(key.run, storage, &mut key.rows).unwrap_or_default();
        key.code();
        key.plugins();
        key.security();
        key.tests(checkout, stored_types);
        Drawn { rows: key.rows, calls, group }
    }))
}

fn switch_of<'a>(startup: &Startup<'a>, key: &str) -> Option<Switch<'a>> {
    let Command { machine, component, flags, .. } = &startup.command;
    let is_tested =
        |flag: &&Flag<'a>| startup.record.uses_of(Input::Flag(flag.name)).any(|found| component.holds(found.site));
    let mut switches = flags.iter().filter(|flag| flag.entry.definition.type_name == Some("bool")).filter(is_tested);
    switches.find_map(|&flag| {
        let mut command =
            Command::build(machine.names.program, machine.arena, component, Depth::Whole, LibraryFlags::Skip).ok()?;
        command.flag(flag.name)?.set(&mut command.machine, Some(Value::of(Shape::Bool(true))));
        let mut without = Startup::run(command, |other| other.name == flag.name);
        let is_served =
            Storage::all(&without.command.machine, &without.record).iter().any(|storage| storage.key == key);
        (!is_served).then(|| {
            without.examine(&without.process(), |run| Switch {
                flag,
                remaining: run.record.activations.iter().map(|function| function.site()).collect(),
                remaining_hooks: hooks(run.record).map(|call| call.term.site).collect(),
            })
        })
    })
}

fn hooks<'r, 'a>(record: &'r Record<'a>) -> impl Iterator<Item = &'r LibraryCall<'a>> {
    const METHODS: [&str; 4] =
        ["AddPostStartHook", "AddPostStartHookOrDie", "AddPreShutdownHook", "AddPreShutdownHookOrDie"];
    record.library_calls.iter().filter(|call| METHODS.contains(&call.term.name))
}

/// A function whose first result is of a type that its own package declares.
fn is_constructor<'a>(names: &Resolver<'a>, symbol: Symbol<'a>) -> bool {
    let function = symbol.decl.func().filter(|_| symbol.decl.receiver().is_none());
    let result = function.and_then(|func| func.signature.results.first());
    let made = result.and_then(|result| names.declaration(Type::Written(&result.ty, symbol.unit)));
    made.is_some_and(|made| made.folder() == symbol.folder())
}

/// For code that the switch turns off: the test for nil under which it stands.
fn add_nil_test(rows: &mut Rows, context: Context) {
    let is_nil_test = |guard: &&Guard| Condition::of(guard).is_some_and(|condition| !condition.not_nil().is_empty());
    if let Some(guard) = Guard::chain(context.guards).find(is_nil_test) {
        rows.add(Role::Guard, guard.site, format!("{} carries the decision", excerpt(guard.source)));
    }
}

impl<'a> Key<'_, '_, 'a> {
    fn switch(&mut self, checkout: &Checkout, Switch { flag, remaining, remaining_hooks }: &Switch<'a>) {
        let (run, rows, input) = (&*self.run, &mut self.rows, Input::Flag(flag.name));
        rows.add(Role::Flag, flag.site(), format!("{input} disables it"));
        let line = FlagDocs::read(checkout.snapshot(), run.component).and_then(|docs| docs.line_of(flag.name));
        line.into_iter().for_each(|at| rows.cite(Role::Docs, at, input.to_string()));
        run.record.uses_of(input).for_each(|found| rows.add(Role::Guard, found.site, format!("tests {input}")));

        let is_switched = |context: Context| {
            Guard::chain(context.guards).any(|guard| guard.facts.iter().any(|fact| fact.input == input))
        };
        for call in run.record.calls.iter().filter(|call| run.component.holds(call.site) && is_switched(call.context)) {
            let Some(constructor) = call.callee.function().filter(|function| !function.is_literal()) else { continue };
            rows.add(
                Role::Initializer,
                call.site,
                format!("calls `{}`; otherwise its result stays nil", constructor.symbol.qualified_name()),
            );
            let made = constructor
                .func
                .signature
                .results
                .first()
                .map(|result| Type::Written(&result.ty, constructor.symbol.unit));
            let made = made.and_then(|ty| run.machine.names.declaration(ty));
            let fields = run
                .record
                .constructions
                .iter()
                .filter(|literal| run.component.holds(literal.site))
                .flat_map(|literal| literal.value.fields());
            for (name, value) in
                fields.filter(|(_, value)| made.is_some() && run.machine.names.declaration(value.ty) == made)
            {
                value
                    .trail
                    .steps(None)
                    .first()
                    .into_iter()
                    .for_each(|step| rows.add(Role::Propagation, step.site, format!("the pointer goes into `{name}`")));
            }
        }
        for (at, _) in run.record.registrations.iter().filter(|(at, _)| at.site == self.storage.site) {
            add_nil_test(rows, at.context);
        }

        let is_its_method = |site: Site| {
            self.own.iter().any(|own| own.decl.receiver().is_some() && std::ptr::eq(own.unit.file, site.file))
        };
        for call in hooks(run.record) {
            let Some(hook) = call.term.arg(1).alternatives(run.machine.arena).find_map(Value::function) else {
                continue;
            };
            if remaining.contains(&hook.site()) && (hook.is_literal() || !is_its_method(hook.site())) {
                continue;
            }

            let mut label = format!("hook `{}`", call.term.arg(0).as_str().unwrap_or("of unknown name"));
            match remaining_hooks.contains(&call.term.site) {
                true => label += &format!(", which is added even with {input}"),
                false => add_nil_test(rows, call.context),
            }
            rows.add(Role::Hook, call.term.site, label);
        }
    }

    /// The main functions of each file, and the calls from the controller into other parts.
    fn code(&mut self) {
        let (run, rows) = (&*self.run, &mut self.rows);
        let is_search =
            |symbol: &&Symbol| Boundary::of(&symbol.unit.file.path).is_some() && !run.component.holds(symbol.site());
        let controller = rows
            .places(Role::Initializer)
            .next()
            .and_then(|at| run.record.calls.iter().find(|call| call.site.cite() == *at)?.callee.function());
        let controller_file = controller.map(|function| &function.symbol.unit.file.path);
        let role = |symbol: Symbol| match Boundary::of(&symbol.unit.file.path) {
            _ if Some(&symbol.unit.file.path) == controller_file => Role::Controller,
            Some(Boundary::Storage) => Role::Storage,
            Some(Boundary::Registry) => Role::Type,
            Some(Boundary::Backends) => Role::Backend,
            _ if symbol.unit.file.path.is_under(Boundary::PROXY_FRAMEWORK_FOLDER) => Role::Plugin,
            _ => Role::Cache,
        };
        let by_file = self
            .own
            .iter()
            .filter(is_search)
            .sorted_by_key(|symbol| symbol.site().cite())
            .chunk_by(|symbol| &symbol.unit.file.path);
        for (_, symbols) in &by_file {
            let symbols = symbols.copied().collect_vec();
            let is_main = |symbol: &&Symbol<'a>| {
                is_constructor(&run.machine.names, **symbol)
                    || symbol.decl.func().is_some_and(|func| func.span.end - func.span.start > 400)
            };
            match role(symbols[0]) {
                role @ (Role::Controller | Role::Backend | Role::Storage) => symbols
                    .iter()
                    .filter(|symbol| is_main(symbol) || symbols.len() < 3)
                    .for_each(|symbol| rows.add(role, symbol.site(), format!("`{}`", symbol.local_name()))),
                role => rows.add(
                    role,
                    symbols[0].site(),
                    some_of(symbols.iter().map(|symbol| format!("`{}`", symbol.name())), 4),
                ),
            }
        }
        for call in &run.record.calls {
            let Some(callee) = call
                .callee
                .function()
                .map(|function| function.symbol)
                .filter(|callee| self.own.contains(callee) && is_search(&callee))
            else {
                continue;
            };
            if Some(&call.site.file.path) == controller_file
                && callee.decl.receiver().is_none()
                && callee.folder() != call.site.folder()
            {
                rows.add(role(callee), call.site, format!("the controller calls `{}`", callee.qualified_name()));
            } else if let Some(guard) = call
                .context
                .guards
                .filter(|_| role(callee) == Role::Backend && is_constructor(&run.machine.names, callee))
            {
                rows.add(
                    Role::Backend,
                    guard.site,
                    format!(
                        "`{}` {} {}",
                        callee.name(),
                        if guard.holds { "if" } else { "unless" },
                        excerpt(guard.source)
                    ),
                );
            }
        }
    }

    fn plugins(&mut self) {
        let plugins = self.run.machine.apart(Plugin::of_proxy).into_iter();
        for (position, plugin) in
            plugins.filter(|plugin| plugin.factory.is_some_and(|factory| self.own.contains(&factory))).enumerate()
        {
            let (name, order) = (
                plugin.name.unwrap_or_default(),
                plugin.order(self.run.machine).map_or("unknown".to_owned(), |order| order.to_string()),
            );
            self.rows.add(Role::PluginOrder, plugin.site, format!("{}. `{name}`, order {order}", position + 1));
            let order_method = plugin.method("Order");
            for (_, referent) in
                order_method.into_iter().flat_map(|method| self.run.machine.names.references(method, |_| true))
            {
                if let Referent::Symbol(constant) = referent {
                    self.rows.add(Role::PluginOrder, constant.site(), "its order");
                }
            }
            plugin.declaration.into_iter().for_each(|declaration| {
                self.rows.add(
                    Role::PluginOrder,
                    declaration.site(),
                    format!("its type, `{}`", declaration.qualified_name()),
                )
            });
            let accepts = plugin.method("SupportRequest");
            accepts.into_iter().for_each(|method| {
                self.rows.add(
                    Role::PluginOrder,
                    method.site(),
                    format!("which requests `{name}` takes; the first plugin to accept one serves it"),
                )
            });
        }
    }

    fn security(&mut self) {
        let (run, rows) = (&*self.run, &mut self.rows);
        for call in &run.record.library_calls {
            let done = match Delegation::applied_by(run.machine, call.term) {
                Some(Delegation::Authentication) => "authenticated",
                Some(Delegation::Authorization) => "authorized",
                Some(Delegation::Both) => "authenticated and authorized",
                None => continue,
            };
            rows.add(
                Role::Security,
                call.term.site,
                format!("requests are {done} by delegation to the Karmada API server"),
            );
        }

        // The command's functions hold the hooks of every key.
        let is_own = |context| {
            run.record
                .symbol(context)
                .is_some_and(|symbol| self.own.contains(&symbol) && !run.component.holds(symbol.site()))
        };
        let leads_from_own =
            |context: Context<'a>| is_own(context) || run.graph.first_way_to(context).any(|call| is_own(call.context));
        for made in &run.record.constructions {
            if has_own_token(run.machine, made) && leads_from_own(made.context) {
                rows.add(
                    Role::Security,
                    made.site,
                    "a client is given a bearer token of its own, and no user to act as",
                );
            }
        }

        for Impersonation { at, is_of_caller } in Impersonation::all(run.machine, run.record) {
            let Some(function) = run.record.symbol(at.context).filter(|_| is_own(at.context)) else { continue };
            let does =
                if is_of_caller { "passes the caller's identity on, by impersonation" } else { "impersonates a user" };
            rows.add(Role::Security, at.site, format!("`{}` {does}", function.name()));
        }
    }

    fn tests(&mut self, checkout: &Checkout, stored_types: Vec<Symbol<'a>>) {
        let run = &*self.run;
        let registers = run
            .record
            .registrations
            .iter()
            .filter(|(at, _)| at.site == self.storage.site)
            .filter_map(|(at, _)| run.record.symbol(at.context));
        let own = self
            .own
            .iter()
            .copied()
            .filter(|symbol| Boundary::of(&symbol.unit.file.path).is_some() && !run.component.holds(symbol.site()));
        let subjects = own.chain(registers).unique().collect_vec();
        self.rows.add_unit_tests(checkout, &subjects.iter().copied().map(Subject::of).collect_vec(), Role::UnitTest);
        let is_tested = |folder: &&str| self.rows.places(Role::UnitTest).any(|at| at.path().folder() == *folder);
        let untested =
            subjects.iter().map(|symbol| symbol.folder()).unique().filter(|folder| !is_tested(folder)).join(", ");
        self.rows
            .notes
            .extend((!untested.is_empty()).then(|| format!("No unit test mentions its code in {untested}.")));

        let clues = stored_types
            .into_iter()
            .map(Subject::of)
            .map(Clue::Declaration)
            .chain([Clue::Served(self.storage.key.to_owned())])
            .collect_vec();
        self.rows.add_specs(checkout, run.component, &clues, &[]);
    }
}
