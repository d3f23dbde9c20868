//! A Go file whose declarations are parsed one by one, when first asked for.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, PoisonError};

use super::error::{ParseFault, SyntaxError};
use super::import::Import;
use super::lower::Lowered;
use super::outline::Declares;
use super::parts::Parts;
use super::syntax::{Decl, Span};
use super::token::strings;

/// One reader's use of a file. Readers share what is parsed, but each has only the errors of the parts that it used.
pub struct GoFile {
    parts: Arc<Parts>,
    errors: Mutex<BTreeSet<SyntaxError>>,
}

/// A top-level declaration, or a group of them in brackets.
#[derive(Clone, Copy)]
pub struct Outlined<'f> {
    pub declares: Declares,
    pub line: u32,
    pub text: &'f str,
    /// The name of a method's receiver type; otherwise empty.
    pub receiver: &'f str,
    file: &'f str,
    names: &'f [std::ops::Range<usize>],
}

impl<'f> Outlined<'f> {
    /// How many it has after its first.
    pub fn further_lines(self) -> u32 {
        self.text.trim_end().matches('\n').count() as u32
    }

    pub fn names(self) -> impl Iterator<Item = &'f str> {
        self.names.iter().map(move |name| &self.file[name.clone()])
    }
}

impl GoFile {
    pub fn new(text: String) -> Self {
        Self::sharing(Arc::new(Parts::new(text, || None)))
    }

    pub fn sharing(parts: Arc<Parts>) -> Self {
        let file = Self { parts, errors: Mutex::default() };
        if !file.parts.is_balanced {
            // The outline is a guess here, so the parser has to find the line at fault.
            file.decls().count();
        }
        file
    }

    pub fn text(&self) -> &str {
        &self.parts.text
    }

    pub fn source(&self, span: Span) -> &str {
        self.parts.text.get(span.start as usize..span.end as usize).unwrap_or_default()
    }

    /// The comments above the package clause.
    pub fn header(&self) -> &str {
        &self.parts.text[..self.parts.outline.first().map_or(0, |part| part.bytes.start)]
    }

    /// By the convention at <https://go.dev/s/generatedcode>.
    pub fn is_generated(&self) -> bool {
        self.header().lines().any(|line| line.starts_with("// Code generated ") && line.ends_with(" DO NOT EDIT."))
    }

    pub fn package_name(&self) -> Option<&str> {
        let clause = self.parts.outline.first().filter(|part| part.declares == Declares::Package)?;
        Some(&self.parts.text[clause.names.first()?.clone()])
    }

    pub fn imports(&self) -> impl Iterator<Item = &Import> {
        self.parts.imports().iter()
    }

    /// The text of the import declarations, for ruling a file out quickly.
    pub fn import_text(&self) -> impl Iterator<Item = &str> {
        self.parts.import_text()
    }

    /// Each name that a part may declare: the part's index, what it declares, its receiver type, and the name.
    pub fn candidates(&self) -> impl Iterator<Item = (usize, Declares, &str, &str)> {
        let declaring = self.parts.outline.iter().enumerate().filter(|(_, part)| part.declares != Declares::Package);
        declaring.flat_map(move |(index, part)| {
            let receiver = &self.parts.text[part.receiver.clone()];
            part.names.iter().map(move |name| (index, part.declares, receiver, &self.parts.text[name.clone()]))
        })
    }

    /// Empty unless the part is a method.
    pub fn receiver_of(&self, index: usize) -> &str {
        &self.parts.text[self.parts.outline[index].receiver.clone()]
    }

    pub fn part(&self, index: usize) -> &[Decl] {
        &self.lowered(index).decls
    }

    pub fn decls_at(&self, offset: usize) -> &[Decl] {
        self.parts.outline.iter().position(|part| part.bytes.contains(&offset)).map_or(&[], |index| self.part(index))
    }

    /// Each string literal with its offset, found without parsing.
    pub fn strings(&self) -> impl Iterator<Item = (usize, String)> {
        strings(&self.parts.text).map(|(range, value)| (range.start, value))
    }

