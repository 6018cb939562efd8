//! The tables and columns of entities, and of the classes that lend them fields.

use forewarn_code::parts;
use smol_str::{SmolStr, format_smolstr};
use tree_sitter::Node;

use super::syntax::{Annotation, annotation, modifiers, property};
use super::{ORM, Reader};
use crate::data::orm::reading::{
    Holds, Trail, Word, all_of, bare_table, child, field, is_in, model, relation, spell_column,
    spell_table,
};
use crate::data::orm::{Field, Model};

/// Spring Boot's name for it. A capital starts a word only between small letters or digits, so
/// `homeURL` is `homeurl`.
fn spring_name(name: &str) -> String {
    let (letters, mut spelt) = (Vec::from_iter(name.chars()), String::new());
    let is_small =
        |it: Option<&char>| it.is_some_and(|it| it.is_lowercase() || it.is_ascii_digit());
    for (at, letter) in letters.iter().enumerate() {
        let starts_word = letter.is_uppercase()
            && is_small(letters[..at].last())
            && is_small(letters.get(at + 1));
        spelt.extend(starts_word.then_some('_'));
        spelt.extend(letter.to_lowercase());
    }
    spelt
}

/// As Spring Boot spells it, and then as Hibernate alone does.
fn spellings(name: &str) -> Vec<SmolStr> {
    let spring = spring_name(name);
    let plain = Some(name).filter(|it| !it.eq_ignore_ascii_case(&spring));
    [spring.as_str()].into_iter().chain(plain).map(Into::into).collect()
}

