//! Whether a call sends a query to a database, and does not merely build one.

mod compiled;
mod python;
mod ruby;
mod script;

use forewarn_code::{Grammar, Index, Parsed};
pub(in crate::optimize) use ruby::Records;
use tree_sitter::Node;

use crate::data::sql::Written;
use crate::data::sql::tokens::HOLE;
use crate::data::sql::words::{Words, first_word};
use crate::optimize::syntax::{Bindings, Chain, Link, words};

static HANDLES: Words = Words::new(
    "db database tx trx txn conn connection cursor cur pool session prisma knex drizzle gorm orm",
);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Access {
    Read,
    Write,
}

pub(super) struct Queries<'a, 't> {
    pub file: &'t Parsed<'t>,
    pub bindings: &'a Bindings<'t>,
    pub index: &'a Index,
    pub records: &'a Records,
    pub sql: Vec<Written<'a>>,
}

/// A call, with the nodes that hold it.
#[derive(Clone, Copy)]
struct Site<'a, 't> {
    node: Node<'t>,
    ancestors: &'a [Node<'t>],
}

impl Access {
    fn writes_if(is_write: bool) -> Self {
        if is_write { Self::Write } else { Self::Read }
    }

    /// By the first word of a method's name or a statement.
    fn of_verb(text: &str) -> Self {
        static WRITES: Words = Words::new(
            "insert update updates delete create save upsert destroy remove persist acreate aupdate adelete",
        );
        Self::writes_if(
            words(first_word(text.trim_start())).first().is_some_and(|it| WRITES.has(it)),
        )
    }
}

/// Named like a connection: `db`, `readConn` or `db_session`.
fn is_handle(link: &Link<'_>) -> bool {
    words(link.name).last().is_some_and(|it| HANDLES.has(it))
}

impl<'t> Queries<'_, 't> {
    pub fn run_by(&self, node: Node<'t>, ancestors: &[Node<'t>]) -> Option<Access> {
        let (site, mut chain) = (Site { node, ancestors }, Chain::of(self.file, node));
        // A variable may hold a query that is half built, and that from another.
        for _ in 0..3 {
            let found = match self.file.grammar {
                Grammar::Python => self.in_python(&chain, site),
                Grammar::Ruby => self.in_ruby(&chain, site),
                Grammar::Go => self.in_go(&chain),
                Grammar::Rust => self.in_rust(&chain),
                Grammar::Java => self.in_java(&chain),
                _ => self.in_script(&chain, site),
            };
            if found.is_some() {
                return found;
            }
            chain = chain.expanded(self.file, self.bindings)?;
        }
        None
    }

    /// What the SQL among a call's first arguments does. One whose table varies cannot be batched.
    fn sql_given(&self, link: &Link<'t>) -> Option<Access> {
        let sql = link.given().into_iter().take(3).find_map(|it| {
            let value = self.bindings.value(self.file.text_of(it), it.start_byte()).unwrap_or(it);
            // A heredoc's text comes after the line that opens it.
            let after = self.file.text[value.end_byte()..].find('\n').unwrap_or_default() + 1;
            let is_heredoc = self.file.text_of(value).starts_with("<<");
            let within = value.start_byte()..=value.end_byte() + if is_heredoc { after } else { 0 };
            let is_code = value.kind().contains("func") || value.kind().contains("lambda");
            self.sql.iter().find(|it| !is_code && it.starts().any(|at| within.contains(&at)))
        })?;
        let mut pairs = sql.text().split_whitespace().zip(sql.text().split_whitespace().skip(1));
        let varies = pairs.any(|(word, next)| {
            ["from", "into", "update"].iter().any(|it| word.eq_ignore_ascii_case(it))
                && (next.contains(HOLE) || next.starts_with(['{', '%']))
        });
        (!varies).then(|| Access::of_verb(sql.text()))
    }

    /// A read through a statement that was prepared. Writing through one is how SQL batches.
    fn prepared_read(&self, chain: &Chain<'t>) -> Option<Access> {
        let prepares = |it: &&Link<'t>| it.name.to_lowercase().starts_with("prepare");
        let access = self.sql_given(chain.before().last().filter(prepares)?)?;
        (access == Access::Read || chain.borrowed == 0).then_some(access)
    }
}
