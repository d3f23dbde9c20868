//! The frames of a stack trace that are in the module's own code, whatever folder it was built in.

use super::literal::Literals;
use super::{Emitter, Fit};
use crate::golang::{Declares, GoFile, Outlined};
use crate::program::{Program, Unit};
use crate::supplied::log::StackFrame;

pub struct OwnFrame<'t> {
    pub frame: &'t StackFrame,
    /// Its line, or else its function's declaration. `None` where this revision lacks the function.
    pub emitter: Option<Emitter>,
    /// Whether the line is in the function that the frame names.
    pub fits: bool,
}

impl<'t> OwnFrame<'t> {
    /// `None` for a library's frame.
    pub(super) fn find(program: &Program, literals: &Literals, frame: &'t StackFrame) -> Option<Self> {
        let named = literals.units().filter(|unit| is_built_from(frame, unit.file.path.as_str()));
        let unit = named.max_by_key(|unit| unit.file.path.as_str().len());
        if let Some(emitter) = unit.and_then(|unit| at_line(unit, frame)) {
            return Some(Self { frame, emitter: Some(emitter), fits: true });
        }

        // A fork's module has another name, so a file that declares the function counts too.
        let folder = program.own_folder(frame.package()).filter(|_| frame.place.file.ends_with(".go"));
        let folder = folder.as_deref();
        let package = literals.units().filter(|unit| Some(unit.file.path.folder()) == folder);
        let emitter = unit.into_iter().chain(package).find_map(|unit| at_declaration(unit, frame));

        // A closure that was inlined has its caller's package, and its own file. Generated files are not searched.
        let is_in_package =
            folder.is_some_and(|folder| is_built_from(frame, &format!("{folder}/{}", frame.place.file_name())));
        let is_generated = folder
            .is_some_and(|folder| program.package(folder).units().any(|unit| is_generated_at(unit, frame)))
            || frame.place.file_name().starts_with("zz_generated");
        let is_own = if folder.is_some() { is_in_package && !is_generated } else { emitter.is_some() };
        is_own.then_some(Self { frame, emitter, fits: false })
    }
}

fn is_generated_at(unit: Unit, frame: &StackFrame) -> bool {
    unit.file.is_generated && unit.file.path.name() == frame.place.file_name()
}

/// Whether the frame's file is the one at `path` in some checkout, and not a library's that ends alike.
pub fn is_built_from(frame: &StackFrame, path: &str) -> bool {
    let Some(root) = frame.place.file.strip_suffix(path) else { return false };
    (root.is_empty() || root.ends_with('/')) && !root.contains("vendor/")
}

/// The declaration that the frame's line is in, if that is code of the function which the frame names.
pub fn holder<'f>(file: &'f GoFile, frame: &StackFrame) -> Option<Outlined<'f>> {
    let part = file.outline().take_while(|part| part.line <= frame.place.line).last()?;
    let code = part.text.lines().nth((frame.place.line - part.line) as usize)?.trim();

    // The closures of a variable's value are named for the package's initialization.
    let is_of_variable = part.declares == Declares::Values && matches!(frame.names().first(), Some(&("init" | "glob")));
    let is_named = frame.function.is_empty() || is_of_variable || declares(part, frame);
    (is_named && !code.is_empty() && !code.starts_with("//")).then_some(part)
}

/// A closure's name has that of the function that it is written in, after those that this was inlined into.
pub fn declares(part: Outlined, frame: &StackFrame) -> bool {
    let names = frame.names();
    let is_closure = |name: &&str| {
        let kind = name.trim_end_matches(|c: char| c.is_ascii_digit());
        kind == "fm" || kind.len() < name.len() && ["", "func", "gowrap", "deferwrap", "range"].contains(&kind)
    };
    let Some(last) = names.iter().rposition(|name| !is_closure(name)) else { return false };

    let has_receiver = match part.receiver {
        "" => last == 0 || last + 1 < names.len(),
        receiver => last > 0 && names[last - 1] == receiver,
    };
    has_receiver
        && matches!(part.declares, Declares::Func | Declares::Method)
        && part.names().any(|name| name == names[last])
}

fn at_line(unit: Unit, frame: &StackFrame) -> Option<Emitter> {
    emitter(unit, holder(&unit.file.go, frame)?, frame.place.line, frame)
}

fn at_declaration(unit: Unit, frame: &StackFrame) -> Option<Emitter> {
    let part = unit.file.go.outline().find(|part| declares(*part, frame))?;
    emitter(unit, part, part.line, frame)
}

fn emitter(unit: Unit, part: Outlined, line: u32, frame: &StackFrame) -> Option<Emitter> {
    let symbols = unit.symbols_where(|text| std::ptr::eq(text, part.text));
    let function = symbols.filter(|symbol| symbol.decl.line <= line).last()?;

    let text = if frame.function.is_empty() { function.qualified_name() } else { frame.short_function().to_owned() };
    Some(Emitter { at: unit.file.cite(line), fit: Fit::Frame, text, function: function.site().cite() })
}