    /// The top-level declarations, without parsing.
    pub fn outline(&self) -> impl Iterator<Item = Outlined<'_>> {
        let all = (0..self.parts.outline.len()).map(|index| self.outlined(index));
        all.filter(|part| !matches!(part.declares, Declares::Package | Declares::Imports))
    }

    pub fn outlined(&self, index: usize) -> Outlined<'_> {
        let part = &self.parts.outline[index];
        Outlined {
            declares: part.declares,
            line: part.line,
            text: &self.parts.text[part.bytes.clone()],
            receiver: &self.parts.text[part.receiver.clone()],
            file: &self.parts.text,
            names: &part.names,
        }
    }

    pub fn decls(&self) -> impl Iterator<Item = &Decl> {
        self.decls_where(|_| true)
    }

    /// The declarations of the parts whose text passes `may_matter`. The other parts are not parsed.
    pub fn decls_where(&self, may_matter: impl Fn(&str) -> bool) -> impl Iterator<Item = &Decl> {
        let chosen = (0..self.parts.outline.len())
            .filter(move |&index| may_matter(&self.parts.text[self.parts.outline[index].bytes.clone()]));
        chosen.flat_map(|index| self.part(index))
    }

    /// The faults of the parts used so far, and of the file as a whole.
    pub fn errors(&self) -> Vec<SyntaxError> {
        let mut errors = Vec::from_iter(self.errors.lock().unwrap_or_else(PoisonError::into_inner).clone());
        if self.package_name().is_none() {
            errors.push(SyntaxError { line: 0, what: ParseFault::NoPackage });
        } else if errors.is_empty() && !self.parts.is_balanced {
            errors.push(SyntaxError { line: 0, what: ParseFault::NotClosed });
        }
        errors
    }

    fn lowered(&self, index: usize) -> &Lowered {
        let lowered = self.parts.lowered(index);
        if let Some(error) = lowered.error {
            self.errors.lock().unwrap_or_else(PoisonError::into_inner).insert(error);
        }
        lowered
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::golang::{DeclKind, ExprKind};

    const SAMPLE: &str = r#"// A header with func in it.
package sample

import (
	"fmt"
	alias "example.test/context" // a comment
)

const (
	first, second = iota, iota * 10
	third, fourth
)

var text = `
func hidden() {
`

var handler =
	func(a, b int) {}

type (
	Pair[K comparable, V any] struct{ key K; value V }
	Other = Pair[string, int]
)

/* func commented() {} */
func (p *Pair[K, V]) Get(brace rune) (V, bool) {
	if brace == '}' || brace == '\'' {
		fmt.Println("}\"", new(1+2), new([]int), new(chan *int), new(true))
	}
	return p.value, true
}

func a() {}; func b() *[]int { return new([]int{1}) }
"#;

    fn names(file: &GoFile) -> Vec<(String, u32)> {
        file.decls().map(|decl| (decl.name.to_string(), decl.line)).collect()
    }

    #[test]
    fn every_declaration_is_found_on_its_line() {
        let file = GoFile::new(SAMPLE.to_owned());
        let expected = [
            ("first", 10),
            ("second", 10),
            ("third", 11),
            ("fourth", 11),
            ("text", 14),
            ("handler", 18),
            ("Pair", 22),
            ("Other", 23),
            ("Get", 27),
            ("a", 34),
            ("b", 34),
        ];
        assert_eq!(names(&file), expected.map(|(name, line)| (name.to_owned(), line)));
        assert_eq!(file.errors(), []);
        for (name, _) in expected {
            assert!(file.candidates().any(|(.., candidate)| candidate == name), "{name}");
        }
        assert!(file.candidates().any(|(_, _, receiver, name)| (receiver, name) == ("Pair", "Get")));
        let imports: Vec<_> = file.imports().map(|import| (import.alias.as_deref(), &*import.path)).collect();
        assert_eq!(imports, [(None, "fmt"), (Some("alias"), "example.test/context")]);
    }

    #[test]
    fn a_name_before_a_bracket_need_not_be_called() {
        let file = GoFile::new("package p\nfunc f(a(int)) { var b(T); _ = make(chan T)(g(1)) }\n".to_owned());
        let mut seen = Vec::new();
        file.decls().next().unwrap().walk(&mut |expr| {
            seen.extend(expr.identifier().map(str::to_owned));
            true
        });
        assert_eq!(file.errors(), []);
        assert!(seen.ends_with(&["T", "g"].map(str::to_owned)), "{seen:?}");
    }

    #[test]
    fn a_constant_without_a_value_repeats_the_one_above() {
        let file = GoFile::new(SAMPLE.to_owned());
        let third = file.decls().find(|decl| &*decl.name == "third").unwrap();
        assert!(
            matches!(&third.kind, DeclKind::Value { value: Some(value), .. } if matches!(value.kind, ExprKind::Int(1)))
        );
    }

    #[test]
    fn crlf_changes_nothing() {
        let file = GoFile::new(SAMPLE.replace('\n', "\r\n"));
        assert_eq!(names(&file), names(&GoFile::new(SAMPLE.to_owned())));
        assert_eq!(file.errors(), []);
    }

    #[test]
    fn an_open_brace_costs_only_its_own_function() {
        let file =
            GoFile::new("package p\n\nfunc broken() {\n\tif x {\n}\n\nvar kept = 1\n\nfunc whole() {}\n".to_owned());
        assert!(names(&file).ends_with(&[("kept".to_owned(), 7), ("whole".to_owned(), 9)]));
        assert!(matches!(file.errors()[..], [SyntaxError { line: 3..=5, .. }]), "{:?}", file.errors());
    }

    #[test]
    fn deep_nesting_is_refused() {
        let file = GoFile::new(format!("package p\nvar x = {}1{}\n", "f(".repeat(5000), ")".repeat(5000)));
        assert_eq!(names(&file), [("x".to_owned(), 2)]);
        assert!(file.errors()[0].what == ParseFault::TooDeep);
    }

    #[test]
    fn no_edit_causes_a_panic_or_an_error_on_a_blank_line() {
        let mut random = fastrand::Rng::with_seed(2);
        for _ in 0..300 {
            let mut text = SAMPLE.to_owned();
            let start = random.usize(..text.len());
            let end = (start + random.usize(..40)).min(text.len());
            text.replace_range(start..end, ["", "{", "\"", "`", "/*", ")", "\nfunc ", "é", "\\"][random.usize(..9)]);
            let file = GoFile::new(text);
            file.decls().for_each(|decl| decl.walk(&mut |_| true));
            for error in file.errors().iter().filter(|error| error.line > 0) {
                assert!(!file.text().lines().nth(error.line as usize - 1).unwrap().trim().is_empty());
            }
        }
    }
}
