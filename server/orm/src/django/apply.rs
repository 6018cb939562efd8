//! Takes a step to the database, in either direction.

use forewarn_base::Direction;
use forewarn_code::Node;

use super::editor::{Editor, label};
use super::field::{Field, Key};
use super::layout::{Column, Layout, Settings};
use super::operation::{Change, Manner, Step};
use super::python::Scripts;
use super::raw::changes_schema;
use super::state::Model;

/// One step, turned the way that it is taken.
struct Move<'a, 'w> {
    editor: &'a mut Editor<'w>,
    from: Layout<'a>,
    to: Layout<'a>,
    is_back: bool,
}

pub(super) fn is_reversible(step: &Step) -> bool {
    match &step.change {
        Change::Sql(_, back) | Change::Python(_, back) => back.is_some(),
        Change::Several(steps) => steps.iter().all(is_reversible),
        _ => true,
    }
}

pub(super) fn apply(
    editor: &mut Editor<'_>,
    scripts: &mut Scripts,
    settings: &Settings,
    steps: &[Step],
) {
    let is_back = editor.out.direction() == Direction::Down;
    let has_sql = steps.iter().any(|it| sends_sql_back(&it.change));
    let mut steps: Vec<&Step> = steps.iter().collect();
    if is_back {
        steps.reverse();
    }
    for step in steps {
        let [from, to] =
            turned(is_back, &[&step.before, &step.after]).map(|&state| Layout { state, settings });
        let caused = editor.caused;
        editor.at = step.at;
        editor.is_renaming_model = matches!(step.change, Change::RenameModel(_));
        let way = |forth, back| if is_back { back } else { Some(forth) };
        match &step.change {
            Change::Several(steps) => apply(editor, scripts, settings, steps),
            Change::Sql(forth, back) => way(forth, back.as_ref())
                .into_iter()
                .for_each(|it| super::raw::run(editor, from, it)),
            Change::Python(forth, back) => {
                way(forth, back.as_ref()).into_iter().for_each(|it| scripts.run(editor, from, it))
            }
            change => Move { editor, from, to, is_back }.make(change),
        }
        if editor.caused == caused {
            editor.caused += 1;
            // A way back with an idle step is not compared with the schema that it should restore.
            if !(is_back && has_sql) || is_left_in_place(&step.change) {
                editor.out.idle(step.at, "it changes nothing in the database");
            }
        }
    }
}

fn sends_sql_back(change: &Change) -> bool {
    match change {
        Change::Sql(_, Some(back)) => {
            back.descendants().filter_map(Node::as_str).any(changes_schema)
        }
        Change::Several(steps) => steps.iter().any(|it| sends_sql_back(&it.change)),
        _ => false,
    }
}

/// For a step whose way back is idle: whether its author chose to leave a change to the schema.
fn is_left_in_place(change: &Change) -> bool {
    match change {
        Change::Sql(forth, _) => forth.as_str().is_none_or(changes_schema),
        Change::Python(forth, _) => {
            forth.descendants().filter_map(Node::last_name).any(|it| it == "execute")
        }
        _ => false,
    }
}

fn turned<T>(is_back: bool, [before, after]: &[T; 2]) -> [&T; 2] {
    if is_back { [after, before] } else { [before, after] }
}

impl Move<'_, '_> {
    fn make(&mut self, change: &Change) {
        match change {
            Change::Model(key) => self.model(key),
            Change::RenameModel(keys) => self.rename_model(turned(self.is_back, keys)),
            Change::Postgres(sql) if self.editor.is_postgres() => {
                self.editor.send(sql[usize::from(self.is_back)].clone())
            }
            Change::Refused(reason) if !self.is_back => self.editor.refuse(reason.clone()),
            Change::Unknown { reason, tables } => self.editor.unknown(reason.clone(), tables),
            Change::TableName(model)
            | Change::TableComment(model)
            | Change::Together(model)
            | Change::Field { model, .. }
            | Change::Part { model, .. }
            | Change::RenameIndex { model, .. }
            | Change::NameIndex { model, .. }
            | Change::Validate { model, .. } => drop(self.within(model, change)),
            _ => {}
        }
    }

