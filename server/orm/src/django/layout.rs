//! From models to the tables and columns that Django means by them.

use forewarn_base::Target;

use super::field::{Field, Key, Link};
use super::names;
use super::part::Part;
use super::state::{Model, State};
use super::types::Type;

/// What the project's settings decide.
#[derive(Clone, Debug)]
pub(super) struct Settings {
    pub target: Target,
    pub user_model: Key,
    /// The class of a key that no migration spells out.
    pub auto_field: String,
}

#[derive(Clone, Debug)]
pub(super) struct Table {
    pub name: String,
    pub columns: Vec<Column>,
    pub composite_key: Vec<String>,
    /// By column.
    pub unique_together: Vec<Vec<String>>,
    pub parts: Vec<Part>,
    pub comment: Option<String>,
}

#[derive(Clone, Debug)]
pub(super) struct Column {
    pub name: String,
    pub field: Field,
    pub ty: Type,
    pub collation: Option<String>,
    pub points_to: Option<Pointee>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Pointee {
    pub table: String,
    pub column: String,
    /// No migration in the repository creates it.
    pub is_outside: bool,
}

/// The models of `django.contrib` that projects point to. Each has an `id`, which is an AutoField.
const CONTRIB: [(&str, &str, &str); 8] = [
    ("admin", "logentry", "django_admin_log"),
    ("auth", "group", "auth_group"),
    ("auth", "permission", "auth_permission"),
    ("auth", "user", "auth_user"),
    ("contenttypes", "contenttype", "django_content_type"),
    ("flatpages", "flatpage", "django_flatpage"),
    ("redirects", "redirect", "django_redirect"),
    ("sites", "site", "django_site"),
];

/// Keys can point to keys, and a mistaken history can close the circle.
const LONGEST_CHAIN: usize = 12;

impl Table {
    pub fn column(&self, field: &str) -> Option<&Column> {
        let named = self.columns.iter().find(|it| it.field.name == field);
        let is_meant =
            |it: &&Column| it.field.answers_to(field) || (field == "pk" && it.is_primary());
        named.or_else(|| self.columns.iter().find(is_meant))
    }

    /// A field that the model lacks keeps its name, for the engine to miss.
    pub fn column_name(&self, field: &str) -> String {
        self.column(field).map_or(field, |it| &it.name).to_owned()
    }

    pub fn column_names(&self, fields: &[String]) -> Vec<String> {
        fields.iter().map(|it| self.column_name(it)).collect()
    }
}

impl Column {
    pub fn is_null(&self) -> bool {
        self.field.is("null")
    }

    pub fn is_primary(&self) -> bool {
        self.field.is("primary_key")
    }

    pub fn is_unique(&self) -> bool {
        self.is_primary() || self.field.is("unique")
    }

    pub fn is_indexed(&self) -> bool {
        self.field.is("db_index")
    }

    pub fn has_plain_index(&self) -> bool {
        self.is_indexed() && !self.is_unique()
    }

    pub fn is_generated(&self) -> bool {
        self.field.builtin() == Some("GeneratedField")
    }

    pub fn comment(&self) -> Option<&str> {
        self.field.text("db_comment").filter(|it| !it.is_empty())
    }

    /// What its constraint points to, if it has one.
    pub fn foreign_key(&self) -> Option<&Pointee> {
        self.points_to.as_ref().filter(|_| self.field.is("db_constraint"))
    }

    /// Whether Django sees any reason to alter one into the other.
    pub fn differs(&self, new: &Self, ignored: &str) -> bool {
        fn aim(column: &Column) -> Option<(Option<&str>, Option<&str>)> {
            let table = column.points_to.as_ref().map(|it| it.table.as_str());
            Some((table, column.field.link.as_ref()?.to_field.as_deref()))
        }
        self.name != new.name
            || aim(self) != aim(new)
            || !self.field.is_declared_like(&new.field, ignored)
    }

    pub fn is_typed_like(&self, other: &Self) -> bool {
        self.ty.is_like(&other.ty) && self.collation == other.collation
    }
}

#[derive(Clone, Copy)]
pub(super) struct Layout<'a> {
    pub state: &'a State,
    pub settings: &'a Settings,
}

