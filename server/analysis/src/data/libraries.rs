//! Libraries whose queries are not read, so that finding no use proves little.

use std::path::Path;

use forewarn_code::{Index, Target};

/// The start of an import, and the library's name.
const UNREAD: [(&str, &str); 24] = [
    ("@mikro-orm/", "MikroORM"),
    ("@supabase/", "Supabase's client"),
    ("bookshelf", "Bookshelf"),
    ("entgo.io/", "ent"),
    ("github.com/Masterminds/squirrel", "Squirrel"),
    ("github.com/doug-martin/goqu", "goqu"),
    ("github.com/uptrace/bun", "Bun"),
    ("knex", "Knex"),
    ("kysely", "Kysely"),
    ("objection", "Objection"),
    ("org.apache.ibatis.", "MyBatis"),
    ("org.jooq.", "jOOQ"),
    ("peewee", "peewee"),
    ("piccolo", "Piccolo"),
    ("pony", "Pony"),
    ("sails", "Waterline"),
    ("sea_orm", "SeaORM"),
    ("sea_query", "SeaQuery"),
    ("sequel", "Sequel"),
    ("sequelize", "Sequelize"),
    ("supabase", "Supabase's client"),
    ("tortoise", "Tortoise"),
    ("typeorm", "TypeORM"),
    ("xorm.io/", "XORM"),
];

/// The first that some relevant file imports.
pub fn unread_library(index: &Index, is_relevant: &dyn Fn(&Path) -> bool) -> Option<&'static str> {
    let imports = index.files().filter(|it| is_relevant(&it.path)).flat_map(|it| it.imports());
    imports.filter(|(_, target)| matches!(target, Target::External(_))).find_map(|(import, _)| {
        let is_it = |(start, _): &&(&str, &str)| {
            import.specifier.strip_prefix(start).is_some_and(|rest| {
                !start.ends_with(char::is_alphanumeric) || !rest.starts_with(char::is_alphanumeric)
            })
        };
        UNREAD.iter().find(is_it).map(|(_, name)| *name)
    })
}
