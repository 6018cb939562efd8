//! SARIF 2.1. Tools fill in very different parts of it, so every part is optional.

use std::sync::Arc;

use forewarn_base::{Fix, Related, Safety, Severity, TextRange};
use percent_encoding::percent_decode_str;
use serde_json::Value;

use crate::{Problem, Source, Unit};

/// How far one base of URIs may refer to another.
const DEEPEST_BASE: usize = 8;

pub(crate) struct Log(Value);

/// Gives a file by its printed path. Without one, it gives the place for problems of no file.
type Open<'a> = &'a dyn Fn(Option<&str>) -> Arc<Source>;

impl Log {
    /// The log in a program's output, which may have other lines around it.
    pub(crate) fn within(output: &str) -> Option<Self> {
        let output = output.trim_start_matches('\u{FEFF}').trim_start();
        let later = output.match_indices("\n{").map(|(at, _)| at);
        std::iter::once(0).chain(later).take(20).find_map(|at| {
            let mut values = serde_json::Deserializer::from_str(&output[at..]).into_iter::<Value>();
            values.next()?.ok().filter(|it| it["runs"].is_array()).map(Self)
        })
    }

    /// Whether the tool says that it could not do its job.
    pub(crate) fn tells_of_failure(&self) -> bool {
        let mut calls = list(&self.0["runs"]).flat_map(|run| list(&run["invocations"]));
        calls.any(|it| it["executionSuccessful"] == false)
    }

    /// Suppressed ones too, which may explain a failing status.
    pub(crate) fn has_results(&self) -> bool {
        list(&self.0["runs"]).any(|run| list(&run["results"]).next().is_some())
    }

    /// `unit` is for a log that does not state its own.
    pub(crate) fn problems(&self, unit: Option<Unit>, open: Open<'_>) -> Vec<Problem> {
        let of_run = |run: &Value| {
            let reader = Reader { run, unit: unit_of(run, unit), open };
            let results = list(&run["results"]).filter(|it| is_reported(it));
            results.map(|it| reader.problem(it)).collect::<Vec<Problem>>()
        };
        list(&self.0["runs"]).flat_map(of_run).collect()
    }
}

fn unit_of(run: &Value, configured: Option<Unit>) -> Unit {
    match (run["columnKind"].as_str(), configured, run["tool"]["driver"]["name"].as_str()) {
        (Some("utf16CodeUnits"), ..) | (None, None, Some("ESLint")) => Unit::Utf16,
        (None, Some(unit), _) => unit,
        _ => Unit::CodePoints,
    }
}

fn is_reported(result: &Value) -> bool {
    let is_accepted = |it: &Value| it["status"].is_null() || it["status"] == "accepted";
    !list(&result["suppressions"]).any(is_accepted)
        && result["baselineState"] != "absent"
        && !matches!(result["kind"].as_str(), Some("pass" | "notApplicable"))
}

struct Reader<'a> {
    run: &'a Value,
    unit: Unit,
    open: Open<'a>,
}

