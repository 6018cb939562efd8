//! A model's field, as a migration declares it.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::value::Value;

/// An app's label, and a model's name in lower case.
pub(super) type Key = (String, String);

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Field {
    pub name: String,
    /// The class with its module. Empty if the field is not written as a call.
    pub class: String,
    pub options: Arc<BTreeMap<String, Value>>,
    pub link: Option<Link>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Link {
    /// None if it is computed.
    pub to: Option<Key>,
    pub to_field: Option<String>,
    pub many: bool,
    /// A model of the project's own holds the pairs.
    pub through: bool,
}

/// What the names in a field's declaration are relative to.
#[derive(Clone, Copy)]
pub(super) struct Owner<'a> {
    pub key: &'a Key,
    pub user_model: &'a Key,
}

/// Options that Django never takes to the database.
const PYTHON_ONLY: [&str; 12] = [
    "blank",
    "choices",
    "db_column",
    "editable",
    "error_messages",
    "help_text",
    "limit_choices_to",
    "on_delete",
    "related_name",
    "related_query_name",
    "validators",
    "verbose_name",
];

impl Owner<'_> {
    /// The model that `"self"`, `"Order"`, `"shop.Order"` or the user model's setting means.
    pub fn model(&self, value: &Value) -> Option<Key> {
        if value.name().is_some_and(|it| it.ends_with("settings.AUTH_USER_MODEL")) {
            return Some(self.user_model.clone());
        }
        // Packages let a setting replace a model, and most projects keep the default.
        match value.call().map(|it| (it.name(), it.args.as_slice())) {
            Some(("getattr", [_, _, default])) => return self.model(default),
            Some(("get_model_name", [app, model])) => {
                return Some((app.text()?.to_owned(), model.text()?.to_lowercase()));
            }
            _ => {}
        }
        Some(match value.text()? {
            "self" => self.key.clone(),
            name => {
                let (app, model) = name.split_once('.').unwrap_or((&self.key.0, name));
                (app.to_owned(), model.to_lowercase())
            }
        })
    }
}

impl Field {
    pub fn read(name: &str, value: &Value, owner: Owner<'_>) -> Self {
        let mut field = Self::plain(name, "", []);
        let Some(call) = value.call() else { return field };
        field.class = call.path.clone();
        let class = call.name();
        let is_key = class.ends_with("ForeignKey") || class.ends_with("OneToOneField");
        let is_many = class.ends_with("ManyToManyField") || class == "TaggableManager";
        let positional: &[&str] = match class {
            _ if is_key => &["to", "on_delete"],
            _ if is_many => &["to"],
            "ArrayField" => &["base_field", "size"],
            _ => &["verbose_name"],
        };
        let named = positional.iter().map(|it| (*it).to_owned()).zip(call.args.iter().cloned());
        let mut options: BTreeMap<_, _> = named.chain(call.keywords.iter().cloned()).collect();
        if class == "CompositePrimaryKey" {
            options.insert("columns".into(), Value::List(call.args.clone()));
            options.insert("primary_key".into(), Value::Bool(true));
        }
        options.retain(|name, value| *value != Value::None || name.ends_with("default"));
        field.link = options.remove("to").map(|to| Link {
            to: owner.model(&to),
            to_field: options.remove("to_field").and_then(|it| it.text().map(str::to_owned)),
            many: is_many
                || !(is_key || options.contains_key("on_delete") || class.ends_with("Key")),
            through: options.remove("through").is_some() || class == "TaggableManager",
        });
        Self { options: Arc::new(options), ..field }
    }

    /// One of Django's own fields, with these options switched on.
    pub fn plain<const N: usize>(name: &str, class: &str, flags: [&str; N]) -> Self {
        let options = flags.into_iter().map(|it| (it.to_owned(), Value::Bool(true))).collect();
        let class =
            if class.is_empty() { String::new() } else { format!("django.db.models.{class}") };
        Self { name: name.to_owned(), class, options: Arc::new(options), link: None }
    }

    /// The class's name, if it is one of Django's.
    pub fn builtin(&self) -> Option<&str> {
        self.class.starts_with("django.").then(|| self.class_name())
    }

    pub fn class_name(&self) -> &str {
        self.class.rsplit('.').next().unwrap_or_default()
    }

    pub fn get(&self, option: &str) -> Option<&Value> {
        self.options.get(option)
    }

    pub fn text(&self, option: &str) -> Option<&str> {
        self.get(option)?.text()
    }

    pub fn is(&self, option: &str) -> bool {
        self.get(option).and_then(Value::truth).unwrap_or_else(|| self.is_by_default(option))
    }

    fn is_by_default(&self, option: &str) -> bool {
        match option {
            "null" => self.class_name() == "NullBooleanField",
            "db_index" => self.link.is_some() || self.class_name().ends_with("SlugField"),
            "unique" => self.class_name().ends_with("OneToOneField"),
            "db_constraint" | "serialize" => true,
            _ => false,
        }
    }

    /// An option that shapes the column, but whose value is computed.
    pub fn computed_option(&self) -> Option<&'static str> {
        let flags = ["null", "unique", "primary_key", "db_index", "db_constraint"];
        let is_unread = |it: &&str| self.get(it).is_some_and(|value| value.truth().is_none());
        let is_unnamed = |it: &&str| self.get(it).is_some_and(|value| value.text().is_none());
        flags.into_iter().find(is_unread).or(["db_column", "db_table"].into_iter().find(is_unnamed))
    }

    pub fn is_many(&self) -> bool {
        self.link.as_ref().is_some_and(|it| it.many)
    }

    pub fn has_column(&self) -> bool {
        !self.is_many() && !matches!(self.builtin(), Some("CompositePrimaryKey" | "ForeignObject"))
    }

    pub fn column(&self) -> String {
        let own = || format!("{}{}", self.name, if self.link.is_some() { "_id" } else { "" });
        self.text("db_column").map_or_else(own, str::to_owned)
    }

    /// Django also knows a foreign key by its name and `_id`.
    pub fn answers_to(&self, name: &str) -> bool {
        self.name == name || (self.link.is_some() && name.strip_suffix("_id") == Some(&self.name))
    }

    pub fn without_default(mut self) -> Self {
        Arc::make_mut(&mut self.options).remove("default");
        self
    }

    /// Whether Django takes the two for one declaration, and so leaves the database alone.
    pub fn is_declared_like(&self, other: &Self, ignored: &str) -> bool {
        fn telling<'a>(field: &'a Field, ignored: &str) -> Vec<(&'a String, &'a Value)> {
            let is_told = |(name, value): &(&String, &Value)| {
                let is_default = match value {
                    Value::Bool(on) if !name.ends_with("default") => {
                        *on == field.is_by_default(name)
                    }
                    _ => *name == "max_length" && value.whole() == field.default_length(),
                };
                !is_default && *name != ignored && !PYTHON_ONLY.contains(&name.as_str())
            };
            field.options.iter().filter(is_told).collect()
        }
        (self.class == other.class || self.builtin().is_some_and(|it| Some(it) == other.builtin()))
            && telling(self, ignored) == telling(other, ignored)
    }

    pub fn default_length(&self) -> Option<i64> {
        match self.builtin()? {
            "SlugField" => Some(50),
            "FileField" | "ImageField" | "FilePathField" => Some(100),
            "URLField" => Some(200),
            "EmailField" | "CIEmailField" => Some(254),
            _ => None,
        }
    }
}
