//! The tables and columns that Django gives a model.

use std::path::Path;

use smol_str::{SmolStr, format_smolstr};

use super::USER_MODEL;
use crate::data::orm::python::syntax::{Call, Class, last_name, string};
use crate::data::orm::python::{Reader, way_back};
use crate::data::orm::reading::{
    Holds, Trail, Word, field, is_in, model, spell_column, spell_table,
};
use crate::data::orm::{Field, Model, Orm};

/// Left unset, these are saved as empty text.
const TEXTS: &str = "CharField EmailField FileField ImageField SlugField TextField URLField";
/// How the names end of the other classes that are found among models.
const NO_MODELS: [&str; 9] =
    ["Choices", "Dict", "Enum", "Error", "Exception", "Field", "Form", "Manager", "QuerySet"];

/// The fields of the abstract models that Django ships.
fn inherited(base: &str) -> &'static str {
    match base {
        "AbstractBaseUser" => "password last_login",
        "PermissionsMixin" => "is_superuser",
        "AbstractUser" => {
            "password last_login is_superuser username first_name last_name email is_staff \
             is_active date_joined"
        }
        _ => "",
    }
}

/// An app is labelled after its folder. One that sets its own label mostly adds the folder above.
fn app_labels(path: &Path) -> Vec<String> {
    let stem = path.with_extension("");
    let names = Vec::from_iter(stem.iter().filter_map(|it| it.to_str()));
    let end = names.iter().rposition(|it| *it == "models").unwrap_or(names.len().saturating_sub(1));
    match names[..end] {
        [.., outer, app] => vec![app.into(), format!("{outer}_{app}"), format!("{outer}{app}")],
        _ => names[..end].iter().map(|it| it.to_string()).collect(),
    }
}

