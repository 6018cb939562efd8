//! Java's row mappers, as JDBI and Spring have them, and the queries that they serve.

use forewarn_code::{parts, range};
use smol_str::SmolStr;
use tree_sitter::Node;

use super::Flow;
use super::values::{Call, Held, Stage};
use crate::data::sql::rows::{Giver, Mapper, Tie};
use crate::data::sql::words::{Words, first_word, is_word_char};

static MAPPERS: Words = Words::new("RowMapper RowViewMapper ResultSetMapper ResultSetExtractor");
static CONTAINERS: Words = Words::new(
    "Optional List Set SortedSet Collection Iterable Iterator Stream ResultIterable ResultIterator \
     ImmutableList ImmutableSet",
);
/// Annotations that map rows with no class of the project's.
const OTHER_MAPPERS: [&str; 5] =
    ["BeanMapper", "ConstructorMapper", "FieldMapper", "MapperFactory", "RowReducer"];
pub const ROW_TYPES: [&str; 2] = ["ResultSet", "RowView"];

/// `a.Outer<T>` as `Outer` and `T`.
fn split_generic(text: &str) -> Option<(&str, &str)> {
    let (outer, inner) = text.strip_suffix('>')?.split_once('<')?;
    Some((outer.rsplit('.').next()?.trim(), inner.trim()))
}

/// Without qualifiers and spaces, which two files may write differently.
fn plain_type(text: &str) -> SmolStr {
    let pieces = text.split_inclusive(|it| !is_word_char(it)).filter(|it| !it.ends_with('.'));
    pieces.flat_map(str::chars).filter(|it| !it.is_whitespace()).collect()
}

impl<'a, 't> Flow<'a, 't, '_> {
    fn field_text(&self, node: Node<'t>, field: &str) -> &'a str {
        node.child_by_field_name(field).map_or("", |it| self.file.text_of(it))
    }

    fn mapper(&mut self, definition: Node<'t>, makes: Option<&str>) -> Option<Held> {
        let name = range(definition.child_by_field_name("name")?);
        let mappers = &mut self.rows.mappers;
        if mappers.last().is_none_or(|it| it.name != name) {
            mappers.push(Mapper { name, makes: makes.map(plain_type) });
        }
        Some(Held { giver: Giver::Mapper(mappers.len() - 1), stage: Stage::Row })
    }

    /// The `T` of a class that implements `RowMapper<T>`.
    fn made_by(&self, class: Node<'t>) -> Option<&'a str> {
        let list = class.child_by_field_name("interfaces")?.named_child(0)?;
        let mut all = parts(list).into_iter().filter_map(|it| split_generic(self.file.text_of(it)));
        all.find(|it| MAPPERS.has(it.0)).map(|it| it.1)
    }

    /// What a lambda or an anonymous class takes, if it is the value of a mapper's field.
    pub fn given_to_field(&mut self, ancestors: &[Node<'t>]) -> Option<Held> {
        let [.., field, declarator] = *ancestors else { return None };
        let is_mapper = matches!(field.kind(), "field_declaration" | "constant_declaration")
            && split_generic(self.field_text(field, "type")).is_some_and(|it| MAPPERS.has(it.0));
        is_mapper.then(|| self.mapper(declarator, None))?
    }

    /// What a parameter of a method holds, if its type is that of a row.
    pub fn given_to_method(
        &mut self,
        method: Node<'t>,
        parameter: Node<'t>,
        ancestors: &[Node<'t>],
    ) -> Option<Held> {
        let ty = self.field_text(parameter, "type").rsplit('.').next()?;
        let [outer @ .., class, _] = ancestors else { return None };
        if !ROW_TYPES.contains(&ty) {
            None
        } else if class.kind() == "object_creation_expression" {
            self.given_to_callback(outer, 0)
        } else if let Some(makes) = self.made_by(*class) {
            self.mapper(*class, Some(makes))
        } else {
            self.mapper(method, None)
        }
    }

    fn tie(&mut self, query: Held, mapper: Node<'t>, wants: Option<SmolStr>) {
        let Giver::Query(query) = query.giver else { return };
        let text = match mapper.kind() {
            "object_creation_expression" => self.field_text(mapper, "type"),
            "class_literal" | "method_reference" | "field_access" | "identifier" => {
                self.file.text_of(mapper)
            }
            _ => return,
        };
        let name = text.trim_end_matches(".class").trim_end_matches("<>").replace("::", ".");
        let (name, range) = (name.trim_start_matches("this.").into(), range(mapper));
        self.rows.ties.push(Tie { query, mapper: Some(name), range, wants });
    }

    /// `query(sql, mapper)`, `createQuery(sql).map(mapper)` or `toUser(rs)`.
    pub fn tie_call(&mut self, node: Node<'t>, call: &Call<'a, 't>) {
        let Some(&first) = call.given.first() else { return };
        let mapped = || self.held(call.receiver.filter(|_| call.name == "map")?);
        if let Some(query) = self.run_by(call).or_else(mapped) {
            call.given.iter().for_each(|it| self.tie(query, *it, None));
        } else if call.receiver.is_none()
            && let Some(rows) = self.bound(first).filter(|it| it.stage != Stage::Query)
            && let Some(name) = node.child_by_field_name("name")
        {
            self.tie(rows, name, None);
        }
    }

    /// The first argument of each annotation of that name.
    fn annotated(&self, definition: Node<'t>, name: &str) -> Vec<Node<'t>> {
        let modifiers = definition.named_child(0).filter(|it| it.kind() == "modifiers");
        let value = |it: Node<'t>| {
            let first = *parts(it.child_by_field_name("arguments")?).first()?;
            let is_value = first_word(self.field_text(first, "key")) == "value";
            if is_value { first.child_by_field_name("value") } else { Some(first) }
        };
        let all = modifiers.map(parts).unwrap_or_default().into_iter();
        all.filter(|it| self.field_text(*it, "name") == name).filter_map(value).collect()
    }

    /// A method of JDBI's SQL objects takes the registered mapper that makes what it returns.
    pub fn tie_method(&mut self, method: Node<'t>, ancestors: &[Node<'t>]) {
        let query = self.annotated(method, "SqlQuery").first().and_then(|it| self.held(*it));
        let (Some(query), [.., class, _]) = (query, ancestors) else { return };
        if let Some(mapper) = self.annotated(method, "UseRowMapper").pop() {
            return self.tie(query, mapper, None);
        }
        let returned = self.field_text(method, "type").trim_end_matches("[]");
        let element = split_generic(returned).filter(|it| CONTAINERS.has(it.0));
        let wants = plain_type(element.map_or(returned, |it| it.1));
        for holder in [method, *class] {
            for mapper in self.annotated(holder, "RegisterRowMapper") {
                self.tie(query, mapper, Some(wants.clone()));
            }
        }
        let has_other = |it: &Node<'t>| {
            let modifiers = it.named_child(0).map_or("", |it| self.file.text_of(it));
            OTHER_MAPPERS.iter().any(|it| modifiers.contains(it))
        };
        if let (Giver::Query(query), false) = (query.giver, [method, *class].iter().any(has_other))
        {
            self.rows.ties.push(Tie {
                query,
                mapper: None,
                range: range(method),
                wants: Some(wants),
            });
        }
    }
}
