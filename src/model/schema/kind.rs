//! The API packages of the module, and the kinds that they declare.

use itertools::Itertools;
use rayon::prelude::*;

use super::marker::Markers;
use crate::golang::{DeclKind, ExprKind};
use crate::model::Checkout;
use crate::model::api::{is_versioned, plural};
use crate::program::{DeclarationId, Form, Package, Resolver, Symbol, Type};
use crate::source::Citation;

pub(super) const META: &str = "k8s.io/apimachinery/pkg/apis/meta/v1";

/// One version of one kind: a struct that embeds `TypeMeta`.
#[derive(Clone)]
pub struct DeclaredKind {
    pub group: String,
    /// `None` for the internal twin, which an aggregated API server converts each version to.
    pub version: Option<String>,
    pub name: String,
    pub plural: String,
    /// Whether it has an object's metadata. A list, the options of a request and a webhook's message do not.
    pub is_object: bool,
    pub is_cluster_scoped: bool,
    pub is_storage_version: bool,
    pub id: DeclarationId,
    pub at: Citation,
}

/// One version of one API group, or its internal twin.
pub(super) struct ApiPackage<'a> {
    pub package: &'a Package,
    pub group: String,
}

impl DeclaredKind {
    pub fn is_same_version(&self, other: &Self) -> bool {
        (&self.group, &self.name, &self.version) == (&other.group, &other.name, &other.version)
    }

    /// Higher for a later version.
    pub fn version_rank(&self) -> impl Ord + use<> {
        version_rank(&self.id.folder)
    }
}

impl Checkout<'_> {
    /// Every version of every kind, by folder and line. Only their own declarations are parsed.
    pub fn declared_kinds(&self) -> Vec<DeclaredKind> {
        let names = Resolver::new(self.program);
        ApiPackage::all(self).iter().flat_map(|package| package.kinds(&names)).collect()
    }
}

impl<'a> ApiPackage<'a> {
    pub fn all(checkout: &Checkout<'a>) -> Vec<Self> {
        let program = checkout.program;
        let roots = checkout.profile().generators.api_folders.iter();
        let folders = roots.flat_map(|root| program.folders_from(root)).collect_vec();

        folders.par_iter().filter_map(|folder| Self::new(&Resolver::new(program), program.package(folder))).collect()
    }

    /// `None` for a package that names no group.
    pub fn new(names: &Resolver<'a>, package: &'a Package) -> Option<Self> {
        let markers = Markers::on_package(package);
        let group = markers.value("groupName").or_else(|| group_constant(names, package))?.to_owned();
        Some(Self { package, group })
    }

    pub fn version(&self) -> Option<&'a str> {
        self.package.folder.rsplit('/').next().filter(|name| is_versioned(name))
    }

    pub fn kinds(&self, names: &Resolver<'a>) -> Vec<DeclaredKind> {
        let is_candidate = |text: &str| text.starts_with("type") && text.contains("TypeMeta");
        let candidates = self.package.units().flat_map(|unit| unit.symbols_where(is_candidate));

        candidates.filter(|symbol| embeds(names, *symbol, "TypeMeta")).map(|symbol| self.kind(names, symbol)).collect()
    }

    fn kind(&self, names: &Resolver<'a>, symbol: Symbol<'a>) -> DeclaredKind {
        let (markers, name) = (Markers::on_type(symbol), symbol.name());
        DeclaredKind {
            group: self.group.clone(),
            version: self.version().map(str::to_owned),
            name: name.to_owned(),
            plural: markers.resource_setting("path").map_or_else(|| plural(&name.to_lowercase()), str::to_owned),
            is_object: embeds(names, symbol, "ObjectMeta"),
            is_cluster_scoped: markers.mark_cluster_scope(),
            is_storage_version: markers.has("kubebuilder:storageversion"),
            id: DeclarationId::of(symbol),
            at: symbol.site().cite(),
        }
    }
}

/// The folder of an API group, for that of one of its versions or of their internal twin.
pub fn group_folder(folder: &str) -> &str {
    folder.rsplit_once('/').filter(|_| is_versioned(folder)).map_or(folder, |(group, _)| group)
}

/// Kubernetes' order of versions, for the folder of one: `v1alpha2`, `v1beta1`, `v1`, `v2`. An internal twin is lowest.
pub(super) fn version_rank(folder: &str) -> Option<(usize, u32, u32)> {
    let version = folder.rsplit('/').next()?.strip_prefix('v')?;
    let stability = ["alpha", "beta", ""].into_iter().position(|word| version.contains(word))?;

    let mut numbers = version.split(char::is_alphabetic).filter_map(|digits| digits.parse().ok());
    Some((stability, numbers.next()?, numbers.next().unwrap_or(0)))
}

/// By the convention that an API package declares its `GroupName`.
fn group_constant<'a>(names: &Resolver<'a>, package: &'a Package) -> Option<&'a str> {
    let constant = names.declared_in(&package.import_path, "GroupName")?;
    let DeclKind::Value { value: Some(value), .. } = &constant.decl.kind else { return None };
    if let ExprKind::Str(group) = &value.kind { Some(group) } else { None }
}

fn embeds<'a>(names: &Resolver<'a>, symbol: Symbol<'a>, meta_type: &str) -> bool {
    let Form::Struct(members, unit) = names.underlying(Type::Named(symbol)) else { return false };
    let mut embedded = members.iter().filter(|member| member.is_embedded);
    embedded.any(|member| names.type_name(Type::Written(&member.ty, unit)) == Some((META, meta_type)))
}
