//! Reads a batch, and keeps whatever of it is well formed so that its other mistakes are told too.

use forewarn_schema::propose::{
    Acceptance, Batch, Code, Entry, Operation, Problem, excerpt, line_fault,
};
use serde::Deserialize;
use serde_json::Value;

use super::shape;
use crate::rules;

pub(crate) const MOST_BYTES: usize = 1 << 20;
const VERSION: u64 = 1;

#[derive(Default)]
pub(crate) struct Read {
    pub description: Option<String>,
    pub entries: Vec<Entry>,
    /// Those for the whole batch.
    pub accept: Vec<Acceptance>,
    pub problems: Vec<Problem>,
}

/// The JSON Schema of a batch.
pub fn json_schema() -> Value {
    schemars::schema_for!(Batch).into()
}

pub(crate) fn read(bytes: &[u8]) -> Read {
    let batch = match parse(bytes) {
        Ok(batch) => batch,
        Err(problem) => return Read { problems: vec![*problem], ..Read::default() },
    };
    let mut problems = shape::problems(&json_schema(), &batch);
    let is_sound = |path: &str| !problems.iter().any(|it| it.path.starts_with(path));
    let is_too_long = problems.iter().any(|it| it.path == "$.operations");
    let items = batch["operations"].as_array().filter(|_| !is_too_long).into_iter().flatten();
    let (mut entries, mut more) = (Vec::new(), Vec::new());
    for (index, item) in items.enumerate() {
        let path = format!("$.operations[{index}]");
        let operation = is_sound(&path).then(|| Operation::deserialize(item)).and_then(|read| {
            read.map_err(|it| more.push(Problem::new(Code::InvalidValue, &path, it.to_string())))
                .ok()
        });
        more.extend(operation.iter().flat_map(|it| faults(it.accept(), &path)));
        entries.push(Entry { operation, makes: names_made_by(item) });
    }
    let accept: Vec<Acceptance> = Deserialize::deserialize(&batch["accept"]).unwrap_or_default();
    problems.extend(more.into_iter().chain(faults(&accept, "$")));
    let description = batch["description"].as_str().map(str::to_owned);
    if description.as_ref().is_some_and(|it| !it.is_empty() && !it.contains(char::is_alphanumeric))
    {
        problems.push(Problem::new(
            Code::InvalidValue,
            "$.description",
            "it has no letters or digits",
        ));
    }
    Read { description, entries, accept, problems }
}

fn parse(bytes: &[u8]) -> Result<Value, Box<Problem>> {
    if bytes.len() > MOST_BYTES {
        let problem = Problem::new(Code::TooLarge, "$", "the batch is over 1 MiB");
        return Err(problem.help("send it as several").into());
    }
    let bytes = bytes.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(bytes);
    let batch: Value = serde_json::from_slice(bytes).map_err(|cause| {
        Problem::new(Code::InvalidJson, "$", format!("it is not JSON: {cause}"))
    })?;
    let problem = match &batch["version"] {
        _ if !batch.is_object() => Problem::new(Code::WrongType, "$", "a batch is an object"),
        Value::Number(version) if version.as_u64() != Some(VERSION) => {
            let message = format!("this Forewarn reads version {VERSION}, not {version}");
            Problem::new(Code::UnsupportedVersion, "$.version", message)
        }
        _ => return Ok(batch),
    };
    Err(problem.help(format!(r#"write `{{"version": {VERSION}, "operations": […]}}`"#)).into())
}

/// As far as that can be told of an operation that may be malformed.
fn names_made_by(item: &Value) -> Vec<String> {
    let kind = item["op"].as_str().unwrap_or_default().to_lowercase();
    let table = (kind.starts_with("create") || kind.is_empty()).then_some(&item["table"]);
    let new_name = kind.starts_with("rename").then_some(&item["to"]);
    let columns = item["columns"].as_array().into_iter().flatten().map(|it| &it["name"]);
    let others = [&item["through"], &item["name"], &item["column"]["name"]];
    let names = table.into_iter().chain(new_name).chain(columns).chain(others);
    names.filter_map(Value::as_str).map(str::to_owned).collect()
}

fn faults(accept: &[Acceptance], owner: &str) -> Vec<Problem> {
    let mut problems = Vec::new();
    for (index, Acceptance { rule, reason }) in accept.iter().enumerate() {
        let at = format!("{owner}.accept[{index}]");
        if rules::all().all(|it| it.id != rule) {
            let message = format!("there is no rule `{}`", excerpt(rule));
            let problem = Problem::new(Code::UnknownRule, format!("{at}.rule"), message);
            problems.push(problem.suggest(rule, rules::all().map(|it| it.id)));
        }
        let has_words = reason.is_empty() || reason.contains(char::is_alphanumeric);
        let fault = line_fault(reason).or((!has_words).then(|| "it has no words".into()));
        problems.extend(fault.map(|fault| {
            let message = format!("this cannot be the reason in a comment: {fault}");
            Problem::new(Code::InvalidValue, format!("{at}.reason"), message)
        }));
    }
    problems
}
