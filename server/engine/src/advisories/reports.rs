//! Reading each audit tool's JSON. A report of another shape gives nothing, so it is no clean bill.

use serde_json::Value;

pub(super) type Read = fn(&str) -> Option<Vec<Advisory>>;

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Advisory {
    pub(super) package: String,
    /// The installed one. npm gives its place in the lock file instead, as `node_modules/…`.
    pub(super) version: String,
    pub(super) id: String,
    pub(super) title: String,
    /// From 1 for low to 4 for critical, or 0 if it is not given.
    pub(super) severity: usize,
    /// The versions that have the fix, as the tool spells them.
    pub(super) fixed: Vec<String>,
}

pub(super) const SEVERITIES: [&str; 5] = ["", "low", "moderate", "high", "critical"];

fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().lines().next().unwrap_or_default().to_owned()
}

fn each(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

fn texts(value: &Value) -> Vec<String> {
    each(value).chain([value]).map(text).filter(|it| !it.is_empty()).collect()
}

/// From its word, or a CVSS score.
fn severity(value: &Value) -> usize {
    let word = text(value).to_lowercase().replace("medium", "moderate");
    match word.parse::<f32>() {
        Ok(score) => [0.1, 4.0, 7.0, 9.0].into_iter().filter(|it| score >= *it).count(),
        Err(_) => SEVERITIES.iter().position(|it| *it == word).unwrap_or(0),
    }
}

fn advisory(package: &Value, id: &Value, title: &Value) -> Advisory {
    let (version, package) = (text(&package["version"]), text(&package["name"]));
    Advisory { package, version, id: text(id), title: text(title), ..Advisory::default() }
}

/// The end of a link such as `https://github.com/advisories/GHSA-…`.
fn id_in(link: &Value) -> String {
    text(link).rsplit('/').next().unwrap_or_default().to_owned()
}

fn parse(report: &str) -> Option<Value> {
    serde_json::from_str(report).ok()
}

pub(super) fn osv(report: &str) -> Option<Vec<Advisory>> {
    let (report, mut found) = (parse(report)?, Vec::new());
    for entry in report["results"].as_array()?.iter().flat_map(|it| each(&it["packages"])) {
        // A group is one flaw under all its names.
        for group in each(&entry["groups"]) {
            let flaw = each(&entry["vulnerabilities"]).find(|it| it["id"] == group["ids"][0])?;
            let name = text(&entry["package"]["name"]);
            let is_it = |it: &&Value| text(&it["package"]["name"]).eq_ignore_ascii_case(&name);
            let ranges = each(&flaw["affected"]).filter(is_it).flat_map(|it| each(&it["ranges"]));
            let events = ranges.filter(|it| it["type"] != "GIT").flat_map(|it| each(&it["events"]));
            let stated = severity(&flaw["database_specific"]["severity"]);
            found.push(Advisory {
                severity: Some(severity(&group["max_severity"]))
                    .filter(|it| *it > 0)
                    .unwrap_or(stated),
                fixed: events.flat_map(|it| texts(&it["fixed"])).collect(),
                ..advisory(&entry["package"], &flaw["id"], &flaw["summary"])
            });
        }
    }
    Some(found)
}

pub(super) fn npm(report: &str) -> Option<Vec<Advisory>> {
    let (report, mut found) = (parse(report)?, Vec::new());
    for (name, entry) in report["vulnerabilities"].as_object()? {
        // A mere name there is a dependency that has an entry of its own.
        found.extend(each(&entry["via"]).filter(|it| it.is_object()).map(|flaw| Advisory {
            package: name.clone(),
            version: text(&entry["nodes"][0]),
            id: id_in(&flaw["url"]),
            title: text(&flaw["title"]),
            severity: severity(&flaw["severity"]),
            fixed: Vec::new(),
        }));
    }
    Some(found)
}

pub(super) fn pnpm(report: &str) -> Option<Vec<Advisory>> {
    let (report, mut found) = (parse(report)?, Vec::new());
    for flaw in report["advisories"].as_object()?.values() {
        found.extend(each(&flaw["findings"]).map(|it| Advisory {
            package: text(&flaw["module_name"]),
            version: text(&it["version"]),
            id: id_in(&flaw["url"]),
            title: text(&flaw["title"]),
            severity: severity(&flaw["severity"]),
            fixed:
                texts(&flaw["patched_versions"]).into_iter().filter(|it| it != "<0.0.0").collect(),
        }));
    }
    Some(found)
}

pub(super) fn pip(report: &str) -> Option<Vec<Advisory>> {
    let (report, mut found) = (parse(report)?, Vec::new());
    for package in report["dependencies"].as_array()? {
        found.extend(each(&package["vulns"]).map(|flaw| Advisory {
            fixed: texts(&flaw["fix_versions"]),
            ..advisory(package, &flaw["id"], &flaw["description"])
        }));
    }
    Some(found)
}

pub(super) fn cargo(report: &str) -> Option<Vec<Advisory>> {
    let read = |it: &Value| Advisory {
        fixed: texts(&it["versions"]["patched"]),
        ..advisory(&it["package"], &it["advisory"]["id"], &it["advisory"]["title"])
    };
    Some(parse(report)?["vulnerabilities"]["list"].as_array()?.iter().map(read).collect())
}

/// A stream of messages, of which the first is the configuration.
pub(super) fn go(report: &str) -> Option<Vec<Advisory>> {
    let stream = serde_json::Deserializer::from_str(report).into_iter::<Value>();
    let messages: Vec<Value> = stream.collect::<Result<_, _>>().ok()?;
    messages.first()?.get("config")?;
    let read = |finding: &Value| {
        let flaw = messages.iter().map(|it| &it["osv"]).find(|it| it["id"] == finding["osv"]);
        Advisory {
            package: text(&finding["trace"][0]["module"]),
            version: text(&finding["trace"][0]["version"]),
            id: text(&finding["osv"]),
            title: flaw.map(|it| text(&it["summary"])).unwrap_or_default(),
            severity: 0,
            fixed: texts(&finding["fixed_version"]),
        }
    };
    Some(messages.iter().filter_map(|it| it.get("finding")).map(read).collect())
}

pub(super) fn bundler(report: &str) -> Option<Vec<Advisory>> {
    let read = |it: &Value| Advisory {
        severity: severity(&it["advisory"]["criticality"]),
        fixed: texts(&it["advisory"]["patched_versions"]),
        ..advisory(&it["gem"], &it["advisory"]["id"], &it["advisory"]["title"])
    };
    let report = parse(report)?;
    let gems = report["results"].as_array()?.iter().filter(|it| it["type"] == "unpatched_gem");
    Some(gems.map(read).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn brief(found: Option<Vec<Advisory>>) -> Vec<String> {
        let line = |it: Advisory| {
            let Advisory { package, version, id, title, severity, fixed } = it;
            format!("{package} {version} {id} {title} {severity} {}", fixed.join("|"))
        };
        found.unwrap().into_iter().map(line).collect()
    }

    #[test]
    fn a_report_of_another_shape_is_no_clean_bill() {
        for read in [osv, npm, pnpm, pip, cargo, go, bundler] {
            for report in ["", "{}", "[]", "Killed", r#"{"error": {"code": "ENOTFOUND"}}"#] {
                assert_eq!(read(report), None, "{report}");
            }
        }
    }

    /// The end-to-end tests run the other tools.
    #[test]
    fn govulncheck_and_bundler_audit_are_read() {
        let stream = r#"{"config": {}} {"osv": {"id": "GO-1", "summary": "Panic"}}
            {"osv": {"id": "GO-2"}} {"finding": {"osv": "GO-1", "fixed_version": "v1.1.0",
            "trace": [{"module": "a.io/b", "version": "v1.0.0"}]}}"#;
        assert_eq!(brief(go(stream)), ["a.io/b v1.0.0 GO-1 Panic 0 v1.1.0"]);
        let report = r#"{"results": [{"type": "insecure_source"}, {"type": "unpatched_gem",
            "gem": {"name": "a", "version": "1.0"}, "advisory": {"id": "CVE-1", "title": "Leak",
            "criticality": "medium", "patched_versions": [">= 1.1"]}}]}"#;
        assert_eq!(brief(bundler(report)), ["a 1.0 CVE-1 Leak 2 >= 1.1"]);
    }
}
