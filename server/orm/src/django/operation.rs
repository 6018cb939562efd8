//! Reads one operation: what it does to the models, and what is then left to do in the database.

use std::sync::Arc;

use forewarn_base::TextRange;
use forewarn_code::Node;

use super::field::{Field, Key, Owner};
use super::layout::{Layout, Settings};
use super::part::Part;
use super::state::{Model, State};
use super::value::{Call, Value};

/// An operation between the models before and after it. Most changes are read from that
/// difference, so that swapping the two gives the way back.
pub(super) struct Step {
    pub at: TextRange,
    pub change: Change,
    pub before: State,
    pub after: State,
}

pub(super) enum Change {
    Model(Key),
    RenameModel([Key; 2]),
    TableName(Key),
    TableComment(Key),
    /// Its names before and after. `one_off` is the field with a default that the model does not keep.
    Field {
        model: Key,
        names: [String; 2],
        one_off: Option<Field>,
    },
    Together(Key),
    Part {
        model: Key,
        name: String,
        manner: Manner,
    },
    RenameIndex {
        model: Key,
        names: [String; 2],
    },
    NameIndex {
        model: Key,
        fields: Vec<String>,
        name: String,
    },
    Validate {
        model: Key,
        name: String,
    },
    /// PostgreSQL's alone: the SQL each way.
    Postgres([String; 2]),
    /// What it runs each way. Without the second, there is no way back.
    Sql(Node, Option<Node>),
    Python(Node, Option<Node>),
    Several(Vec<Step>),
    ModelsOnly,
    /// Django raises an error.
    Refused(String),
    Unknown {
        reason: String,
        tables: Vec<String>,
    },
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Manner {
    Plain,
    Concurrently,
    NotValid,
}

pub(super) struct Planner<'a> {
    pub app: &'a str,
    pub settings: &'a Settings,
    pub state: State,
    pub stamp: Option<&'a str>,
}

/// Why an operation does not come to a change.
pub(super) enum Obstacle {
    /// An argument is not written out.
    Computed,
    NotModelled,
    /// A clause that names what the models lack.
    Lacks(Key, String),
}

pub(super) type Planned = Result<Change, Obstacle>;

pub(super) fn argument<'a>(
    call: &'a Call,
    position: usize,
    name: &str,
) -> Result<&'a Value, Obstacle> {
    call.get(position, name).ok_or(Obstacle::Computed)
}

pub(super) fn text(call: &Call, position: usize, name: &str) -> Result<String, Obstacle> {
    argument(call, position, name)?.text().map(str::to_owned).ok_or(Obstacle::Computed)
}

