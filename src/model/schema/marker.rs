//! Marker comments such as `// +optional`, from which Kubernetes' generators work.

use crate::golang::{DeclKind, MemberDecl};
use crate::program::{Package, SourceFile, Symbol};
use crate::source::Citation;

#[derive(Clone)]
pub struct Marker {
    /// Without the `+`.
    pub text: String,
    pub at: Citation,
}

/// Those of one field, type or package, from top to bottom.
#[derive(Clone, Default)]
pub struct Markers(pub Vec<Marker>);

impl Markers {
    pub fn on_type(symbol: Symbol) -> Self {
        match &symbol.decl.kind {
            DeclKind::Type { definition, .. } => Self::above(symbol.unit.file, definition.span.start, symbol.decl.line),
            _ => Self::default(),
        }
    }

    pub fn on_member(file: &SourceFile, member: &MemberDecl) -> Self {
        Self::above(file, member.ty.span.start, member.line)
    }

    /// Those above the package clause of any of its files.
    pub fn on_package(package: &Package) -> Self {
        let mut found = Vec::new();
        for file in &package.files {
            found.extend(file.go.header().lines().zip(1..).filter_map(|(text, line)| Marker::read(file, text, line)));
        }
        Self(found)
    }

    /// Those anywhere in a package that start with `name`.
    pub fn within(package: &Package, name: &str) -> Self {
        let mut found = Vec::new();
        for file in package.files.iter().filter(|file| file.go.text().contains(name)) {
            let markers =
                file.go.text().lines().zip(1..).filter_map(|(text, line)| Marker::read(file, text.trim(), line));
            found.extend(markers.filter(|marker| marker.text.starts_with(name)));
        }
        Self(found)
    }

    /// As controller-gen has it, they are in the doc comment or in the one block of comments above that.
    fn above(file: &SourceFile, offset: u32, line: u32) -> Self {
        let before = file.go.text().get(..offset as usize).unwrap_or_default();
        let mut lines = before.rsplit('\n').skip(1).map(str::trim).zip((1..line).rev()).peekable();

        let mut found = Vec::new();
        for _block in 0..2 {
            while let Some((text, line)) = lines.next_if(|(text, _)| text.starts_with("//")) {
                found.extend(Marker::read(file, text, line));
            }
            while lines.next_if(|(text, _)| text.is_empty()).is_some() {}
        }

        found.reverse();
        Self(found)
    }

    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|marker| marker.text.as_str())
    }

    pub fn has(&self, text: &str) -> bool {
        self.texts().any(|found| found == text)
    }

    /// What follows `name=` or `name:=`, without quotes.
    pub fn value(&self, name: &str) -> Option<&str> {
        self.texts().find_map(|text| text.strip_prefix(name)?.trim_start_matches(':').strip_prefix('=')).map(unquoted)
    }

    /// Whether the kind with these markers lives outside any namespace.
    pub fn mark_cluster_scope(&self) -> bool {
        self.has("genclient:nonNamespaced") || self.resource_setting("scope") == Some("Cluster")
    }

    /// One setting of `+kubebuilder:resource:path=works,scope=Namespaced`.
    pub fn resource_setting(&self, name: &str) -> Option<&str> {
        let lists = self.texts().filter_map(|text| text.strip_prefix("kubebuilder:resource:"));
        let mut settings = lists.flat_map(|list| list.split(','));
        settings.find_map(|setting| setting.strip_prefix(name)?.strip_prefix('=')).map(unquoted)
    }
}

impl Marker {
    fn read(file: &SourceFile, comment: &str, line: u32) -> Option<Self> {
        let text = comment.strip_prefix("//")?.trim().strip_prefix('+')?;
        text.starts_with(char::is_alphabetic).then(|| Self { text: text.to_owned(), at: file.cite(line) })
    }
}

/// Without the quotes of Go or YAML around it.
pub fn unquoted(text: &str) -> &str {
    let text = text.trim();
    ['"', '`', '\''].into_iter().find_map(|quote| text.strip_prefix(quote)?.strip_suffix(quote)).unwrap_or(text)
}
