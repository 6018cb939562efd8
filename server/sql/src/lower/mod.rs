//! Concrete trees to typed statements. `None` means that a tree lacks what the grammar promises.

mod alter;
mod command;
mod expr;
mod object;
mod query;
mod table;

pub(crate) use expr::expression;
use forewarn_base::Dialect;
use smol_str::{SmolStr, StrExt};

use crate::ast::{Name, Path, StatementKind};
use crate::lexer::Token;
use crate::literal;
use crate::statement::Reader;
use crate::syntax::Node;

pub(crate) fn statement(root: Node<'_>, tokens: &[Token<'_>]) -> Option<StatementKind> {
    use StatementKind::*;
    let node = root.children().next()?;
    Some(match node.kind() {
        "query" => Query(query::query(node)?.into()),
        "create_table" => CreateTable(table::create_table(node)?.into()),
        "create_index" => CreateIndex(table::create_index(node)?.into()),
        "alter_relation" => AlterRelation(alter::alter_relation(node)?.into()),
        "rename_tables" => {
            let paths = node.paths();
            RenameTables(
                paths.chunks_exact(2).map(|pair| (pair[0].clone(), pair[1].clone())).collect(),
            )
        }
        "create_view" => CreateView(object::create_view(node)?.into()),
        "create_sequence" => CreateSequence(object::create_sequence(node)?.into()),
        "create_type" | "create_domain" => CreateType(object::create_type(node)?.into()),
        "alter_type" => AlterType(object::alter_type(node)?.into()),
        "create_schema" => object::create_schema(node)?,
        "create_extension" => object::create_extension(node)?,
        "create_trigger" => CreateTrigger(object::create_trigger(node)?.into()),
        "policy" => Policy(object::policy(node)?.into()),
        "create_function" => CreateFunction(object::create_function(node)?.into()),
        "alter_function" => AlterFunction(object::alter_function(node)?.into()),
        "rename_object" if node.has("rename_to") => Rename(object::rename_object(node)?.into()),
        "drop" => Drop(object::drop_objects(node)?.into()),
        _ => command::command(node, tokens)?,
    })
}

/// The readings of nodes that every part of lowering needs.
impl<'a> Node<'a> {
    fn reader(self) -> Reader<'a> {
        Reader {
            depth: self.syntax.depth + 1,
            ..Reader::new(self.syntax.text, self.syntax.dialect)
        }
    }

    fn in_mysql(self) -> bool {
        self.syntax.dialect.is_some_and(Dialect::is_mysql_family)
    }

    fn is_identifier(self) -> bool {
        matches!(self.kind(), "word" | "quoted" | "backticked")
    }

    fn to_name(self) -> Name {
        literal::name(self.text(), self.range(), self.syntax.dialect)
    }

    fn to_string_value(self) -> SmolStr {
        literal::string(self.text(), self.syntax.dialect)
    }

    /// A string's value with its range, as for an enum label.
    fn to_label(self) -> Name {
        Name { text: self.to_string_value(), quoted: true, range: self.range() }
    }

    fn to_path(self) -> Path {
        let mut names = self.leaves().filter(|it| it.kind() != ".").map(Node::to_name);
        let (mut qualifiers, mut name) = (Vec::new(), names.next().unwrap_or_default());
        for next in names {
            qualifiers.reserve_exact(1);
            qualifiers.push(std::mem::replace(&mut name, next));
        }
        Path { qualifiers, name }
    }

    /// Its last token without quotes, in lower case: a character set, a method, an option's value.
    fn last_word(self) -> SmolStr {
        self.leaves().last().map(|it| it.to_name().text.to_lowercase_smolstr()).unwrap_or_default()
    }

    /// PostgreSQL's collations keep their case if they are in quotes, as `"C"` has to be.
    fn collation(self) -> SmolStr {
        let name = self.leaves().last().map(|it| it.to_name()).filter(|it| it.quoted);
        name.map_or_else(|| self.last_word(), |it| it.text)
    }

    /// Its keywords in lower case, with single spaces.
    fn phrase(self) -> SmolStr {
        self.leaves().map(Node::text).collect::<Vec<_>>().join(" ").to_lowercase_smolstr()
    }

    /// Its keywords and names in order, at any depth.
    fn words(self) -> Vec<Name> {
        let is_word = |it: &Node<'_>| {
            it.is_identifier() || it.text().starts_with(|c: char| c.is_ascii_alphabetic())
        };
        self.leaves().filter(is_word).map(Node::to_name).collect()
    }

    fn identifiers(self) -> impl Iterator<Item = Name> {
        self.children().filter(|it| it.is_identifier()).map(Node::to_name)
    }

    fn identifier(self) -> Option<Name> {
        self.identifiers().next()
    }

    /// The names in its bracketed list, if it has one.
    fn names(self) -> Vec<Name> {
        self.child("names").map(|it| it.identifiers().collect()).unwrap_or_default()
    }

    fn path(self) -> Option<Path> {
        self.child("name").map(Node::to_path)
    }

    fn paths(self) -> Vec<Path> {
        self.all("name").map(Node::to_path).collect()
    }

    /// Whether it has a child of `kind` that holds `keyword`.
    fn has_in(self, kind: &'static str, keyword: &str) -> bool {
        self.all(kind).any(|child| child.leaves().any(|it| it.text().eq_ignore_ascii_case(keyword)))
    }

    fn cascades(self) -> bool {
        self.has_in("behaviour", "cascade")
    }
}