    fn is_migrated(&mut self, layout: Layout<'_>, key: &Key) -> bool {
        let model = layout.state.get(key);
        if model.is_some_and(|it| it.is_migrated() && it.was_unmanaged) {
            self.editor.out.assume_table(&label(&layout.table_name(key)));
        }
        model.is_some_and(Model::is_migrated)
    }

    fn model(&mut self, key: &Key) {
        let exists = self.to.state.get(key).is_some();
        let layout = if exists { self.to } else { self.from };
        let Some(table) = layout.table(key).filter(|_| self.is_migrated(layout, key)) else {
            return;
        };
        let pairs = layout.all_pairs(key);
        if exists {
            [table].iter().chain(&pairs).for_each(|it| self.editor.create_table(it));
        } else {
            pairs.iter().chain([&table]).for_each(|it| self.editor.drop_table(&it.name));
        }
    }

    fn rename_model(&mut self, [old, new]: [&Key; 2]) {
        if !self.is_migrated(self.to, new) {
            return;
        }
        self.editor.rename_table(&self.from.table_name(old), &self.to.table_name(new));
        let mut holders = self.from.state.pointing_to(old);
        holders.retain(|it| it != old);
        for holder in holders.iter().chain([old]) {
            let now = if holder == old { new } else { holder };
            let Some(model) = self.from.state.get(holder).filter(|it| it.is_migrated()) else {
                continue;
            };
            for field in &model.fields {
                let points_here = field.link.as_ref().is_some_and(|it| it.to.as_ref() == Some(old));
                // Django passes over a key that has no reverse name.
                let is_hidden = field.text("related_name").is_some_and(|it| it.ends_with('+'));
                if field.is_many() && (points_here || holder == old) {
                    let renamed = self
                        .to
                        .state
                        .get(now)
                        .and_then(|it| self.to.pairs(now, it.field(&field.name)?));
                    self.from
                        .pairs(holder, field)
                        .zip(renamed)
                        .iter()
                        .for_each(|(was, now)| self.editor.alter_pairs(was, now));
                } else if points_here && !is_hidden {
                    self.column([holder, now], [&field.name; 2], None);
                }
            }
        }
    }

    fn within(&mut self, key: &Key, change: &Change) -> Option<()> {
        self.is_migrated(self.to, key).then_some(())?;
        let (was, now) = (self.from.state.get(key)?, self.to.state.get(key)?);
        if let Change::Field { names, one_off, .. } = change {
            let [old, new] = turned(self.is_back, names);
            let one_off = one_off.as_ref().filter(|_| !self.is_back || !names[0].is_empty());
            return match [was.field(old), now.field(new)] {
                fields if fields.iter().flatten().any(|it| it.is_many()) => self.many(key, fields),
                _ => self.column([key; 2], [old, new], one_off),
            };
        }
        let (table, editor) = (self.to.table(key)?, &mut *self.editor);
        match change {
            Change::TableName(_) => {
                editor.rename_table(&self.from.table_name(key), &table.name);
                let pairs = self.from.all_pairs(key).into_iter().zip(self.to.all_pairs(key));
                pairs.for_each(|(old, new)| editor.rename_table(&old.name, &new.name));
            }
            Change::TableComment(_) => editor.comment_table(&table),
            Change::Together(_) => {
                editor.alter_sets(&table, [&was.unique_together, &now.unique_together], true);
                editor.alter_sets(&table, [&was.index_together, &now.index_together], false);
            }
            Change::Part { manner, .. }
                if *manner != Manner::Plain
                    && !editor.is_postgres()
                    && editor.out.target().is_some() =>
            {
                editor.refuse("this operation is for PostgreSQL alone".to_owned());
            }
            Change::Part { name, manner, .. } if now.parts.len() > was.parts.len() => {
                editor.add_part(&table, now.parts.iter().rfind(|it| it.name == *name)?, *manner);
            }
            Change::Part { name, manner, .. } => editor.drop_part(&table, was.part(name)?, *manner),
            Change::RenameIndex { names, .. } => {
                let [old, new] = turned(self.is_back, names);
                editor.rename_index(&table, old, now.part(new)?);
            }
            Change::NameIndex { fields, name, .. } if !self.is_back => {
                let old = editor.name_of_set(&self.from.table(key)?, fields, false);
                editor.name_index(&table, &old, now.part(name)?);
            }
            Change::Validate { name, .. } if !self.is_back => {
                editor.alter_table(
                    &table.name,
                    &format!("VALIDATE CONSTRAINT {}", editor.name(name)),
                );
            }
            _ => {}
        }
        Some(())
    }

