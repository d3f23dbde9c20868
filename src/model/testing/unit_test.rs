//! Go test functions, linked to code by what they and their helpers mention.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use crate::golang::{DeclKind, Expr, ExprKind};
use crate::program::{Package, Referent, Resolver, Symbol};

pub struct UnitTest<'a> {
    pub function: Symbol<'a>,
    /// Which of the subjects it mentions.
    pub uses: Vec<Symbol<'a>>,
}

/// Whether `go test` runs this declaration as a test.
pub fn is_test_function(symbol: Symbol) -> bool {
    is_test_name(symbol.name()) && matches!(symbol.decl.kind, DeclKind::Func { receiver: None, .. })
}

pub fn is_test_name(name: &str) -> bool {
    name != "TestMain" && name.strip_prefix("Test").is_some_and(|rest| !rest.starts_with(char::is_lowercase))
}

/// The tests of `package` that mention one of `subjects`, themselves or through helpers in test files. A method
/// counts where its name is selected and its type is mentioned too.
pub fn tests_mentioning<'a>(names: &Resolver<'a>, package: &'a Package, subjects: &[Symbol<'a>]) -> Vec<UnitTest<'a>> {
    let subjects = subjects.iter().copied().filter(|subject| subject.folder() == package.folder).collect_vec();
    let mut words: FxHashSet<&str> =
        subjects.iter().flat_map(|subject| [Some(subject.name()), receiver_name(*subject)]).flatten().collect();
    let makers = constructors(package, &subjects);
    words.extend(makers.iter().map(|(maker, _)| maker.name()));
    let candidates = declarations_mentioning(names, package, &mut words);

    let link = |function: Symbol<'a>| {
        let (mut symbols, mut members) = (FxHashSet::default(), FxHashSet::default());
        let mut pending = vec![function];
        while let Some(next) = pending.pop() {
            for (expr, referent) in names.references(next, |name| words.contains(name)) {
                match referent {
                    Referent::Symbol(symbol) if symbols.insert(symbol) && symbol.unit.file.is_test() => {
                        pending.push(symbol)
                    }
                    Referent::Member(name) if !is_of_testing(names, next, expr) => _ = members.insert(name),
                    _ => {}
                }
            }
        }
        let has_a = |owner: &str| {
            symbols.iter().any(|symbol| symbol.name() == owner && symbol.folder() == package.folder)
                || makers.iter().any(|(maker, made)| *made == owner && symbols.contains(maker))
        };
        let is_used = |subject: &Symbol<'a>| match receiver_name(*subject) {
            Some(owner) => members.contains(subject.name()) && has_a(owner),
            None => symbols.contains(subject),
        };
        let uses = subjects.iter().copied().filter(is_used).collect_vec();
        (!uses.is_empty()).then_some(UnitTest { function, uses })
    };
    candidates.into_iter().filter(|candidate| is_test_function(*candidate)).filter_map(link).collect()
}

/// Whether `expr` selects from a parameter of one of the testing package's types, as `t.Run` does.
fn is_of_testing<'a>(names: &Resolver<'a>, user: Symbol<'a>, expr: &Expr) -> bool {
    let ExprKind::Select(operand, _) = &expr.kind else { return false };
    let ExprKind::Local(slot, _) = operand.kind else { return false };

    let mut params = user.decl.funcs().into_iter().flat_map(|func| &func.signature.params);
    let Some(param) = params.find(|param| param.slot == Some(slot)) else { return false };
    let ty = if let ExprKind::Unary(_, pointee) = &param.ty.kind { pointee } else { &*param.ty };
    matches!(&ty.kind, ExprKind::Select(package, _) if names.import(user.unit, package) == Some("testing"))
}

/// Whether `function` has a literal of its own package's type `owner`.
fn builds(function: Symbol, owner: &str) -> bool {
    let mut is_found = false;
    function.decl.walk(&mut |expr| {
        is_found |= matches!(&expr.kind, ExprKind::Composite { ty: Some(ty), .. } if ty.identifier() == Some(owner));
        !is_found
    });
    is_found
}

fn receiver_name(symbol: Symbol<'_>) -> Option<&str> {
    Some(&symbol.decl.receiver()?.type_name)
}

/// The functions that build the receiver of one of `subjects`, each with that type's name.
fn constructors<'a>(package: &'a Package, subjects: &[Symbol<'a>]) -> Vec<(Symbol<'a>, &'a str)> {
    let owners = subjects.iter().filter_map(|subject| receiver_name(*subject)).unique();
    let building = |owner: &'a str| {
        let literal = format!("{owner}{{");
        let found = package.units().flat_map(|unit| unit.symbols_where(|text| text.contains(&literal)).collect_vec());
        found
            .filter(|symbol| symbol.decl.receiver().is_none() && builds(*symbol, owner))
            .map(|maker| (maker, owner))
            .collect_vec()
    };
    owners.flat_map(building).collect()
}

/// The declarations in test files whose text has one of `words`. The names of the helpers among them are added.
fn declarations_mentioning<'a>(
    names: &Resolver<'a>,
    package: &'a Package,
    words: &mut FxHashSet<&'a str>,
) -> Vec<Symbol<'a>> {
    loop {
        let units = package.test_units(names.program);
        let found = units
            .flat_map(|unit| unit.symbols_where(|text| words.iter().any(|word| text.contains(word))))
            .collect_vec();
        let known = words.len();
        words.extend(
            found
                .iter()
                .filter(|symbol| !is_test_function(**symbol) && symbol.name() != "_")
                .map(|helper| helper.name()),
        );
        if words.len() == known {
            return found;
        }
    }
}