impl<'a> Reader<'a, '_> {
    /// Gives a row of the class, if it is mapped.
    pub(super) fn declare(&mut self, class: Node<'a>) -> Option<Trail> {
        let source = self.source;
        let marked = |name| annotation(source, class, name);
        marked("Entity").or(marked("MappedSuperclass")).or(marked("Embeddable"))?;
        let name = Word::of(source, child(class, "name")?);
        let mut model = model(ORM, name.text, name.range);
        if let Some(entity) = marked("Entity").filter(|_| {
            marked("DiscriminatorValue").is_none()
                || marked("Inheritance").or(marked("Table")).is_some()
        }) {
            model.tables = spellings(entity.name_at("name").unwrap_or(name).text);
            marked("Table").into_iter().for_each(|it| Self::name_table(&mut model, it));
        }
        if let Some(alias) =
            marked("Entity").and_then(|it| it.name_at("name")).filter(|it| it.text != name.text)
        {
            let in_queries = self::model(ORM, alias.text, model.range);
            self.facts.models.push(Model { bases: vec![model.name.clone()], ..in_queries });
        }
        let base = child(class, "superclass").and_then(|it| it.named_child(0));
        model.bases.extend(base.and_then(|it| self.text(it).split('<').next()).map(Into::into));
        self.add_overrides(&mut model, class);
        let members = parts(child(class, "body")?);
        let is_key = |it: &Node<'a>| {
            annotation(source, *it, "Id").or(annotation(source, *it, "EmbeddedId")).is_some()
        };
        let maps_getters = members.iter().any(|it| it.kind() == "method_declaration" && is_key(it));
        for member in members {
            let names = match member.kind() {
                "field_declaration" if !maps_getters => {
                    Vec::from_iter(member.children_by_field_name("declarator", &mut member.walk()))
                }
                "method_declaration" if maps_getters => vec![member],
                _ => continue,
            };
            for name in names.into_iter().filter_map(|it| child(it, "name")) {
                self.add_member(&mut model, member, Word::of(source, name));
            }
        }
        self.facts.models.push(model);
        Some(Trail::new(name.text, Holds::Row))
    }

    fn name_table(model: &mut Model, table: Annotation<'_>) {
        match table.name_at("name") {
            Some(name) => {
                spell_table(model, name);
                model.tables = spellings(name.text);
            }
            None if table.get("name").is_some() => model.tables.clear(),
            None => {}
        }
        if let Some(schema) = table.name_at("schema").filter(|it| it.text != "public") {
            model.tables.iter_mut().for_each(|it| *it = format_smolstr!("{}.{it}", schema.text));
        }
    }

    fn annotations_in(&self, declaration: Node<'a>, name: &str) -> Vec<Annotation<'a>> {
        let all = modifiers(declaration).into_iter().flat_map(|it| all_of(it, "annotation"));
        all.filter_map(|it| Annotation::of(self.source, it)).filter(|it| it.name == name).collect()
    }

    /// `@AttributeOverride` gives another column to a field of a base or an embedded class.
    fn add_overrides(&self, model: &mut Model, declaration: Node<'a>) {
        for it in self.annotations_in(declaration, "AttributeOverride") {
            let column =
                it.get("column").and_then(|it| Annotation::of(self.source, it)?.name_at("name"));
            if let (Some(name), Some(column)) = (it.name_at("name"), column) {
                let mut own = Field { is_filled: true, ..field(name.text, None, name.range) };
                spell_column(&mut own, column);
                model.fields.push(own);
            }
        }
    }

    fn add_member(&mut self, model: &mut Model, member: Node<'a>, word: Word<'a>) -> Option<()> {
        let source = self.source;
        let marked = |names: &str| names.split(' ').find_map(|it| annotation(source, member, it));
        let keywords = modifiers(member).map(|it| Vec::from_iter(it.children(&mut it.walk())));
        let is_stored = !keywords.iter().flatten().any(|it| is_in(it.kind(), "static transient"));
        let name = match member.kind() {
            _ if !is_stored || marked("Transient Formula").is_some() => return None,
            "method_declaration" => {
                property(word.text).filter(|_| !word.text.starts_with("set"))?
            }
            _ => word.text.to_owned(),
        };
        let target = self.typed(child(member, "type")?).map(|it| it.model);
        if marked("Embedded EmbeddedId").is_some() {
            // Its fields are the entity's own, so the way through it leads back.
            model.fields.push(relation(&name, &model.name, word.range));
            model.bases.extend(target);
            self.add_overrides(model, member);
            return Some(());
        }
        let to_one = marked("ManyToOne OneToOne");
        let link = marked("JoinTable CollectionTable");
        let is_elsewhere = link.or(marked("OneToMany ManyToMany ElementCollection")).is_some()
            || to_one.is_some_and(|it| it.get("mappedBy").is_some());
        if is_elsewhere {
            let table =
                link.and_then(|it| it.name_at("name")).map(|it| bare_table(self.facts, ORM, it));
            let far = || Some(Trail::new(target.as_ref().filter(|_| link.is_none())?, Holds::Rows));
            let (rows, keys) = (table.or_else(far), self.annotations_in(member, "JoinColumn"));
            for key in
                keys.into_iter().filter_map(|it| it.name_at("name")).filter(|_| link.is_some())
            {
                rows.iter().for_each(|it| drop(self.field(it, key.text, key.range)));
            }
            let inverse =
                marked("OneToMany ManyToMany OneToOne").and_then(|it| it.name_at("mappedBy"));
            rows.zip(inverse)
                .into_iter()
                .for_each(|(rows, it)| drop(self.field(&rows, it.text, it.range)));
            model.fields.push(Field { target, ..field(&name, None, word.range) });
            return Some(());
        }
        let column = marked("Column JoinColumn").filter(|it| it.get("name").is_some());
        let own = column.map(|it| it.name_at("name"));
        let derived = if to_one.is_some() { format!("{name}_id") } else { name.clone() };
        // A name that a constant gives is not known.
        let (spelt, range) = own
            .map_or(Some((derived.as_str(), word.range)), |it| it.map(|it| (it.text, it.range)))?;
        for column in spellings(spelt) {
            // Hibernate sends every mapped column, set or not.
            let plain = field(&name, Some(&column), range);
            model.fields.push(Field {
                is_mapped: own.is_some(),
                is_filled: true,
                target: target.clone(),
                ..plain
            });
        }
        Some(())
    }
}