impl Planner<'_> {
    /// The steps of a list of operations.
    pub fn plan(&mut self, operations: &Node) -> Vec<Step> {
        let list = operations.as_list().unwrap_or(std::slice::from_ref(operations));
        list.iter().filter(|it| !it.is_null()).map(|it| self.step(it)).collect()
    }

    fn step(&mut self, node: &Node) -> Step {
        let (before, value) = (self.state.clone(), Value::of(node));
        let name = value.call().map(Call::name);
        let planned = match value.call() {
            Some(call) if call.path.starts_with("django.") => self.change(node, call),
            _ => Err(Obstacle::NotModelled),
        };
        let change = planned.unwrap_or_else(|obstacle| match (obstacle, name) {
            (Obstacle::Lacks(model, what), _) if self.is_sure_of(&model) => Change::Refused(what),
            (Obstacle::Lacks(_, what), _) => {
                self.doubt(node, format!("{what}, as far as can be read"))
            }
            (Obstacle::Computed, Some(name)) => {
                self.doubt(node, format!("an argument of `{name}` is computed"))
            }
            (_, Some(name)) => self.doubt(node, format!("`{name}` is not modelled")),
            (_, None) => self.doubt(node, "its operations are decided at run time".to_owned()),
        });
        Step { at: node.range, change, before, after: self.state.clone() }
    }

    /// An app with no model at all may have its first migrations elsewhere.
    fn is_sure_of(&self, key: &Key) -> bool {
        match self.state.get(key) {
            Some(model) => !model.is_doubtful,
            None => !self.state.doubtful.contains(self.app) && !self.own_models().is_empty(),
        }
    }

    fn own_models(&self) -> Vec<Key> {
        self.state.models.keys().filter(|it| it.0 == self.app).cloned().collect()
    }

    /// It may touch the models and tables that it names, or else any of its app's.
    pub fn doubt(&mut self, node: &Node, reason: String) -> Change {
        let layout = Layout { state: &self.state, settings: self.settings };
        let words = node.descendants().filter_map(Node::as_str);
        let words = words.flat_map(|it| it.split(|it: char| !it.is_alphanumeric() && it != '_'));
        let words: Vec<String> = words.map(str::to_lowercase).collect();
        let is_named = |key: &&Key| {
            (key.0 == self.app && words.contains(&key.1)) || words.contains(&layout.table_name(key))
        };
        let mut models: Vec<Key> = self.state.models.keys().filter(is_named).cloned().collect();
        let subject = node.as_call().and_then(|it| it.keyword("model_name")?.as_str());
        let is_creation = node.as_call().is_some_and(|it| it.name() == Some("CreateModel"));
        if let Some(name) = subject {
            models = vec![(self.app.to_owned(), name.to_lowercase())];
        } else if is_creation {
            models.clear();
        } else if models.is_empty() {
            models = self.own_models();
        }
        let tables = models.iter().map(|it| layout.table_name(it)).collect();
        models.iter().for_each(|key| self.state.edit(key, |it| it.is_doubtful = true));
        self.state.doubtful.insert(self.app.to_owned());
        Change::Unknown { reason, tables }
    }

    fn change(&mut self, node: &Node, call: &Call) -> Planned {
        let written = |position, name| {
            node.as_call()?.argument(position, name).filter(|it| !it.is_null()).cloned()
        };
        let needed = |position, name| written(position, name).ok_or(Obstacle::Computed);
        match call.name() {
            "AddField" | "AlterField" | "RemoveField" | "RenameField" => self.field(call),
            "RunPython" => Ok(Change::Python(needed(0, "code")?, written(1, "reverse_code"))),
            "RunSQL" => {
                written(2, "state_operations").iter().for_each(|it| drop(self.plan(it)));
                Ok(Change::Sql(needed(0, "sql")?, written(1, "reverse_sql")))
            }
            "SeparateDatabaseAndState" => {
                let mut aside = Planner { state: self.state.clone(), ..*self };
                let steps =
                    written(0, "database_operations").map(|it| aside.plan(&it)).unwrap_or_default();
                written(1, "state_operations").iter().for_each(|it| drop(self.plan(it)));
                Ok(if steps.is_empty() { Change::ModelsOnly } else { Change::Several(steps) })
            }
            name if name.contains("Model") || name.starts_with("AlterOrder") => self.model(call),
            name if name.ends_with("Extension") || name.ends_with("Collation") => {
                super::postgres::plan(call)
            }
            _ => self.part(call),
        }
    }

    /// The model that an argument names, which must be there.
    pub fn existing(&self, call: &Call, name: &str) -> Result<(Key, Arc<Model>), Obstacle> {
        let name = text(call, 0, name)?;
        let key = (self.app.to_owned(), name.to_lowercase());
        match self.state.models.get(&key) {
            Some(model) => Ok((key, model.clone())),
            None => Err(Obstacle::Lacks(key, format!("app `{}` has no model `{name}`", self.app))),
        }
    }

    pub fn read_field(&self, model: &Key, name: &str, value: &Value) -> Result<Field, Obstacle> {
        let field =
            Field::read(name, value, Owner { key: model, user_model: &self.settings.user_model });
        let is_unaimed =
            field.link.as_ref().is_some_and(|it| it.many && !it.through && it.to.is_none());
        let is_read = !field.class.is_empty() && field.computed_option().is_none() && !is_unaimed;
        if is_read { Ok(field) } else { Err(Obstacle::Computed) }
    }

    fn field(&mut self, call: &Call) -> Planned {
        let (key, model) = self.existing(call, "model_name")?;
        let is_renamed = call.name() == "RenameField";
        let name = text(call, 1, if is_renamed { "old_name" } else { "name" })?;
        let new_name = if is_renamed { text(call, 2, "new_name")? } else { name.clone() };
        let (mut one_off, is_there) = (None, model.field(&name).is_some());
        match call.name() {
            "RemoveField" => self.state.edit(&key, |it| it.fields.retain(|it| it.name != name)),
            "RenameField" => self.state.rename_field(&key, &name, &new_name),
            _ => {
                let mut field = self.read_field(&key, &name, argument(call, 2, "field")?)?;
                if call.get(3, "preserve_default").and_then(Value::truth) == Some(false) {
                    one_off = Some(field.clone());
                    field = field.without_default();
                }
                self.state.edit(&key, |it| it.set_field(field));
            }
        }
        if call.name() == "AddField" {
            // Django adds the column even if the model has the field, so no old name is given.
            return Ok(Change::Field { model: key, names: [String::new(), name], one_off });
        }
        let is_implied = name == "id" && call.name() == "AlterField";
        if !is_there && !is_implied && (model.is_migrated() || call.name() != "AlterField") {
            let what = format!("model `{}.{}` has no field `{name}`", key.0, key.1);
            return Err(Obstacle::Lacks(key, what));
        }
        // A model left with no key has an implied `id`, which is not the field that is removed.
        let new_name = if call.name() == "RemoveField" { String::new() } else { new_name };
        Ok(Change::Field { model: key, names: [name, new_name], one_off })
    }

    fn part(&mut self, call: &Call) -> Planned {
        let operation = call.name();
        if operation.ends_with("Together") {
            let (key, _) = self.existing(call, "name")?;
            let is_unique = operation == "AlterUniqueTogether";
            let sets =
                argument(call, 1, if is_unique { "unique_together" } else { "index_together" })?;
            let sets = sets.sets().ok_or(Obstacle::Computed)?;
            self.state.edit(&key, |it| {
                *(if is_unique { &mut it.unique_together } else { &mut it.index_together }) = sets
            });
            return Ok(Change::Together(key));
        }
        let manner = match operation {
            "AddIndexConcurrently" | "RemoveIndexConcurrently" => Manner::Concurrently,
            "AddConstraintNotValid" => Manner::NotValid,
            "AddIndex" | "RemoveIndex" | "AddConstraint" | "RemoveConstraint" => Manner::Plain,
            "AlterConstraint" => return Ok(Change::ModelsOnly),
            "RenameIndex" => return self.rename_index(call),
            "ValidateConstraint" => {
                return Ok(Change::Validate {
                    model: self.existing(call, "model_name")?.0,
                    name: text(call, 1, "name")?,
                });
            }
            _ => return Err(Obstacle::NotModelled),
        };
        let (key, model) = self.existing(call, "model_name")?;
        let noun = if operation.contains("Index") { "index" } else { "constraint" };
        if operation.starts_with("Add") {
            let part = Part::read(argument(call, 1, noun)?).ok_or(Obstacle::Computed)?;
            let name = part.name.clone();
            self.state.edit(&key, |it| it.parts.push(part));
            return Ok(Change::Part { model: key, name, manner });
        }
        let name = text(call, 1, "name")?;
        has_part(&key, &model, noun, &name)?;
        self.state.edit(&key, |it| it.parts.retain(|it| it.name != name));
        Ok(Change::Part { model: key, name, manner })
    }

    fn rename_index(&mut self, call: &Call) -> Planned {
        let ((key, model), name) = (self.existing(call, "model_name")?, text(call, 1, "new_name")?);
        if let Some(listed) = call.get(3, "old_fields").filter(|it| **it != Value::None) {
            let fields = listed.texts().ok_or(Obstacle::Computed)?;
            self.state.edit(&key, |model| {
                model.index_together.retain(|it| *it != fields);
                model.parts.push(Part::index(&name, listed));
            });
            return Ok(Change::NameIndex { model: key, fields, name });
        }
        let old = text(call, 2, "old_name")?;
        has_part(&key, &model, "index", &old)?;
        self.state.edit(&key, |it| {
            it.parts.iter_mut().filter(|it| it.name == old).for_each(|it| it.name = name.clone())
        });
        Ok(Change::RenameIndex { model: key, names: [old, name] })
    }
}

fn has_part(key: &Key, model: &Model, noun: &str, name: &str) -> Result<(), Obstacle> {
    if model.is_migrated() && model.part(name).is_none() {
        return Err(Obstacle::Lacks(
            key.clone(),
            format!("model `{}.{}` has no {noun} `{name}`", key.0, key.1),
        ));
    }
    Ok(())
}
