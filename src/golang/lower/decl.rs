//! Functions, types, variables and constants.

use std::mem::take;
use std::sync::Arc;

use super::{Children, LocalName, Lowering};
use crate::golang::parse::TreeNode;
use crate::golang::syntax::*;

/// One line of a `var` or `const` declaration.
pub struct ValueSpec<'t> {
    pub names: Vec<TreeNode<'t>>,
    pub ty: Option<TreeNode<'t>>,
    pub values: Vec<TreeNode<'t>>,
}

impl<'t> Lowering<'t> {
    pub(super) fn top_level(&mut self, root: TreeNode<'t>) {
        for node in self.members(Some(root)) {
            match node.kind() {
                "type_declaration" => self.top_level(node),
                "function_declaration" | "method_declaration" => self.func_decl(node),
                "type_spec" | "type_alias" => {
                    let (name, definition, core) = self.type_spec(node);
                    let is_alias = node.kind() == "type_alias";
                    self.emit(name, self.line(node), DeclKind::Type { definition, is_alias, core });
                }
                "var_declaration" | "const_declaration" => self.value_decls(node),
                _ => {}
            }
        }
    }

    fn emit(&mut self, name: &str, line: u32, kind: DeclKind) {
        let reassigned = take(&mut self.reassigned).into();
        self.output.decls.push(Decl { name: name.into(), line, kind, reassigned });
    }

    fn func_decl(&mut self, node: TreeNode<'t>) {
        let parts = self.children(node);
        let kind = self.scoped(|this| {
            let mut type_parameters = this.type_parameters(&parts);
            let receiver = this.members(parts.field("receiver")).first().map(|receiver| this.receiver(*receiver));
            let in_scope = this.scope.iter().filter(|(_, binding)| matches!(binding, LocalName::TypeParameter(_)));
            type_parameters.resize_with(in_scope.count(), || None);

            let mut func = this.func(node, &parts);
            func.signature.type_parameters = type_parameters.into();
            DeclKind::Func { receiver, func }
        });
        self.emit(self.source_of(parts.field("name")), self.line(node), kind);
    }

    fn receiver(&mut self, node: TreeNode<'t>) -> Receiver {
        let parts = self.children(node);
        let ty = self.source_of(parts.field("type"));
        let (type_name, parameters) = ty.split_once('[').unwrap_or((ty, ""));
        self.declare_type_parameters(parameters.split([',', ']']).map(str::trim).filter(|name| !name.is_empty()));
        Receiver {
            slot: self.declare(self.source_of(parts.field("name"))),
            type_name: type_name.trim_start_matches('*').trim().into(),
            is_pointer: ty.starts_with('*'),
        }
    }

    /// Declares them, and gives the core type of each.
    fn type_parameters(&mut self, owner: &Children<'t>) -> Vec<Option<Expr>> {
        let mut declared = Vec::new();
        for parameter in self.members(owner.field("type_parameters")) {
            let parts = self.children(parameter);
            declared.extend(parts.fields("name").map(|name| (self.source(name), parts.field("type"))));
        }

        self.declare_type_parameters(declared.iter().map(|(name, _)| *name));
        declared.into_iter().map(|(_, constraint)| self.core_type(constraint?)).collect()
    }

    fn declare_type_parameters(&mut self, names: impl Iterator<Item = &'t str>) {
        self.scope.extend(names.enumerate().map(|(position, name)| (name, LocalName::TypeParameter(position))));
    }

    /// The part of a constraint from which other type parameters can be inferred.
    fn core_type(&mut self, constraint: TreeNode<'t>) -> Option<Expr> {
        match constraint.kind() {
            "pointer_type" | "slice_type" | "map_type" | "generic_type" => Some(self.expr(constraint)),
            "type_constraint" | "type_elem" | "negated_type" | "interface_type" => {
                let members = self.members(Some(constraint));
                self.nested(constraint, |this| members.into_iter().find_map(|member| this.core_type(member)))?
            }
            _ => None,
        }
    }

