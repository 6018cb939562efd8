//! The operations on whole models.

use std::sync::Arc;

use super::field::{Key, Owner};
use super::operation::{Change, Obstacle, Planned, Planner, argument, text};
use super::part::Part;
use super::state::Model;
use super::value::{Call, Value};

/// A name that may be left unset.
fn optional(value: Option<&Value>) -> Result<Option<String>, Obstacle> {
    match value {
        None | Some(Value::None) => Ok(None),
        Some(Value::Text(text)) => Ok(Some(text.clone()).filter(|it| !it.is_empty())),
        Some(_) => Err(Obstacle::Computed),
    }
}

fn is_unmanaged(options: &Value) -> bool {
    options.get("managed").and_then(Value::truth) == Some(false)
}

impl Planner<'_> {
    pub(super) fn model(&mut self, call: &Call) -> Planned {
        let first = match call.name() {
            "CreateModel" => return self.create(call),
            "AlterModelManagers" => return Ok(Change::ModelsOnly),
            "RenameModel" => "old_name",
            _ => "name",
        };
        let (key, _) = self.existing(call, first)?;
        Ok(match call.name() {
            "DeleteModel" => {
                self.state.models.remove(&key);
                Change::Model(key)
            }
            "RenameModel" => {
                let new = (key.0.clone(), text(call, 1, "new_name")?.to_lowercase());
                self.state.rename_model(&key, &new);
                Change::RenameModel([key, new])
            }
            "AlterModelTable" => {
                let table = optional(call.get(1, "table"))?;
                self.state.edit(&key, |it| it.db_table = table);
                Change::TableName(key)
            }
            "AlterModelTableComment" => {
                let comment = optional(call.get(1, "table_comment"))?;
                self.state.edit(&key, |it| it.comment = comment);
                Change::TableComment(key)
            }
            "AlterModelOptions" => {
                let unmanaged = is_unmanaged(argument(call, 1, "options")?);
                self.state.edit(&key, |it| {
                    // Its table was made, and is changed, by other means.
                    it.was_unmanaged |= it.is_unmanaged;
                    it.is_unmanaged = unmanaged;
                });
                Change::ModelsOnly
            }
            "AlterOrderWithRespectTo" => {
                let is_ordered = optional(call.get(1, "order_with_respect_to"))?.is_some();
                self.state.edit(&key, |it| it.is_ordered = is_ordered);
                Change::Field {
                    model: key,
                    names: ["_order".into(), "_order".into()],
                    one_off: None,
                }
            }
            _ => return Err(Obstacle::NotModelled),
        })
    }

    fn create(&mut self, call: &Call) -> Planned {
        let key = (self.app.to_owned(), text(call, 0, "name")?.to_lowercase());
        let options = call.get(2, "options").unwrap_or(&Value::None);
        if !matches!(options, Value::None | Value::Dict(_)) {
            return Err(Obstacle::Computed);
        }
        let mut model = self.with_options(&key, options, call.get(3, "bases"))?;
        for pair in argument(call, 1, "fields")?.items().ok_or(Obstacle::Computed)? {
            let Some([Value::Text(name), field]) = pair.items() else {
                return Err(Obstacle::Computed);
            };
            model.fields.push(self.read_field(&key, name, field)?);
        }
        self.state.models.insert(key.clone(), Arc::new(model));
        Ok(Change::Model(key))
    }

    fn with_options(
        &self,
        key: &Key,
        options: &Value,
        bases: Option<&Value>,
    ) -> Result<Model, Obstacle> {
        let user_model = &self.settings.user_model;
        let sets = |name| {
            options.get(name).map_or(Some(Vec::new()), Value::sets).ok_or(Obstacle::Computed)
        };
        let parts = |name| {
            let items = options.get(name).map_or(Some(&[][..]), Value::items);
            items
                .and_then(|it| it.iter().map(Part::read).collect::<Option<Vec<_>>>())
                .ok_or(Obstacle::Computed)
        };
        let is_proxy = options.get("proxy").and_then(Value::truth) == Some(true);
        let is_swapped = options.get("swappable").and_then(Value::text) == Some("AUTH_USER_MODEL")
            && key != user_model
            && self.state.get(user_model).is_some();
        let mut bases = bases.and_then(Value::items).into_iter().flatten().filter(|_| is_proxy);
        Ok(Model {
            db_table: optional(options.get("db_table"))?,
            comment: optional(options.get("db_table_comment"))?,
            is_unmanaged: is_unmanaged(options),
            has_no_table: is_proxy || is_swapped,
            proxy_of: bases.find_map(|it| Owner { key, user_model }.model(it)),
            unique_together: sets("unique_together")?,
            index_together: sets("index_together")?,
            parts: [parts("indexes")?, parts("constraints")?].concat(),
            is_ordered: optional(options.get("order_with_respect_to"))?.is_some(),
            stamp: self.stamp.map(str::to_owned),
            ..Model::default()
        })
    }
}