impl Layout<'_> {
    pub fn table_name(self, key: &Key) -> String {
        let key = self.state.concrete(key);
        let stated = match self.state.get(key) {
            Some(model) => model.db_table.as_deref(),
            None => CONTRIB.iter().find(|it| it.0 == key.0 && it.1 == key.1).map(|it| it.2),
        };
        let derived = || names::table(self.settings.target.dialect, format!("{}_{}", key.0, key.1));
        stated.map_or_else(derived, |name| name.trim_matches('`').to_owned())
    }

    pub fn table(self, key: &Key) -> Option<Table> {
        Some(self.lay_out(self.table_name(key), self.state.get(key)?))
    }

    fn lay_out(self, name: String, model: &Model) -> Table {
        let fields = self.fields(model).into_iter().filter(Field::has_column);
        let mut table = Table {
            name,
            columns: fields.map(|field| self.column(field, 0)).collect(),
            composite_key: Vec::new(),
            unique_together: Vec::new(),
            parts: model.parts.clone(),
            comment: model.comment.clone(),
        };
        let composite = model.fields.iter().find(|it| it.builtin() == Some("CompositePrimaryKey"));
        let composite = composite.and_then(|it| it.get("columns")?.texts());
        table.composite_key = table.column_names(&composite.unwrap_or_default());
        table.unique_together =
            model.unique_together.iter().map(|it| table.column_names(it)).collect();
        table
    }

    /// With the two that Django adds unasked.
    fn fields(self, model: &Model) -> Vec<Field> {
        let mut fields = model.fields.clone();
        if !fields.iter().any(|it| it.is("primary_key") || it.name == "id") {
            let flags = ["primary_key", "auto_created"];
            fields.insert(0, Field::plain("id", &self.settings.auto_field, flags));
        }
        if model.is_ordered {
            fields.push(Field::plain("_order", "IntegerField", []));
        }
        fields
    }

    pub fn column(self, field: Field, depth: usize) -> Column {
        let target = self.settings.target;
        let collation = field.text("db_collation").map(str::to_owned);
        let (name, ty) = (field.column(), Type::of(&field, target));
        let own = Column { name, ty, collation, points_to: None, field };
        let Some(link) = own.field.link.as_ref().filter(|_| depth < LONGEST_CHAIN) else {
            return own;
        };
        let Some(key) = link.to.as_ref().map(|to| self.state.concrete(to)) else { return own };
        let other = self.column(self.pointed_field(key, link), depth + 1);
        let ty = if other.field.link.is_some() {
            other.ty
        } else {
            Type::referring_to(&other.field, target)
        };
        let is_outside = self.state.get(key).is_none_or(|it| it.is_unmanaged);
        let points_to =
            Some(Pointee { table: self.table_name(key), column: other.name, is_outside });
        Column { ty, collation: other.collation, points_to, ..own }
    }

    fn pointed_field(self, key: &Key, link: &Link) -> Field {
        let name = link.to_field.as_deref();
        let is_meant = |it: &Field| name.map_or(it.is("primary_key"), |name| it.name == name);
        let own = self.state.get(key).and_then(|it| self.fields(it).into_iter().find(is_meant));
        own.unwrap_or_else(|| {
            let name = name.unwrap_or("id");
            let is_known = name == "id" && CONTRIB.iter().any(|it| it.0 == key.0 && it.1 == key.1);
            Field::plain(name, if is_known { "AutoField" } else { "" }, [])
        })
    }

    /// The table that Django keeps for a many-to-many field: a key, this side, the other side.
    pub fn pairs(self, key: &Key, field: &Field) -> Option<Table> {
        let link = field.link.as_ref().filter(|it| it.many && !it.through)?;
        let to = link.to.as_ref()?;
        let sides = if key.1 == to.1 { ["from_", "to_"] } else { ["", ""] };
        let side = |start: &str, model: &Key| {
            let link =
                Link { to: Some(model.clone()), to_field: None, many: false, through: false };
            let mut side = Field::plain(&format!("{start}{}", model.1), "ForeignKey", []);
            let constrained = field.options.iter().filter(|it| it.0 == "db_constraint");
            side.options =
                std::sync::Arc::new(constrained.map(|it| (it.0.clone(), it.1.clone())).collect());
            Field { link: Some(link), ..side }
        };
        let fields = vec![side(sides[0], key), side(sides[1], to)];
        let unique_together = vec![fields.iter().map(|it| it.name.clone()).collect()];
        let derived = || {
            let name = format!("{}_{}", self.table_name(key).trim_matches('"'), field.name);
            names::table(self.settings.target.dialect, name)
        };
        let name = field.text("db_table").map_or_else(derived, str::to_owned);
        Some(self.lay_out(name, &Model { fields, unique_together, ..Model::default() }))
    }

    pub fn all_pairs(self, key: &Key) -> Vec<Table> {
        let fields = self.state.get(key).into_iter().flat_map(|it| &it.fields);
        fields.filter_map(|field| self.pairs(key, field)).collect()
    }

    /// The columns that hold this one's values, directly or through another key.
    pub fn followers(self, key: &Key, column: &str) -> Vec<(Table, Column)> {
        let mut found = Vec::new();
        self.collect_followers(key, column, 0, &mut found);
        found
    }

    fn collect_followers(
        self,
        key: &Key,
        column: &str,
        depth: usize,
        found: &mut Vec<(Table, Column)>,
    ) {
        let name = self.table_name(key);
        let mut holders = self.state.pointing_to(key);
        holders.retain(|it| it != key && self.state.get(it).is_some_and(Model::is_migrated));
        for holder in std::iter::once(key).chain(&holders).filter(|_| depth < LONGEST_CHAIN) {
            let own = self.table(holder).map(|table| (table, true));
            for (table, is_own) in
                own.into_iter().chain(self.all_pairs(holder).into_iter().map(|it| (it, false)))
            {
                for follower in &table.columns {
                    if follower
                        .points_to
                        .as_ref()
                        .is_some_and(|it| it.table == name && it.column == column)
                    {
                        found.push((table.clone(), follower.clone()));
                        if is_own && follower.is_unique() && holder != key {
                            self.collect_followers(holder, &follower.name, depth + 1, found);
                        }
                    }
                }
            }
        }
    }
}
