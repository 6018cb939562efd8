//! The database libraries of Go, Rust and Java.

use forewarn_code::facts::DefinitionKind;

use super::{Access, Queries, is_handle};
use crate::data::sql::words::Words;
use crate::optimize::syntax::{Chain, names, words};

static GO_DRIVERS: Words = Words::new(
    "Query QueryRow QueryContext QueryRowContext Queryx QueryRowx Exec ExecContext MustExec Get \
     Select GetContext SelectContext NamedExec",
);
static GORM_RUNNERS: Words = Words::new(
    "First Find Take Last Count Pluck Scan Create Save Update Updates Delete FirstOrCreate",
);
static GORM_BUILDERS: Words = Words::new(
    "Where Model Table Preload Joins Order Limit Offset Select Raw WithContext Unscoped Omit Not Or \
     Group Clauses Debug",
);
static RUST_DRIVERS: Words = Words::new("query query_row query_one query_opt query_map execute");
static RUST_RUNNERS: Words = Words::new("load first get_result get_results execute one all");
static JAVA_DRIVERS: Words = Words::new(
    "query queryForObject queryForList queryForMap update execute executeQuery executeUpdate",
);
static JAVA_VERBS: Words =
    Words::new("find get exists count save delete insert update upsert select");

impl<'t> Queries<'_, 't> {
    pub(super) fn in_go(&self, chain: &Chain<'t>) -> Option<Access> {
        let (last, before) = (chain.last(), chain.before());
        if GO_DRIVERS.has(last.name) {
            return self.sql_given(&last).or_else(|| self.prepared_read(chain));
        }
        let built = before.iter().rev().take_while(|it| GORM_BUILDERS.has(it.name)).count();
        let owner = before[..before.len() - built].last()?;
        let fills = last.name != "Scan"
            && last.given().first().is_some_and(|it| self.file.text_of(*it).starts_with('&'));
        let is_gorm = is_handle(owner) && (built > 0 || fills || self.file.text.contains("gorm"));
        // sqlc's methods are generated, so they are known by their receiver.
        let is_sqlc = owner.name.eq_ignore_ascii_case("queries")
            && last.given().first().is_some_and(|it| self.file.text_of(*it) == "ctx");
        (is_gorm && GORM_RUNNERS.has(last.name) || is_sqlc).then(|| Access::of_verb(last.name))
    }

    pub(super) fn in_rust(&self, chain: &Chain<'t>) -> Option<Access> {
        let (last, before) = (chain.last(), chain.before());
        let given = last.given();
        let takes_handle = given.len() == 1
            && given[0].kind() != "closure_expression"
            && words(self.file.text_of(given[0])).iter().any(|it| super::HANDLES.has(it));
        let made = before.iter().find(|it| it.name.starts_with("query") || it.name == "sql_query");
        if let Some(made) = made.filter(|it| it.is_call)
            && (last.name.starts_with("fetch_") || RUST_RUNNERS.has(last.name) && takes_handle)
        {
            return self.sql_given(made);
        }
        if RUST_DRIVERS.has(last.name)
            && !chain.has("sqlx")
            && !before.is_empty()
            && let Some(access) = self.sql_given(&last).or_else(|| self.prepared_read(chain))
        {
            return Some(access);
        }
        let is_diesel = before.iter().any(|it| {
            ["table", "filter", "find", "find_by_id", "insert_into", "update", "delete"]
                .contains(&it.name)
        });
        let is_write = before.iter().any(|it| Access::of_verb(it.name) == Access::Write);
        (is_diesel && RUST_RUNNERS.has(last.name) && takes_handle)
            .then_some(Access::writes_if(is_write))
    }

    pub(super) fn in_java(&self, chain: &Chain<'t>) -> Option<Access> {
        let (last, before) = (chain.last(), chain.before());
        let owner = before.last()?;
        if JAVA_DRIVERS.has(last.name)
            && let Some(access) = self.sql_given(&last).or_else(|| self.prepared_read(chain))
        {
            return Some(access);
        }
        if matches!(last.name, "getResultList" | "getSingleResult") {
            return Some(Access::Read);
        }
        let ty = self.bindings.ty(owner.name, owner.range.start).filter(|_| !owner.is_call)?;
        let ty = names(ty).next()?.1;
        let said = words(last.name);
        let is_bulk = said.iter().any(|it| it == "batch" || it == "reference")
            || matches!(last.name, "saveAll" | "deleteAll");
        let runs = match ty {
            "EntityManager" => last.name == "find",
            _ => {
                said.first().is_some_and(|it| JAVA_VERBS.has(it))
                    && !is_bulk
                    && self.is_generated_store(ty)
            }
        };
        runs.then(|| Access::of_verb(last.name))
    }

    /// An interface whose methods Spring Data or JDBI implements.
    fn is_generated_store(&self, ty: &str) -> bool {
        let Some(file) = self.index.file(self.file.path) else { return false };
        self.index.in_scope(file, ty).symbols().any(|it| {
            let marks = ["springframework.data", "org.jdbi", "ibatis"];
            it.definition().kind == DefinitionKind::Interface
                && (marks.iter().any(|mark| it.file.text.contains(mark))
                    || it.definition().bases.iter().flatten().any(|it| it.ends_with("Repository")))
        })
    }
}