impl<'a> Reader<'a, '_> {
    pub(in crate::data::orm::python) fn django_model(
        &mut self,
        class: &Class<'a>,
    ) -> Option<Model> {
        let calls = class
            .settings
            .iter()
            .filter_map(|it| Some((it.name, Call::of(self.source, it.value?)?)));
        let (fields, others): (Vec<_>, Vec<_>) = calls.partition(|(_, it)| {
            it.name.text.ends_with("Field")
                || (it.name.text.ends_with("ForeignKey") && it.name.text != "GenericForeignKey")
        });
        if !self.is_django_model(class, &fields) {
            return None;
        }
        let mut model = model(Orm::Django, class.name.text, class.name.range);
        self.name_django_table(&mut model, class);
        for base in &class.bases {
            let name = last_name(base.text);
            model.bases.push(name.into());
            let given = inherited(name).split_whitespace();
            model.fields.extend(
                given.map(|it| Field { is_filled: true, ..field(it, Some(it), base.range) }),
            );
        }
        let shipped = std::mem::take(&mut model.fields);
        fields.iter().for_each(|(name, call)| self.django_field(&mut model, *name, call));
        let is_kept = |it: &Field| !fields.iter().any(|(name, _)| name.text == it.name);
        model.fields.extend(shipped.into_iter().filter(is_kept));
        if !model.tables.is_empty()
            && !model.fields.iter().any(|it| it.name == "pk" || it.name == "id")
        {
            model.fields.push(field("id", Some("id"), class.name.range));
            model
                .fields
                .push(Field { is_mapped: true, ..field("pk", Some("id"), class.name.range) });
        }
        let is_user = model.name == "User"
            || model.bases.iter().any(|it| is_in(it, "AbstractBaseUser AbstractUser"));
        if is_user && !model.tables.is_empty() {
            let alias = self::model(Orm::Django, USER_MODEL, model.range);
            self.facts.models.push(Model {
                bases: vec![model.name.clone()],
                is_mapped: true,
                ..alias
            });
        }
        for (_, call) in &others {
            let manager = call.receiver.filter(|_| call.name.text == "as_manager");
            let manager = manager.map_or(call.name.text, |it| self.text(it));
            self.managers.agree(manager, Some(Trail::new(class.name.text, Holds::Rows)));
        }
        Some(model)
    }

    fn is_django_model(&self, class: &Class<'a>, fields: &[(Word<'a>, Call<'a>)]) -> bool {
        let is_djangos = |dotted: &str| {
            let first = dotted.split('.').next().unwrap_or_default();
            let origin = self.imports.get(first).copied().unwrap_or_default();
            dotted.starts_with("django.db.")
                || (origin.starts_with("django") && origin.contains(".db"))
        };
        let is_other = |it: &Word<'_>| NO_MODELS.iter().any(|end| it.text.ends_with(end));
        let is_among_models = self.path.with_extension("").iter().any(|it| it == "models");
        let has_own_base = class.bases.iter().any(|it| self.class_named(it.text).is_some());
        let is_proxy = || class.meta(self.source).is_some_and(|it| it.is_true("proxy"));
        !class.bases.is_empty()
            && !class.bases.iter().any(is_other)
            && (class.bases.iter().any(|it| it.text.ends_with("Model") && is_djangos(it.text))
                || class.bases.iter().any(|it| !inherited(last_name(it.text)).is_empty())
                || fields.iter().any(|(_, it)| is_djangos(self.text(it.function)))
                || (has_own_base && is_among_models && self.orms == [Orm::Django])
                || is_proxy())
    }

    fn name_django_table(&self, model: &mut Model, class: &Class<'a>) {
        let meta = class.meta(self.source);
        let option = |name| meta.as_ref()?.get(name);
        if meta.as_ref().is_some_and(|it| it.is_true("abstract") || it.is_true("proxy")) {
            return;
        }
        if let Some(table) = option("db_table") {
            let Some(table) = string(self.source, table) else { return };
            spell_table(model, table);
            model.tables = vec![table.text.replace(['"', '\\', '`'], "").into()];
            return;
        }
        let label = option("app_label").and_then(|it| string(self.source, it));
        let labels = label.map_or_else(|| app_labels(self.path), |it| vec![it.text.into()]);
        let name = class.name.text.to_lowercase();
        model.tables = labels.iter().map(|it| format_smolstr!("{it}_{name}")).collect();
    }

    fn django_field(&mut self, model: &mut Model, name: Word<'a>, call: &Call<'a>) {
        let kind = call.name.text;
        let is_key = kind.ends_with("ForeignKey") || kind.ends_with("OneToOneField");
        let is_many = kind.ends_with("ManyToManyField");
        let column = if is_key { format!("{}_id", name.text) } else { name.text.to_owned() };
        let own_column = call.keyword("db_column").and_then(|it| string(self.source, it));
        let target = (is_key || is_many).then(|| self.django_target(model, call)).flatten();
        let is_filled = is_in(kind, TEXTS)
            || call.keywords.iter().any(|it| is_in(it.0.text, "default auto_now auto_now_add"));
        let mut add = |alias: &str, target: Option<SmolStr>| {
            let column = Some(column.as_str()).filter(|_| !is_many);
            let mut it = Field { target, is_filled, ..field(alias, column, name.range) };
            own_column.into_iter().for_each(|column| spell_column(&mut it, column));
            it.is_mapped |= alias == "pk";
            model.fields.push(it);
        };
        add(name.text, target.clone());
        if is_key {
            add(&column, None);
        }
        if call.is_true("primary_key") {
            add("pk", None);
        }
        if is_many && call.keyword("through").is_none() {
            let mut link =
                self::model(Orm::Django, &format!("{} {}", model.name, name.text), name.range);
            link.tables =
                model.tables.iter().map(|it| format_smolstr!("{it}_{}", name.text)).collect();
            let own = call.keyword("db_table").and_then(|it| string(self.source, it));
            own.into_iter().for_each(|it| spell_table(&mut link, it));
            let far = target.as_deref().map(|it| if it == USER_MODEL { "User" } else { it });
            let ends = match far.filter(|it| *it != model.name) {
                Some(far) => [model.name.to_string(), far.to_owned()],
                None => ["from", "to"].map(|end| format!("{end}_{}", model.name)),
            };
            let keys = ends.map(|it| format!("{}_id", it.to_lowercase()));
            link.fields = keys.iter().map(|it| field(it, Some(it), name.range)).collect();
            self.facts.models.push(link);
        }
        let Some(target) = target else { return };
        let option = |name| Some(string(self.source, call.keyword(name)?)?.text.to_owned());
        let lower = model.name.to_lowercase();
        let names = option("related_name")
            .map_or_else(|| vec![format!("{lower}_set"), lower], |it| vec![it]);
        for name in names.into_iter().chain(option("related_query_name")) {
            way_back(self.facts, model, &target, &name);
            if target == USER_MODEL {
                way_back(self.facts, model, "User", &name);
            }
        }
    }

    fn django_target(&self, model: &Model, call: &Call<'a>) -> Option<SmolStr> {
        let target = call.first_or("to")?;
        let text = self.text(target);
        match string(self.source, target).map(|it| it.text) {
            Some("self") => Some(model.name.clone()),
            Some(label) if label.starts_with("auth.") => None,
            Some(label) => Some(last_name(label).into()),
            None if text.ends_with("AUTH_USER_MODEL") || text == "get_user_model()" => {
                Some(USER_MODEL.into())
            }
            None => Some(self.class_named(text)?.model),
        }
    }
}