    pub fn func(&mut self, node: TreeNode<'t>, parts: &Children<'t>) -> Func {
        self.scoped(|this| {
            let outer = this.scope.len();
            let signature = this.signature(parts, true);
            let mut body = Vec::new();
            // Parameters belong to the body's own block, so `x, err :=` reuses a named result.
            this.statements(parts.field("body"), outer, &mut body);
            Func { signature, body: body.into(), span: this.span(node) }
        })
    }

    pub fn signature(&mut self, parts: &Children<'t>, binds: bool) -> Signature {
        let listed = self.members(parts.field("parameters"));
        let is_variadic = listed.last().is_some_and(|last| last.kind() == "variadic_parameter_declaration");
        let params = self.parameters(listed);
        let results = match parts.field("result") {
            Some(ty) if ty.kind() != "parameter_list" => vec![("", Arc::new(self.expr(ty)))],
            list => {
                let listed = self.members(list);
                self.parameters(listed)
            }
        };

        // Bound last: in `func(config *config.Config)` the type still means the import.
        let (params, results) = (self.bind(params, binds), self.bind(results, binds));
        Signature { type_parameters: List::default(), params, results, is_variadic }
    }

    fn bind(&mut self, list: Vec<(&'t str, Arc<Expr>)>, binds: bool) -> List<Param> {
        let mut params = Vec::with_capacity(list.len());
        for (name, ty) in list {
            let slot = if binds { self.declare(name) } else { None };
            params.push(Param { slot, name: name.into(), ty });
        }
        params.into()
    }

    fn parameters(&mut self, listed: Vec<TreeNode<'t>>) -> Vec<(&'t str, Arc<Expr>)> {
        let mut params = Vec::new();
        for node in listed {
            let parts = self.children(node);
            let mut ty = self.required(parts.field("type"), node);
            if node.kind() == "variadic_parameter_declaration" {
                ty = Expr { span: ty.span, kind: ExprKind::SliceType(Box::new(ty)) };
            }
            let ty = Arc::new(ty);
            params.extend(parts.fields("name").map(|name| (self.source(name), ty.clone())));
            if parts.field("name").is_none() {
                params.push(("", ty));
            }
        }
        params
    }

    /// Its name, its definition, and its core type if it is a generic constraint.
    pub(super) fn type_spec(&mut self, spec: TreeNode<'t>) -> (&'t str, Expr, Option<Expr>) {
        let parts = self.children(spec);
        self.scoped(|this| {
            let is_generic = !this.type_parameters(&parts).is_empty();
            let constraint = parts.field("type").filter(|ty| is_generic && ty.kind() == "interface_type");
            let core = constraint.and_then(|constraint| this.core_type(constraint));
            (this.source_of(parts.field("name")), this.required(parts.field("type"), spec), core)
        })
    }

    pub(super) fn value_specs(&mut self, declaration: TreeNode<'t>) -> Vec<ValueSpec<'t>> {
        let mut nodes = self.members(Some(declaration));
        if nodes.first().is_some_and(|first| first.kind() == "var_spec_list") {
            nodes = self.members(Some(nodes[0]));
        }
        let mut specs: Vec<ValueSpec> = Vec::new();
        for node in nodes {
            let parts = self.children(node);
            let names = parts.fields("name").collect();
            let (ty, values) = match (parts.field("value"), specs.last()) {
                (None, Some(above)) if node.kind() == "const_spec" => (above.ty, above.values.clone()),
                (list, _) => (parts.field("type"), self.members(list)),
            };
            specs.push(ValueSpec { names, ty, values });
        }
        specs
    }

    fn value_decls(&mut self, declaration: TreeNode<'t>) {
        let is_const = declaration.kind() == "const_declaration";
        for (iota, spec) in self.value_specs(declaration).into_iter().enumerate() {
            self.iota = iota as i64;
            for (index, name) in spec.names.iter().enumerate() {
                let (position, result) = if spec.values.len() == 1 { (0, index) } else { (index, 0) };
                let ty = spec.ty.map(|ty| self.expr(ty));
                let value = spec.values.get(position).map(|value| self.expr(*value));
                self.emit(self.source(*name), self.line(*name), DeclKind::Value { ty, value, result, is_const });
            }
        }
    }
}
