//! Building and removing catalog entries, in the ways that all engines share.

use std::sync::Arc;

use forewarn_base::TextRange;
use forewarn_sql::ast::{
    ColumnDef, ConstraintDef, CreateFunction, CreateTrigger, CreateView, Expr, ForeignKeyDef,
    IndexDef, IndexKey, Name, Path, Persistence, Volatility,
};
use smol_str::SmolStr;

use crate::catalog::{
    Attachment, Column, Constraint, ConstraintKind, DataType, Dependency, Expression, ForeignKey,
    Function, Id, Index, Key, Origin, Relation, RelationKind, TEMPORARY_SCHEMA,
};
use crate::effects::{Cause, EffectKind};
use crate::replay::Context;
use crate::resolve::{Field, Fields, Resolver};

impl Context<'_> {
    /// Adds an empty relation. None if its name is taken.
    pub fn create_relation(
        &mut self,
        path: &Path,
        kind: RelationKind,
        persistence: Persistence,
        if_not_exists: bool,
    ) -> Option<Id> {
        let schema = self.home(path, persistence);
        // What used it before it was created, as a foreign key may, goes on pointing at it.
        let stand_in = self.catalog.relation_in(&schema, &path.name.text).map(|it| it.id);
        if !self.claim_name(&schema, &path.name, if_not_exists) {
            return None;
        }
        let ty = self
            .catalog
            .type_in(&schema, &path.name.text)
            .filter(|it| !it.uncertain && kind != RelationKind::Sequence);
        if let Some(ty) = ty.cloned() {
            self.duplicate(path.name.range, format!("type `{}`", ty.label()), Some(ty.at()))
                .help("a table is also a type, so it needs another name");
        }
        let mut relation = self.catalog.new_relation(&schema, &path.name.text, kind);
        relation.id = stand_in.unwrap_or(relation.id);
        relation.persistence = persistence;
        relation.origin = Some(self.origin(path.range()));
        relation.empty_in = relation.is_table().then_some(self.catalog.migration);
        if if_not_exists && stand_in.is_some() && self.catalog.is_postgres() {
            relation.uncertain = Some(self.here());
        }
        if schema == TEMPORARY_SCHEMA {
            self.session.temporary.push(relation.id);
        } else if relation.is_table() {
            self.catalog.first_table_in.get_or_insert(self.catalog.migration);
        }
        self.created(relation.noun(), relation.label());
        Some(self.catalog.insert(relation))
    }

    /// A column without its default, generation or constraints.
    pub fn new_column(&mut self, definition: &ColumnDef, ty: DataType) -> Column {
        Column {
            id: self.catalog.fresh_id(),
            name: definition.name.text.clone(),
            ty,
            not_null: definition.not_null,
            identity: definition.identity,
            auto_increment: definition.auto_increment,
            on_update: definition.on_update.clone(),
            charset: definition.charset.clone(),
            collation: definition.collation.clone(),
            comment: definition.comment.clone(),
            origin: Some(Origin {
                name: Some(definition.name.text.clone()),
                ..self.origin(definition.range)
            }),
            ..Column::default()
        }
    }

    /// The columns of a view, or of a table made from a query. `names` replace the first few.
    pub fn columns_of_query(&mut self, fields: &[Field], names: &[Name]) -> Vec<Column> {
        let mut columns: Vec<Column> = Vec::new();
        for (at, field) in fields.iter().enumerate() {
            let name = names.get(at).map_or(&field.name, |it| &it.text).clone();
            let is_repeated = columns.iter().any(|it| self.catalog.same_name(&it.name, &name));
            if is_repeated
                && name != "?column?"
                && self.catalog.dialect().is_some_and(|it| it != forewarn_base::Dialect::Sqlite)
            {
                self.fail(Cause::Duplicate, format!("the query gives two columns named `{name}`"))
                    .help("give one of them an alias");
            }
            let origin = Some(self.origin(self.range));
            columns.push(Column {
                id: self.catalog.fresh_id(),
                name,
                ty: field.ty.clone(),
                origin,
                ..Column::default()
            });
        }
        columns
    }

    /// Whether a column name is free in a table. If not, that fails, unless IF NOT EXISTS was said.
    pub fn claim_column(&mut self, table: &Relation, name: &Name, if_not_exists: bool) -> bool {
        let Some(holder) = table.column(&name.text) else { return true };
        self.refer(name.range, Dependency::Column(table.id, holder.id));
        if !if_not_exists {
            self.duplicate(
                name.range,
                format!("column `{}`", table.column_label(holder)),
                holder.origin.as_ref().map(|it| &it.at),
            );
        }
        false
    }

    /// An index with no name yet, and the volatility of its expressions. None if a column is missing.
    pub fn new_index(
        &mut self,
        table: &Relation,
        definition: &IndexDef,
    ) -> Option<(Index, Volatility)> {
        let plain: Vec<Name> = definition
            .keys
            .iter()
            .filter_map(|it| Some(it.expr.as_column()?.name.clone()))
            .collect();
        self.columns(table, &plain)?;
        let include = self.columns(table, &definition.include)?.iter().map(|it| it.id).collect();
        let table = self.current(table.id)?;
        let (id, at) = (self.catalog.fresh_id(), self.here());
        let mut resolver = Resolver::over(self, &table, &[]);
        let mut key = |key: &IndexKey| {
            let ty = resolver.expr(&key.expr);
            let column =
                key.expr.as_column().and_then(|it| table.column(&it.name.text)).map(|it| it.id);
            let expression = Expression {
                ty: column.is_none().then(|| Box::new(ty)),
                ..resolver.keep(key.range)
            };
            Key { expression, column, prefix: key.prefix, customised: key.customised }
        };
        let keys = definition.keys.iter().map(&mut key).collect();
        let predicate = definition.predicate.as_ref().map(|it| resolver.check(&table, it));
        let (name, kind, method) = (SmolStr::default(), definition.kind, definition.method.clone());
        let index = Index {
            id,
            name,
            kind,
            constraint: false,
            deferrable: false,
            method,
            keys,
            include,
            predicate,
            made_for: None,
            at,
        };
        Some((index, resolver.volatility))
    }

    pub fn add_index(&mut self, table: Id, index: Index) {
        self.catalog.edit(table, |it| {
            it.indexes.reserve_exact(1);
            it.indexes.push(index);
        });
        self.catalog.reindex(table);
    }

    pub fn add_constraint(
        &mut self,
        table: Id,
        definition: &ConstraintDef,
        name: SmolStr,
        kind: ConstraintKind,
    ) {
        let constraint = Constraint {
            name,
            kind,
            valid: !definition.not_valid && !definition.not_enforced,
            enforced: !definition.not_enforced,
            inherited: false,
            at: self.locate(definition.range),
        };
        if definition.deferrable && self.catalog.is_postgres() {
            let mut words = forewarn_sql::lex(&self.text[definition.range], self.catalog.dialect());
            let is_deferred = words.any(|it| it.is("deferred"));
            let clause = if is_deferred { "DEFERRABLE INITIALLY DEFERRED" } else { "DEFERRABLE" };
            self.catalog.edit(table, |it| it.clauses.push((constraint.at.clone(), clause.into())));
        }
        self.catalog.edit(table, |it| it.constraints.push(constraint));
        self.catalog.reindex(table);
    }

    pub fn rename_column(&mut self, table: &Relation, old: &Name, new: &Name) {
        let Some(column) = self.column(table, old) else { return };
        let changes_case_only = table.ignores_case && table.same_name(&old.text, &new.text);
        if changes_case_only || self.claim_column(table, new, false) {
            if !changes_case_only {
                self.retire_column(table, &column, Some(new.text.to_string()));
            }
            self.catalog.edit_column(table.id, column.id, |it| it.name = new.text.clone());
            self.refer(new.range, Dependency::Column(table.id, column.id));
        }
    }

    /// Gives a relation another name or schema.
    pub fn rename_relation(&mut self, relation: &Relation, schema: &str, name: &Name) {
        let changes_case_only = relation.ignores_case
            && relation.schema == schema
            && relation.same_name(&relation.name, &name.text);
        if changes_case_only || self.claim_name(schema, name, false) {
            self.retire_relation(relation, Some(crate::catalog::qualified(schema, &name.text)));
            self.catalog
                .edit(relation.id, |it| (it.schema, it.name) = (schema.into(), name.text.clone()));
            self.catalog.reindex(relation.id);
            self.refer(name.range, Dependency::Relation(relation.id));
        }
    }

    /// Notes that inserts which left a column out before this clause no longer can.
    pub fn note_requirement(&mut self, before: &Relation, column: Id, reason: &str) {
        let Some(after) = self.current(before.id) else { return };
        let Some(now) = after.column_by_id(column) else { return };
        // Running code may well write an old column with no default: only a guess would say it doesn't.
        let was_left_out = before
            .column_by_id(column)
            .is_none_or(|it| it.fills_itself() || self.is_new(it.origin.as_ref()));
        let was_required = before.column_by_id(column).is_some_and(|it| before.requires(it));
        if after.requires(now)
            && was_left_out
            && !was_required
            && !self.is_new(before.origin.as_ref())
        {
            self.emit(EffectKind::Requires {
                table: self.subject(before),
                column,
                reason: reason.to_owned(),
            });
        }
    }

    /// Resolves a view's query.
    pub fn resolve_view(&mut self, view: &CreateView, lenient: bool) -> (Fields, Expression) {
        let mut resolver = Resolver::new(self);
        resolver.runs = view.materialized && view.with_data;
        // A recursive view reads itself.
        resolver.lenient = lenient || view.recursive;
        let fields = resolver.query(&view.query);
        (fields, resolver.keep(view.query.range))
    }

    /// A function with what its header says, before its result and body are resolved.
    pub fn new_function(&mut self, statement: &CreateFunction, inputs: Vec<DataType>) -> Function {
        let written = || statement.parameters.iter().filter(|it| it.is_input);
        let most =
            if written().any(|it| it.variadic) { usize::MAX } else { statement.parameters.len() };
        Function {
            id: self.catalog.fresh_id(),
            schema: self.home(&statement.name, Persistence::Permanent),
            name: statement.name.name.text.clone(),
            inputs,
            input_names: written()
                .map(|it| it.name.as_ref().map(|it| it.text.clone()).unwrap_or_default())
                .collect(),
            arity: written().filter(|it| !it.has_default).count()..=most,
            returns: DataType::default(),
            returns_set: statement.returns_set,
            volatility: statement.volatility.unwrap_or(Volatility::Volatile),
            inlined_volatility: None,
            uses: Vec::new(),
            mentions: Arc::new(statement.mentions.clone()),
            definition: self.text[self.range].into(),
            origin: self.origin(statement.name.range()),
        }
    }

    pub fn add_trigger(
        &mut self,
        table: &Relation,
        statement: &CreateTrigger,
        definition: Expression,
    ) {
        let name = &statement.name;
        match table.triggers.iter().find(|it| table.same_name(&it.name, &name.text)) {
            Some(_) if statement.if_not_exists => return,
            Some(old) if !statement.or_replace && !self.catalog.unseen_triggers => {
                self.duplicate(
                    name.range,
                    format!("trigger `{}` on `{}`", old.name, table.label()),
                    Some(&old.at),
                );
            }
            _ => self.created("trigger", name.text.to_string()),
        }
        let trigger = Attachment {
            name: name.text.clone(),
            definition,
            on_insert: statement.on_insert,
            at: self.locate(name.range),
        };
        self.catalog.edit(table.id, |it| {
            it.triggers.retain(|it| it.name != trigger.name);
            it.triggers.push(trigger);
        });
        self.catalog.reindex(table.id);
    }

    /// Gives a new table the columns of the query that it is made from.
    pub fn fill_from_query(&mut self, id: Id, fields: &Fields, names: &[Name], with_data: bool) {
        let columns = self.columns_of_query(&fields.all, names);
        let copies = fields.all.iter().zip(&columns).filter(|_| with_data);
        self.session.copied.extend(
            copies.filter_map(|(from, to)| Some((from.column?.1, Dependency::Column(id, to.id)))),
        );
        self.catalog.edit(id, |it| {
            (it.columns, it.partial) = (columns.into(), !fields.complete);
            it.empty_in = it.empty_in.filter(|_| !with_data);
        });
    }

    /// The value that all old rows have in a new column. It is empty if we cannot spell it.
    pub fn uniform_value(&self, column: Id) -> Option<&SmolStr> {
        let found = self.session.uniform_columns.iter().find(|it| it.0 == column);
        found.map(|it| &it.1).filter(|_| !self.session.written.contains(&column))
    }

    /// Whether a column was added in this migration with no value, and nothing has written to its table since.
    pub fn is_all_null(&self, column: &Column) -> bool {
        self.session.null_columns.contains(&column.id)
    }

    /// CALL of a procedure.
    pub fn call(&mut self, call: &Expr) {
        let path = call.as_call().map(|it| &it.function).or(call.as_column());
        let name = SmolStr::from(path.map(|it| it.name.text.to_lowercase()).unwrap_or_default());
        if self.catalog.may_define(&name) {
            self.pass_calls(&[name], call.range);
        } else {
            self.unknown(format!("it calls `{name}`, which no migration defines"));
        }
    }

    pub fn refer_to_column(&mut self, table: Id, name: &Name) {
        if self.session.cursor.is_some()
            && let Some(column) =
                self.catalog.get(table).and_then(|it| it.column(&name.text)).map(|it| it.id)
        {
            self.refer(name.range, Dependency::Column(table, column));
        }
    }

    /// Runs `apply` with effects pointing at a clause.
    pub fn within<T>(&mut self, clause: TextRange, apply: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.range, clause);
        let result = apply(self);
        self.range = outer;
        result
    }
}

impl ForeignKey {
    pub fn new(definition: &ForeignKeyDef, columns: &[Column], table: Id) -> Self {
        Self {
            columns: columns.iter().map(|it| it.id).collect(),
            table,
            referenced: Vec::new(),
            index: None,
            table_name: definition.table.name.text.clone(),
            referenced_names: definition.referenced.iter().map(|it| it.text.clone()).collect(),
            on_delete: definition.on_delete,
            on_update: definition.on_update,
        }
    }
}
