//! The types and functions that a history defines.

use std::sync::Arc;

use forewarn_base::Location;
use forewarn_sql::ast::{Mentions, Volatility};
use smol_str::SmolStr;

use super::{Catalog, DataType, Dependency, Expression, Id, Origin, qualified};

#[derive(Clone, Debug)]
pub(crate) struct UserType {
    pub id: Id,
    pub schema: SmolStr,
    pub name: SmolStr,
    pub kind: TypeKind,
    pub origin: Origin,
    pub uncertain: bool,
}

#[derive(Clone, Debug)]
pub(crate) enum TypeKind {
    Enum(Vec<SmolStr>),
    Domain(Box<Domain>),
    /// A composite, range or base type, with the statement that made it.
    Other(SmolStr),
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Domain {
    pub base: DataType,
    pub not_null: bool,
    pub default: Option<(Expression, Volatility)>,
    pub checks: Vec<(SmolStr, Expression)>,
}

#[derive(Clone, Debug)]
pub(crate) struct Function {
    pub id: Id,
    pub schema: SmolStr,
    pub name: SmolStr,
    pub inputs: Vec<DataType>,
    pub input_names: Vec<SmolStr>,
    /// How many arguments a call may have.
    pub arity: std::ops::RangeInclusive<usize>,
    pub returns: DataType,
    pub returns_set: bool,
    pub volatility: Volatility,
    /// That of its body, where PostgreSQL puts the body in place of a call.
    pub inlined_volatility: Option<Volatility>,
    /// What the engine knows it to depend on.
    pub uses: Vec<Dependency>,
    pub mentions: Arc<Mentions>,
    pub definition: SmolStr,
    pub origin: Origin,
}

impl UserType {
    pub fn label(&self) -> String {
        qualified(&self.schema, &self.name)
    }

    pub fn at(&self) -> &Location {
        &self.origin.at
    }

    pub fn domain(&self) -> Option<&Domain> {
        match &self.kind {
            TypeKind::Domain(domain) => Some(domain),
            _ => None,
        }
    }

    pub fn labels(&self) -> Option<&[SmolStr]> {
        match &self.kind {
            TypeKind::Enum(labels) => Some(labels),
            _ => None,
        }
    }
}

impl Function {
    pub fn label(&self) -> String {
        let inputs: Vec<String> = self.inputs.iter().map(DataType::to_string).collect();
        format!("{}({})", qualified(&self.schema, &self.name), inputs.join(", "))
    }
}

impl Catalog {
    pub(crate) fn user_type(&self, ty: &DataType) -> Option<&Arc<UserType>> {
        self.types.get(&ty.user?)
    }

    /// The domain that a type is, and then the domains under that.
    pub(crate) fn domains<'a>(
        &'a self,
        ty: &DataType,
    ) -> impl Iterator<Item = &'a Domain> + use<'a> {
        let domain = |ty: &DataType| self.user_type(ty).filter(|_| !ty.array)?.domain();
        std::iter::successors(domain(ty), move |outer| domain(&outer.base))
    }

    /// The type under any domains.
    pub(crate) fn base_type(&self, ty: &DataType) -> DataType {
        self.domains(ty).last().map_or(ty, |it| &it.base).clone()
    }

    pub(crate) fn is_constrained_domain(&self, ty: &DataType) -> bool {
        self.domains(ty).any(|it| it.not_null || !it.checks.is_empty())
    }

    pub(crate) fn put_function(&mut self, function: Function) {
        let id = function.id;
        self.functions.insert(id, function);
        self.tag_function(id);
    }

    pub(crate) fn put_type(&mut self, ty: UserType) {
        let id = ty.id;
        self.types.insert(id, ty);
        self.tag_type(id);
    }

    pub(crate) fn edit_function(&mut self, id: Id, change: impl FnOnce(&mut Function)) {
        if let Some(function) = self.functions.get_mut(&id) {
            change(function);
            self.tag_function(id);
        }
    }

    pub(crate) fn edit_type(&mut self, id: Id, change: impl FnOnce(&mut UserType)) {
        if let Some(ty) = self.types.get_mut(&id) {
            change(ty);
            self.tag_type(id);
        }
    }
}
