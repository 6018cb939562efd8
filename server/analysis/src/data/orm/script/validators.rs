//! Zod's schemas, which stand for a table when drizzle-zod makes them from one.

use forewarn_code::range;

use super::calls::Call;
use super::{Walk, last_name};
use crate::data::orm::flow::{Form, Record, Role, Value};

impl<'a> Walk<'a, '_> {
    /// `of` is what the method is called on.
    pub(super) fn validator(&mut self, call: Call<'a, '_>, of: &Value) -> Option<Value> {
        let is_zod = last_name(self.file, call.object) == "z";
        let given = |this: &mut Self| Value::either(this.arguments(call.arguments, &[]));
        Some(match call.method {
            "array" if is_zod => given(self),
            "object" if is_zod => shape(&given(self)),
            "array" | "nullable" | "nullish" | "optional" | "partial" | "strict"
                if call.arguments.is_empty() =>
            {
                of.clone()
            }
            "extend" => of.clone().or(shape(&given(self))),
            "pick" | "omit" => {
                let keys = given(self);
                self.facts.flow.fit(of, &keys, Role::Row, range(call.node));
                of.clone()
            }
            "parse" | "parseAsync" => of.clone().or(given(self).loosely()),
            "safeParse" | "safeParseAsync" => {
                let data = of.clone().or(given(self).loosely());
                Record::default().with("data", range(call.node), data).into()
            }
            _ => return None,
        })
    }
}

/// The object that describes a schema, as a type.
fn shape(given: &Value) -> Value {
    let Some(Form::Record(literal)) = given.form() else { return Value::default() };
    let known = literal.entries.iter().filter(|it| it.value.is_known());
    known.fold(Record::default(), |all, it| all.with(&it.name, it.range, it.value.clone())).into()
}