    fn many(&mut self, key: &Key, [old, new]: [Option<&Field>; 2]) -> Option<()> {
        let (was, now) = (
            old.and_then(|it| self.from.pairs(key, it)),
            new.and_then(|it| self.to.pairs(key, it)),
        );
        match (old.zip(new), was, now) {
            (Some((old, new)), was, now)
                if old.is_many() != new.is_many() || was.is_some() != now.is_some() =>
            {
                let what = "to or from a many-to-many field, nor add or remove its `through`";
                self.editor.refuse(format!("Django cannot alter `{}` {what}", new.name));
            }
            (Some((old, new)), Some(was), Some(now)) => {
                let is_moved = was.name != now.name
                    || was.columns.iter().zip(&now.columns).any(|it| it.0.differs(it.1, ""));
                if is_moved || !old.is_declared_like(new, "") {
                    self.editor.alter_pairs(&was, &now);
                }
            }
            (_, Some(was), _) => self.editor.drop_table(&was.name),
            (_, _, now) => self.editor.create_table(&now?),
        }
        Some(())
    }

    fn column(
        &mut self,
        keys: [&Key; 2],
        names: [&String; 2],
        one_off: Option<&Field>,
    ) -> Option<()> {
        let (before, after) = (self.from.table(keys[0])?, self.to.table(keys[1])?);
        let find = |columns: &[Column], name: &String| {
            columns.iter().find(|it| it.field.name == *name).cloned()
        };
        // A model without a key gets one that no operation adds or removes.
        let is_removed = self.from.state.get(keys[0])?.field(names[0]).is_some()
            && self.to.state.get(keys[1])?.field(names[1]).is_none();
        let (old, mut new) = (
            find(&before.columns, names[0]),
            find(&after.columns, names[1]).filter(|_| !is_removed),
        );
        if let Some((column, default)) = new.as_mut().zip(one_off.and_then(|it| it.get("default")))
        {
            std::sync::Arc::make_mut(&mut column.field.options)
                .insert("default".into(), default.clone());
        }
        match (old, new) {
            (None, new) => self.editor.add_column(&before, &after, &new?),
            (Some(old), None) => self.editor.drop_column(&before, &old),
            (Some(old), Some(new)) if !old.differs(&new, "") => {}
            (Some(old), Some(new)) if old.is_generated() != new.is_generated() => {
                self.editor.refuse(format!("Django cannot alter `{}` to or from a GeneratedField: remove it, and add it anew", new.field.name));
            }
            (Some(old), Some(new)) => {
                let mut followers = Vec::new();
                if old.is_unique() && new.is_unique() && !old.is_typed_like(&new) {
                    let both = self
                        .from
                        .followers(keys[0], &old.name)
                        .into_iter()
                        .zip(self.to.followers(keys[1], &new.name));
                    followers.extend(both.map(|(was, now)| (now.0, [was.1, now.1])));
                }
                self.editor.alter_column(&before, &after, [&old, &new], &followers);
            }
        }
        Some(())
    }
}
