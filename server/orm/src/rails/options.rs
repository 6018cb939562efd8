//! The options of a column that Rails refuses from `Migration[7.1]` on, and ignored before.

use super::Version;
use super::operation::{Operation, refused};
use super::sender::Sender;

const EVERYWHERE: [&str; 8] =
    ["limit", "precision", "scale", "default", "null", "collation", "comment", "primary_key"];
const ONLY_MYSQL: [&str; 6] = ["after", "first", "unsigned", "size", "charset", "auto_increment"];

/// What people expect to exist, each with what does.
const MISTAKES: [(&[&str], &str); 5] = [
    (&["index"], "call `add_index`"),
    (&["unique", "uniq"], "add an index with `unique: true`"),
    (&["foreign_key", "references"], "call `add_foreign_key`, or make it a reference"),
    (&["nullable", "allow_null", "allow_nil", "not_null", "required", "nil"], "write `null:`"),
    (&["length"], "write `limit:`"),
];

impl Sender<'_> {
    /// Gems add options, so an unknown one counts only if it is a known mistake or a slip.
    fn way_out(&self, key: &str) -> Option<String> {
        if ONLY_MYSQL.contains(&key) {
            let is_foreign = self.out.target().is_some() && !self.is_mysql();
            return is_foreign.then(|| "remove it, as it is for MySQL alone".to_owned());
        }
        let meant = || EVERYWHERE.iter().find(|it| strsim::osa_distance(key, it) == 1);
        let known = MISTAKES.iter().find(|it| it.0.contains(&key)).map(|it| it.1.to_owned());
        known.or_else(|| Some(format!("write `{}:`", meant()?)))
    }

    /// The operation is still sent after this, so that what follows it is not blamed.
    pub(super) fn check_options(&mut self, operation: &Operation) {
        if self.version < Version(7, 1) {
            return;
        }
        match operation.name.as_str() {
            "create_table" | "create_join_table" | "change_table" if !operation.is_conditional => {
                operation.body.iter().for_each(|it| self.check_options(it));
            }
            "add_column" if !operation.has("if_not_exists") => {
                let mut keys = operation.options.iter().filter_map(|it| it.key.as_str());
                if let Some((key, help)) = keys.find_map(|it| Some((it, self.way_out(it)?))) {
                    let message = format!("Rails refuses the option `{key}:` on a column");
                    self.tell(operation, refused(message, help));
                }
            }
            _ => {}
        }
    }
}
