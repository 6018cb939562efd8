//! Checks a batch against the published JSON Schema itself, so that the two cannot disagree, and
//! tells every mistake where a deserializer would stop at the first. Only the keywords that the
//! schema uses are known here.

use forewarn_schema::propose::{Code, Problem, excerpt, field_path};
use serde_json::{Map, Value};

const TAG: &str = "op";

pub(super) fn problems(schema: &Value, batch: &Value) -> Vec<Problem> {
    let mut checker = Checker { root: schema, problems: Vec::new() };
    checker.check(schema, batch, "$");
    checker.problems
}

struct Checker<'s> {
    root: &'s Value,
    problems: Vec<Problem>,
}

fn type_of(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(number) if number.is_f64() => "number",
        Value::Number(_) => "integer",
        Value::String(_) => "string",
        Value::Array(_) => "array",
        Value::Object(_) => "object",
    }
}

/// A keyword's one string, or each of its list.
fn strings(value: &Value) -> Vec<&str> {
    let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    items.iter().filter_map(Value::as_str).collect()
}

impl<'a> Checker<'a> {
    fn resolved<'s>(&self, schema: &'s Value) -> &'s Value
    where
        'a: 's,
    {
        schema["$ref"].as_str().and_then(|it| self.root.pointer(&it[1..])).unwrap_or(schema)
    }

    fn check(&mut self, schema: &Value, value: &Value, path: &str) {
        if let Some(target) = schema["$ref"].as_str().and_then(|it| self.root.pointer(&it[1..])) {
            return self.check(target, value, path);
        }
        // An optional field is its own schema, or null.
        if let Some(schema) = schema["anyOf"].get(0) {
            if !value.is_null() {
                self.check(schema, value, path);
            }
            return;
        }
        if let Some(variants) = schema["oneOf"].as_array() {
            return self.check_operation(variants, value, path);
        }
        if !self.has_type(&strings(&schema["type"]), value, path) {
            return;
        }
        match value {
            Value::Object(fields) => self.check_fields(schema, fields, path),
            Value::Array(items) if self.has_size(schema, "Items", items.len(), path) => {
                for (index, item) in
                    items.iter().enumerate().filter(|_| schema["items"].is_object())
                {
                    self.check(&schema["items"], item, &format!("{path}[{index}]"));
                }
            }
            Value::String(text) if self.has_size(schema, "Length", text.chars().count(), path) => {
                let allowed = strings(&schema["enum"]);
                if !allowed.is_empty() && !allowed.contains(&text.as_str()) {
                    let message = format!("`{}` is not allowed here", excerpt(text));
                    self.problems.push(
                        Problem::new(Code::InvalidValue, path, message).suggest(text, allowed),
                    );
                }
            }
            _ => {}
        }
    }

    fn has_type(&mut self, allowed: &[&str], value: &Value, path: &str) -> bool {
        let fits = allowed.is_empty() || allowed.contains(&type_of(value));
        if !fits {
            let message = format!("expected {}, found {}", allowed[0], type_of(value));
            self.problems.push(Problem::new(Code::WrongType, path, message));
        }
        fits
    }

    /// `measure` ends the names of the two keywords.
    fn has_size(&mut self, schema: &Value, measure: &str, size: usize, path: &str) -> bool {
        let limit = |end: &str| schema[format!("{end}{measure}")].as_u64().map(|it| it as usize);
        let unit = if measure == "Items" { "item" } else { "character" };
        let count = |number| crate::words::count(number, unit);
        self.problems.push(match (limit("min"), limit("max")) {
            (Some(least), _) if size < least => Problem::new(
                Code::InvalidValue,
                path,
                format!("it needs at least {}", count(least)),
            ),
            (_, Some(most)) if size > most => Problem::new(
                Code::TooLarge,
                path,
                format!("it has {}, and may have {most}", count(size)),
            ),
            _ => return true,
        });
        false
    }

    fn check_operation(&mut self, variants: &[Value], value: &Value, path: &str) {
        if !self.has_type(&["object"], value, path) {
            return;
        }
        let tag = |variant: &Value| variant["properties"][TAG]["const"].as_str().map(str::to_owned);
        let (given, at) = (value[TAG].as_str(), field_path(path, TAG));
        let problem = match (variants.iter().find(|it| tag(it).as_deref() == given), given) {
            (Some(variant), _) => return self.check(variant, value, path),
            (None, Some(name)) => Problem::new(
                Code::UnknownOperation,
                at,
                format!("there is no operation `{}`", excerpt(name)),
            ),
            (None, None) => {
                Problem::new(Code::MissingField, at, format!("`{TAG}` must name the operation"))
            }
        };
        self.problems
            .push(problem.suggest(given.unwrap_or_default(), variants.iter().filter_map(tag)));
    }

    fn check_fields(&mut self, schema: &Value, fields: &Map<String, Value>, path: &str) {
        let Some(known) = schema["properties"].as_object() else { return };
        let mut meant = Vec::new();
        for (name, value) in fields {
            let at = field_path(path, name);
            if let Some(schema) = known.get(name) {
                self.check(schema, value, &at);
                continue;
            }
            let problem = Problem::new(
                Code::UnknownField,
                at,
                format!("there is no field `{}`", excerpt(name)),
            );
            let problem =
                problem.suggest(name, known.keys().filter(|it| !fields.contains_key(*it)));
            let holder =
                known.iter().find(|it| self.resolved(it.1)["properties"].get(name).is_some());
            let problem = match holder {
                Some((holder, _)) => Problem { nearest: None, ..problem }
                    .help(format!("put it inside `{holder}`, which is an object")),
                None => problem,
            };
            meant.extend(problem.nearest.clone());
            self.problems.push(problem);
        }
        // A misspelt field is one mistake, not two.
        let is_missing =
            |name: &&str| !fields.contains_key(*name) && !meant.iter().any(|it| it == name);
        for name in strings(&schema["required"]).into_iter().filter(is_missing) {
            let message = format!("`{name}` is required");
            self.problems.push(Problem::new(Code::MissingField, field_path(path, name), message));
        }
    }
}