impl Reader<'_> {
    fn problem(&self, result: &Value) -> Problem {
        let rule = self.rule(result);
        let (source, range) = self.place(&result["locations"][0]);
        let code = [&result["ruleId"], &result["rule"]["id"], &rule["id"]];
        let code = code.into_iter().find_map(Value::as_str);
        let message = message(&result["message"], rule)
            .or_else(|| rule["shortDescription"]["text"].as_str().or(code).map(Into::into));
        let related = |it: &Value| {
            let (source, range) = self.place(it);
            let message = it["message"]["text"].as_str()?.into();
            Some(Related { location: source.location(range), message })
        };
        Problem {
            code: code.map(Into::into),
            severity: severity(result, rule),
            url: rule["helpUri"].as_str().map(Into::into),
            related: list(&result["relatedLocations"]).filter_map(related).collect(),
            fixes: list(&result["fixes"]).filter_map(|it| self.fix(it, &source)).collect(),
            ..Problem::error(&source, range, message.unwrap_or_else(|| "no message".into()))
        }
    }

    fn rule(&self, result: &Value) -> &Value {
        let tool = &self.run["tool"];
        let part = number(&result["rule"]["toolComponent"]["index"]);
        let rules = &part.map_or(&tool["driver"], |at| &tool["extensions"][at])["rules"];
        let index = number(&result["ruleIndex"]).or(number(&result["rule"]["index"]));
        let id = result.get("ruleId").unwrap_or(&result["rule"]["id"]);
        let named = || list(rules).find(|rule| rule["id"] == *id);
        index.and_then(|at| rules.get(at)).or_else(named).unwrap_or(&Value::Null)
    }

    fn place(&self, location: &Value) -> (Arc<Source>, TextRange) {
        let physical = &location["physicalLocation"];
        let source = (self.open)(self.path(&physical["artifactLocation"]).as_deref());
        let range = self.range(&physical["region"], &source).unwrap_or_else(|| source.line(1));
        (source, range)
    }

    fn path(&self, location: &Value) -> Option<String> {
        let listed = number(&location["index"]).map(|at| &self.run["artifacts"][at]["location"]);
        let mut location = listed.filter(|_| location["uri"].is_null()).unwrap_or(location);
        let mut uri = location["uri"].as_str()?.to_owned();
        for _ in 0..DEEPEST_BASE {
            let is_whole = uri.starts_with("file:") || uri.starts_with('/');
            let Some(id) = location["uriBaseId"].as_str().filter(|_| !is_whole) else { break };
            location = &self.run["originalUriBaseIds"][id];
            if let Some(base) = location["uri"].as_str().filter(|it| !it.is_empty()) {
                uri = format!("{}/{uri}", base.strip_suffix('/').unwrap_or(base));
            }
        }
        let starts = ["file://localhost", "file://", "file:"];
        let path = starts.iter().find_map(|it| uri.strip_prefix(it)).unwrap_or(&uri);
        let path = percent_decode_str(path).decode_utf8_lossy();
        let has_drive = matches!(path.as_bytes(), [b'/', _, b':', ..]);
        Some(path[usize::from(has_drive)..].into())
    }

    fn range(&self, region: &Value, source: &Source) -> Option<TextRange> {
        let at = |key: &str| number(&region[key]);
        let span = |start: &str, length: &str, unit: Unit| {
            let ends = [at(start)?, at(start)?.saturating_add(at(length).unwrap_or(0))];
            Some(ends.map(|count| unit.bytes_in(&source.text, count)))
        };
        let [start, end] = match at("startLine") {
            Some(line) => [
                source.offset(line, at("startColumn").unwrap_or(1), self.unit),
                source.offset(
                    at("endLine").unwrap_or(line),
                    at("endColumn").unwrap_or(usize::MAX),
                    self.unit,
                ),
            ],
            None => span("charOffset", "charLength", self.unit)
                .or_else(|| span("byteOffset", "byteLength", Unit::Bytes))?,
        };
        Some(TextRange::new(start, end.max(start)))
    }

    /// SARIF does not say whether a fix keeps the meaning, so none is applied in bulk.
    fn fix(&self, fix: &Value, source: &Arc<Source>) -> Option<Fix> {
        let mut edits = Vec::new();
        for change in list(&fix["artifactChanges"]) {
            if (self.open)(Some(&self.path(&change["artifactLocation"])?)).path != source.path {
                return None;
            }
            for it in list(&change["replacements"]) {
                let inserted = &it["insertedContent"];
                let text = if inserted.is_null() { "" } else { inserted["text"].as_str()? };
                edits.push(source.edit(self.range(&it["deletedRegion"], source)?, text));
            }
        }
        edits.sort_by_key(|it| it.location.range);
        let overlap =
            edits.windows(2).any(|it| it[0].location.range.end > it[1].location.range.start);
        let title = fix["description"]["text"].as_str().unwrap_or("Apply the linter's fix").into();
        (!edits.is_empty() && !overlap).then_some(Fix { title, safety: Safety::NeedsReview, edits })
    }
}

