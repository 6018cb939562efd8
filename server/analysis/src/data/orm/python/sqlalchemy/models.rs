//! The tables and columns that SQLAlchemy gives a class, or a `Table`.

use forewarn_code::inflect::plural;
use smol_str::{SmolStr, format_smolstr};
use tree_sitter::Node;

use crate::data::orm::python::syntax::{
    Call, Class, Setting, decorators, entries, items, last_name, string,
};
use crate::data::orm::python::{Reader, way_back};
use crate::data::orm::reading::naming::snake;
use crate::data::orm::reading::{
    Holds, Trail, Word, all_of, bare_table, child, field, is_in, model, relation, spell_column,
    spell_table,
};
use crate::data::orm::{Field, Model, Orm};

const COLUMNS: &str = "Column mapped_column";
const RELATIONS: &str = "relationship Relationship";

impl<'a> Reader<'a, '_> {
    pub(in crate::data::orm::python) fn sqlalchemy_model(
        &mut self,
        class: &Class<'a>,
    ) -> Option<Model> {
        let is_table =
            class.keywords.iter().any(|it| it.0.text == "table" && it.1.kind() == "true");
        // SQLModel's fields are those of Pydantic, and often stand in a base that has no table.
        let is_sqlmodel = is_table
            || (self.imports.contains_key("SQLModel")
                && class
                    .bases
                    .iter()
                    .any(|it| it.text == "SQLModel" || self.class_named(it.text).is_some()));
        let mut model = model(Orm::SqlAlchemy, class.name.text, class.name.range);
        model.bases = class.bases.iter().map(|it| last_name(it.text).into()).collect();
        let computed =
            Vec::from_iter(class.definitions.iter().filter_map(|it| self.declared_attribute(*it)));
        let settings = || class.settings.iter().chain(&computed);
        model.fields = settings().filter_map(|it| self.attribute_field(it, is_sqlmodel)).collect();
        let is_mapped = |name| class.get(name).is_some();
        if model.fields.is_empty()
            && !is_table
            && !["__tablename__", "__table__", "__mapper_args__"].into_iter().any(is_mapped)
        {
            return None;
        }
        self.name_table(&mut model, class, is_table, is_sqlmodel);
        for call in settings().filter_map(|it| Some((it.name, Call::of(self.source, it.value?)?))) {
            let target = model
                .fields
                .iter()
                .find(|it| it.name == call.0.text)
                .and_then(|it| it.target.as_ref());
            let back = call.1.keyword("backref");
            let back = back.map(|it| {
                Call::of(self.source, it).and_then(|it| it.first_or("name")).unwrap_or(it)
            });
            if let (Some(target), Some(back)) =
                (target, back.and_then(|it| string(self.source, it)))
            {
                way_back(self.facts, &model, target, back.text);
            }
        }
        let own = Trail::new(class.name.text, Holds::Row);
        self.constraints(&own, class.get("__table_args__").map(items).unwrap_or_default());
        let calls = settings().filter_map(|it| Call::of(self.source, it.value?));
        let keys =
            calls.flat_map(|it| ["foreign_keys", "remote_side"].map(|name| it.keyword(name)));
        for key in
            Vec::from_iter(keys.flatten().flat_map(items).filter(|it| it.kind() == "identifier"))
        {
            self.field(&own, self.word(key));
        }
        let checks = class.definitions.iter().flat_map(|it| decorators(self.source, *it));
        let checked = Vec::from_iter(
            checks.filter(|it| it.name.text == "validates").flat_map(|it| it.arguments),
        );
        self.fields_in(&own, &checked);
        Some(model)
    }

    /// A mixin's `@declared_attr` method, as the setting that it stands for.
    fn declared_attribute(&self, method: Node<'a>) -> Option<Setting<'a>> {
        let outer = method.parent().filter(|it| it.kind() == "decorated_definition")?;
        self.source
            .get(outer.start_byte()..method.start_byte())
            .filter(|it| it.contains("declared_attr"))?;
        let value = all_of(method, "return_statement").last()?.named_child(0);
        let name = self.word(child(method, "name")?);
        Some(Setting { name, annotation: child(method, "return_type"), value })
    }

    fn name_table(&self, model: &mut Model, class: &Class<'a>, is_table: bool, is_sqlmodel: bool) {
        let name = class.name.text;
        let has_key = || {
            class
                .settings
                .iter()
                .filter_map(|it| it.value)
                .any(|it| self.text(it).contains("primary_key"))
        };
        let shares_table = class
            .get("__mapper_args__")
            .is_some_and(|it| self.text(it).contains("polymorphic_identity"))
            && !has_key();
        if let Some(table) = class.get("__tablename__") {
            string(self.source, table).into_iter().for_each(|it| spell_table(model, it));
        } else if let Some(table) = class.get("__table__") {
            match Call::of(self.source, table).and_then(|it| self.table_model(name, &it)) {
                Some(whole) => {
                    (model.tables, model.range, model.is_mapped) =
                        (whole.tables, whole.range, true);
                    model.fields.extend(whole.fields);
                }
                None => model.bases.push(last_name(self.text(table)).into()),
            }
        } else if is_table {
            model.tables = vec![name.to_lowercase().into()];
        } else if !(is_sqlmodel
            || shares_table
            || class.bases.is_empty()
            || class.is_true("__abstract__"))
        {
            // Flask-SQLAlchemy's name, and then those that a base commonly works out.
            let is_flask = class.bases.iter().any(|it| it.text.ends_with(".Model"));
            let names = [snake(name), name.to_lowercase(), plural(&snake(name))];
            model.tables =
                names.iter().take(if is_flask { 1 } else { 3 }).map(SmolStr::from).collect();
        }
        let options = class.get("__table_args__").into_iter().flat_map(items);
        let mut options = options.flat_map(|it| entries(self.source, it).0);
        self.in_schema(model, options.find(|it| it.0.text == "schema").map(|it| it.1));
    }

    fn in_schema(&self, model: &mut Model, schema: Option<Node<'_>>) {
        let schema = schema.and_then(|it| string(self.source, it));
        if let Some(schema) = schema.filter(|it| !is_in(it.text, "public main")) {
            model.tables.iter_mut().for_each(|it| *it = format_smolstr!("{}.{it}", schema.text));
        }
    }

    fn attribute_field(&self, setting: &Setting<'a>, is_sqlmodel: bool) -> Option<Field> {
        let (name, annotation) = (setting.name, setting.annotation.map_or("", |it| self.text(it)));
        let outer = setting.value.and_then(|it| Call::of(self.source, it));
        let inner = outer.as_ref().and_then(|it| match it.name.text {
            "deferred" | "column_property" => it.arguments.first().copied(),
            _ => it.keyword("sa_column"),
        });
        let inner = inner.and_then(|it| Call::of(self.source, it));
        let has_default = |it: &Call<'_>| {
            it.keywords.iter().any(|it| is_in(it.0.text, "default default_factory insert_default"))
        };
        let is_filled = outer.iter().chain(&inner).any(has_default);
        let plain = Field { is_filled, ..field(name.text, Some(name.text), name.range) };
        match inner.as_ref().or(outer.as_ref()) {
            _ if name.text.starts_with("__") || annotation.contains("ClassVar") => None,
            Some(call) if is_in(call.name.text, COLUMNS) => {
                let mut field = plain;
                let column = call.arguments.first().and_then(|it| string(self.source, *it));
                let column = column.or_else(|| string(self.source, call.keyword("name")?));
                column.into_iter().for_each(|it| spell_column(&mut field, it));
                Some(field)
            }
            Some(call) if is_in(call.name.text, RELATIONS) => {
                let named = call
                    .first_or("argument")
                    .map(|it| last_name(self.text(it).trim_matches(['"', '\''])).into());
                let target: SmolStr =
                    named.or_else(|| Some(self.annotated(setting.annotation?)?.model))?;
                Some(relation(name.text, &target, name.range))
            }
            None if setting.value.is_none() && annotation.contains("Mapped[") => Some(plain),
            call if is_sqlmodel && !annotation.is_empty() && !name.text.starts_with('_') => {
                Some(Field {
                    is_filled: is_filled || (call.is_none() && setting.value.is_some()),
                    ..plain
                })
            }
            _ => None,
        }
    }

    /// `users = Table("users", metadata, Column("id"))`.
    pub(in crate::data::orm::python) fn declare_table(
        &mut self,
        name: Word<'a>,
        call: &Call<'a>,
    ) -> Option<Trail> {
        let is_own = name.is_name() && name.text != "__table__";
        let model = self.table_model(name.text, call).filter(|_| is_own)?;
        self.facts.models.push(model);
        let table = Trail::new(name.text, Holds::Class);
        self.constraints(&table, call.arguments.clone());
        Some(table)
    }

    fn table_model(&self, name: &str, call: &Call<'a>) -> Option<Model> {
        is_in(call.name.text, "Table table").then_some(())?;
        let table = string(self.source, *call.arguments.first()?)?;
        let mut model = model(Orm::SqlAlchemy, name, table.range);
        spell_table(&mut model, table);
        self.in_schema(&mut model, call.keyword("schema"));
        let column = |node: &Node<'a>| {
            let call =
                Call::of(self.source, *node).filter(|it| is_in(it.name.text, "Column column"))?;
            let column = string(self.source, call.first_or("name")?)?;
            let key = call.keyword("key").and_then(|it| string(self.source, it));
            let plain = field(key.unwrap_or(column).text, Some(column.text), column.range);
            Some(Field {
                is_mapped: key.is_some(),
                is_filled: call.keyword("default").is_some(),
                ..plain
            })
        };
        model.fields = call.arguments.iter().filter_map(column).collect();
        model.has_every_column = call.keywords.iter().any(|it| it.0.text.starts_with("autoload"));
        (model.has_every_column || !model.fields.is_empty()).then_some(model)
    }

    fn constraints(&mut self, table: &Trail, all: Vec<Node<'a>>) {
        let source = self.source;
        for call in all.into_iter().filter_map(|it| Call::of(source, it)) {
            match call.name.text {
                "Index" => self.fields_in(table, call.arguments.get(1..).unwrap_or_default()),
                "UniqueConstraint" | "PrimaryKeyConstraint" => {
                    self.fields_in(table, &call.arguments)
                }
                _ => {}
            }
        }
    }

    fn fields_in(&mut self, owner: &Trail, nodes: &[Node<'a>]) {
        let source = self.source;
        nodes
            .iter()
            .filter_map(|it| string(source, *it))
            .for_each(|it| drop(self.field(owner, it)));
    }

    /// `ForeignKey("users.id")` names a table and a column, and no class.
    pub(super) fn foreign_key(&mut self, key: Node<'a>) -> Option<Trail> {
        let key = string(self.source, key)?;
        let (table, column) = key.text.rsplit_once('.')?;
        let rows = bare_table(self.facts, Orm::SqlAlchemy, key.part(table));
        self.field(&rows, key.part(column))
    }
}
