//! Methods that stand for several others: references and timestamps.

use forewarn_code::{Kind, Node};

use super::Version;
use super::operation::{Known, Operation, symbol};
use super::sender::Sender;

const GUARDS: [&str; 2] = ["if_exists", "if_not_exists"];

impl Sender<'_> {
    /// None for an operation that is no shorthand. `is_new` is for those within `create_table`.
    pub(super) fn steps(&mut self, it: &Operation, is_new: bool) -> Known<Option<Vec<Operation>>> {
        let each = |name: &str, columns: &[Node]| {
            let step = |column: &Node| Ok(it.becomes(name, &[it.word(0)?]).and(column.clone()));
            columns.iter().map(step).collect::<Known<Vec<Operation>>>()
        };
        let listed = it.arguments.get(1..).unwrap_or_default();
        Ok(Some(match it.name.as_str() {
            "add_reference" => self.add_reference(it, is_new)?,
            "remove_reference" => self.remove_reference(it)?,
            "add_timestamps" => self.add_timestamps(it)?,
            "remove_timestamps" => {
                each("remove_column", &["updated_at", "created_at"].map(|name| it.text(name)))?
            }
            "remove_columns" => each("remove_column", listed)?,
            "add_columns" => {
                let ty = it.given("type").ok_or_else(|| it.unknown("type"))?;
                each("add_column", listed)?.into_iter().map(|step| step.and(ty.clone())).collect()
            }
            _ => return Ok(None),
        }))
    }

    fn add_timestamps(&self, it: &Operation) -> Known<Vec<Operation>> {
        let mut shared = it.clone();
        if it.given("null").is_none_or(Node::is_null) {
            shared = shared.with("null", Kind::Bool(self.version < Version(5, 0)));
        }
        if self.version >= Version(6, 0) {
            shared = shared.or("precision", Kind::Number("6".into()));
        }
        let table = it.word(0)?;
        let column = |name| shared.becomes("add_column", &[table, name, "datetime"]);
        Ok(vec![column("created_at"), column("updated_at")])
    }

    fn add_reference(&mut self, it: &Operation, is_new: bool) -> Known<Vec<Operation>> {
        let (table, name) = (it.word(0)?, it.word(1)?);
        let (id, kind) = (format!("{name}_id"), format!("{name}_type"));
        let is_narrow = self.version < Version(5, 1) || self.is_sqlite();
        let ty = match it.string("type")? {
            _ if self.is_sqlite() && !is_new && self.version < Version(6, 1) => "integer",
            Some(ty) => ty,
            None if is_narrow => "integer",
            None => "bigint",
        };
        let is_polymorphic = it.flag("polymorphic")?;
        let mut steps = Vec::new();
        if let Some(options) = it.option("polymorphic") {
            let column =
                it.becomes("add_column", &[table, &kind, "string"]).with_options_of(options);
            steps.push(column.sharing(it, &["null", "first", "after", "if_not_exists"]));
        }
        steps.push(it.becomes("add_column", &[table, &id, ty]));
        if it.flag("index")? || (!it.has("index") && self.version >= Version(5, 0)) {
            let keys = [kind.as_str(), &id].map(|key| it.text(key));
            let keys = Node::new(it.at, Kind::List(keys[usize::from(!is_polymorphic)..].into()));
            let options = it.given("index").unwrap_or(&keys);
            let index =
                it.becomes("add_index", &[table]).with_options_of(options).sharing(it, &GUARDS);
            let index = match is_polymorphic && self.version >= Version(6, 1) {
                true => index.or("name", symbol(&format!("index_{table}_on_{name}"))),
                false => index,
            };
            steps.push(index.and(keys));
        }
        steps.extend(self.key_of_reference(it, "add_foreign_key")?);
        Ok(steps)
    }

    fn remove_reference(&mut self, it: &Operation) -> Known<Vec<Operation>> {
        let (table, name) = (it.word(0)?, it.word(1)?);
        let column = |suffix| it.becomes("remove_column", &[table, &format!("{name}_{suffix}")]);
        let key = self.key_of_reference(it, "remove_foreign_key")?;
        let kind = it.flag("polymorphic")?.then(|| column("type"));
        Ok(key.into_iter().chain([column("id")]).chain(kind).collect())
    }

    fn key_of_reference(&mut self, it: &Operation, method: &str) -> Known<Option<Operation>> {
        let (table, name) = (it.word(0)?, it.word(1)?);
        let (true, Some(options)) = (it.flag("foreign_key")?, it.option("foreign_key")) else {
            return Ok(None);
        };
        let key = it.becomes(method, &[table]).with_options_of(options).sharing(it, &GUARDS);
        let key = key.with("column", symbol(&format!("{name}_id")));
        let parent =
            key.string("to_table")?.map_or_else(|| self.settings.plural(name), str::to_owned);
        let is_guess = self.settings.has_unread_plurals && !key.has("to_table");
        if is_guess && parent != table && self.out.table(&parent).is_none() {
            return Err(it.unknown("other table"));
        }
        Ok(Some(key.and(it.text(&parent))))
    }
}