fn severity(result: &Value, rule: &Value) -> Severity {
    let is_fault = result["kind"].is_null() || result["kind"] == "fail";
    let default =
        if is_fault { rule["defaultConfiguration"]["level"].as_str() } else { Some("none") };
    match result["level"].as_str().or(default) {
        Some("error") => Severity::Error,
        Some("note") => Severity::Info,
        Some("none") => Severity::Hint,
        _ => Severity::Warning,
    }
}

fn message(message: &Value, rule: &Value) -> Option<String> {
    let stored = || rule["messageStrings"][message["id"].as_str()?]["text"].as_str();
    let text = message["text"].as_str().or_else(stored).or(message["markdown"].as_str())?;
    let filled = |piece: &str| {
        let (index, rest) = piece.split_once('}')?;
        Some(format!("{}{rest}", message["arguments"][index.parse::<usize>().ok()?].as_str()?))
    };
    let mut pieces = text.split('{');
    let start = pieces.next()?.to_owned();
    Some(pieces.fold(start, |text, it| text + &filled(it).unwrap_or_else(|| format!("{{{it}"))))
}

fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

fn number(value: &Value) -> Option<usize> {
    usize::try_from(value.as_u64()?).ok()
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use serde_json::json;

    use super::*;

    fn problems(run: &Value) -> Vec<Problem> {
        let output = format!("> a banner\n{}\ndone", json!({"runs": [run]}));
        let open = |path: Option<&str>| {
            Arc::new(Source::new(Path::new(path.unwrap_or("config")), "#\r\n😀 name=1\r\n".into()))
        };
        Log::within(&output).unwrap().problems(None, &open)
    }

    #[test]
    fn a_result_is_completed_from_its_rule_and_its_bases() {
        let file = json!({"uri": "a%20%C3%A9.py", "uriBaseId": "SRC"});
        let region = json!({"startLine": 2, "startColumn": 4, "endColumn": 8});
        let edit = json!({"deletedRegion": {"charOffset": 6, "charLength": 4}});
        let [it] = &problems(&json!({
            "columnKind": "utf16CodeUnits",
            "originalUriBaseIds": {
                "SRC": {"uri": "src/", "uriBaseId": "TOP"}, "TOP": {"uri": "file:///C:/app/"}},
            "tool": {"driver": {"rules": [{
                "id": "R1", "helpUri": "https://example.com/R1",
                "defaultConfiguration": {"level": "error"},
                "messageStrings": {"odd": {"text": "`{0}` is {odd}"}}}]}},
            "results": [{
                "ruleIndex": 0, "message": {"id": "odd", "arguments": ["name"]},
                "locations": [{"physicalLocation": {"artifactLocation": file, "region": region}}],
                "fixes": [{"artifactChanges": [{"artifactLocation": file, "replacements": [edit]}]}]}],
        }))[..] else {
            panic!("one problem")
        };
        assert_eq!(&*it.source.path, Path::new("C:/app/src/a é.py"));
        assert_eq!((&(*it.source.text)[it.range], &*it.message), ("name", "`name` is {odd}"));
        assert_eq!((it.code.as_deref(), it.severity), (Some("R1"), Severity::Error));
        assert_eq!(it.url.as_deref(), Some("https://example.com/R1"));
        assert_eq!(it.fixes[0].edits, [it.source.edit(it.range, "")]);
    }

    #[test]
    fn suppressed_and_passing_results_are_left_out_and_one_of_no_file_is_kept() {
        let found = problems(&json!({"results": [
            {"ruleId": "a", "suppressions": [{"kind": "inSource"}]},
            {"ruleId": "b", "kind": "pass"},
            {"ruleId": "c", "suppressions": [{"kind": "external", "status": "rejected"}]},
        ]}));
        let shown: Vec<_> =
            found.iter().map(|it| (&*it.message, it.severity, &*it.source.path)).collect();
        assert_eq!(shown, [("c", Severity::Warning, Path::new("config"))]);
    }
}
