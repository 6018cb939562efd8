//! Which structs are models, and their tables and columns.

use std::collections::{HashMap, HashSet};

use forewarn_code::parts;
use tree_sitter::Node;

use super::{ORM, Reader, naming};
use crate::data::orm::reading::naming::is_capitalised;
use crate::data::orm::reading::{
    Word, all_of, child, field, model, relation, spell_column, spell_table,
};
use crate::data::orm::{Field, Model};

/// The tags of the libraries whose structs have a `TableName` too.
const OTHER_TAGS: [&str; 5] = ["xorm:\"", "`orm:\"", " orm:\"", "bun:\"", "db:\""];

/// Each by its name, with its fields.
type Structs<'a> = HashMap<&'a str, (Word<'a>, Vec<Node<'a>>)>;

impl<'a> Reader<'a, '_> {
    /// A file that shows GORM in one struct is taken to have its plain models beside it, where
    /// a model's field or a call on the database names them.
    pub(super) fn declare_models(&mut self, tops: &[Node<'a>]) {
        let specs =
            tops.iter().filter(|it| it.kind() == "type_declaration").flat_map(|it| parts(*it));
        let of_spec = |spec: Node<'a>| {
            let body =
                child(spec, "type").filter(|it| it.kind() == "struct_type")?.named_child(0)?;
            let name = Word::of(self.source, child(spec, "name")?);
            Some((name.text, (name, parts(body))))
        };
        let structs: Structs<'a> = specs.filter_map(of_spec).collect();
        let (tables, stored) = (self.table_names(tops), self.stored_types(tops));
        let is_model = |name: &&str| {
            let has = |mark: &str| structs[name].1.iter().any(|it| self.text(*it).contains(mark));
            has("gorm:\"")
                || has("gorm.Model")
                || stored.contains(name)
                || (tables.contains_key(name) && !OTHER_TAGS.into_iter().any(has))
        };
        let mut pending = Vec::from_iter(structs.keys().copied().filter(is_model));
        pending.sort_unstable();
        let mut seen: HashSet<&str> = pending.iter().copied().collect();
        while let Some(name) = pending.pop() {
            let (word, fields) = &structs[name];
            let mut model = model(ORM, &format!("{}.{name}", self.package), word.range);
            model.has_every_column = true;
            match tables.get(name) {
                Some(table) => table.iter().for_each(|it| spell_table(&mut model, *it)),
                None => model.tables = naming::tables(name).map(Into::into).into(),
            }
            fields.iter().for_each(|it| _ = self.add_fields(&mut model, *it, Some(&structs), ""));
            self.facts.models.push(model);
            let types = fields.iter().filter_map(|it| child(*it, "type"));
            let types = types.map(|it| self.text(it).trim_start_matches(['[', ']', '*']));
            pending.extend(types.filter(|it| structs.contains_key(it) && seen.insert(it)));
        }
    }

    /// What each type's `TableName` gives, if that is a string or a constant of the file.
    fn table_names(&self, tops: &[Node<'a>]) -> HashMap<&'a str, Option<Word<'a>>> {
        let specs =
            tops.iter().filter(|it| it.kind() == "const_declaration").flat_map(|it| parts(*it));
        let constant =
            |it| Some((self.text(child(it, "name")?), child(it, "value")?.named_child(0)?));
        let constants: HashMap<&str, Node<'a>> = specs.filter_map(constant).collect();
        let named = |method: &Node<'a>| {
            child(*method, "name").filter(|it| self.text(*it) == "TableName")?;
            let owner = child(child(*method, "receiver")?.named_child(0)?, "type")?;
            let value =
                all_of(*method, "return_statement").pop()?.named_child(0)?.named_child(0)?;
            let value = constants.get(self.text(value)).copied().unwrap_or(value);
            Some((self.text(owner).trim_start_matches('*'), self.string(value)))
        };
        tops.iter().filter_map(named).collect()
    }

    /// The types in `db.AutoMigrate(&User{})` and `db.Model(&User{})`.
    fn stored_types(&self, tops: &[Node<'a>]) -> HashSet<&'a str> {
        let calls = tops.iter().flat_map(|it| all_of(*it, "call_expression"));
        let is_storing = |call: &Node<'a>| {
            let name = child(*call, "function").and_then(|it| child(it, "field"));
            self.mentions_gorm
                && name
                    .is_some_and(|it| matches!(self.text(it), "AutoMigrate" | "Model" | "Create"))
        };
        let arguments =
            calls.filter(is_storing).filter_map(|it| child(it, "arguments")).flat_map(parts);
        arguments
            .filter_map(|it| child(child(it, "operand").unwrap_or(it), "type"))
            .map(|it| self.text(it))
            .collect()
    }

    /// The settings in a field's `gorm:"…"` tag, each with its value.
    fn settings(&self, declaration: Node<'a>) -> Vec<(String, Word<'a>)> {
        let tag = child(declaration, "tag").map(|it| Word::of(self.source, it));
        let own = tag.and_then(|it| it.split("gorm:\"").nth(1)?.split("\"").next());
        let setting = |it: Word<'a>| {
            let (key, value) =
                it.text.split_once(':').unwrap_or((it.text, &it.text[it.text.len()..]));
            (key.trim().to_lowercase().replace('_', ""), it.part(value.trim()))
        };
        own.into_iter().flat_map(|it| it.split(";")).map(setting).collect()
    }

    /// `structs` are those that may still be embedded with a prefix, which is followed one deep.
    fn add_fields(
        &self,
        model: &mut Model,
        declaration: Node<'a>,
        structs: Option<&Structs<'a>>,
        prefix: &str,
    ) -> Option<()> {
        let (kind, settings) =
            (Word::of(self.source, child(declaration, "type")?), self.settings(declaration));
        let setting = |key: &str| settings.iter().find(|it| it.0 == key).map(|it| it.1);
        let names = Vec::from_iter(
            declaration
                .children_by_field_name("name", &mut declaration.walk())
                .map(|it| Word::of(self.source, it)),
        );
        let target = self.type_named(kind.text).map(|it| it.model);
        if setting("-").is_some_and(|it| it.text != "migration") {
            return None;
        }
        if kind.text == "gorm.Model" {
            let own = ["ID", "CreatedAt", "UpdatedAt", "DeletedAt"]
                .map(|it| field(it, Some(&naming::column(it)), kind.range));
            model.fields.extend(own.map(|it| Field { is_filled: true, ..it }));
        } else if names.is_empty() || setting("embedded").is_some() {
            // Its fields are the model's own, so the way through it leads back.
            let name = names.first().map_or(kind.text.rsplit('.').next()?, |it| it.text);
            model.fields.push(relation(name, &model.name, kind.range));
            match setting("embeddedprefix") {
                Some(prefix) => {
                    let (_, fields) = structs?.get(kind.text.trim_start_matches('*'))?;
                    fields.iter().for_each(|it| _ = self.add_fields(model, *it, None, prefix.text));
                }
                None => model.bases.extend(target),
            }
        } else {
            for name in names.iter().filter(|it| is_capitalised(it.text)) {
                let column = format!("{prefix}{}", naming::column(name.text));
                // A field that is left unset is stored as its zero value.
                let mut it = Field {
                    is_filled: true,
                    target: target.clone(),
                    ..field(name.text, Some(&column), name.range)
                };
                if let Some(own) = setting("column") {
                    spell_column(&mut it, own);
                    it.column = Some(format!("{prefix}{}", own.text).into());
                }
                model.fields.push(it);
            }
        }
        Some(())
    }
}
