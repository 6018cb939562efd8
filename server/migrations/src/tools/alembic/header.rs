//! The variables at the top of a revision, which give its place in the graph.

use std::collections::HashMap;
use std::path::PathBuf;

use forewarn_base::TextRange;
use forewarn_code::{Language, Node, Program};

use crate::document::Document;
use crate::tools::graph::Revision;

pub(super) struct Header {
    pub path: PathBuf,
    pub id: String,
    pub parents: Vec<String>,
    depends_on: Vec<String>,
    labels: Vec<String>,
    /// As its docstring gives it. Branches are most likely to have run in this order.
    pub created: String,
    range: TextRange,
}

/// A variable's value, or that of the constant that it is set to.
fn value<'a>(program: &'a Program, variable: &str) -> Option<&'a Node> {
    let value = program.assigned(variable)?;
    value.as_name().and_then(|it| program.assigned(it)).or(Some(value))
}

impl Header {
    pub fn read(file: &Document) -> Option<Self> {
        // The functions are most of a file, and nearly always come last.
        let top = file.text.split("\ndef ").next().unwrap_or_default();
        [top, &file.text]
            .into_iter()
            .find_map(|it| Self::of(file, &Program::parse(Language::Python, it.into())))
    }

    fn of(file: &Document, program: &Program) -> Option<Self> {
        let strings = |variable| {
            let all = value(program, variable).and_then(Node::as_strs).unwrap_or_default();
            all.into_iter().filter(|it| !it.is_empty()).map(str::to_owned).collect()
        };
        let created = program.text.lines().find_map(|it| it.strip_prefix("Create Date:"));
        Some(Self {
            path: file.path.clone(),
            id: value(program, "revision")?.as_str()?.to_owned(),
            parents: strings("down_revision"),
            depends_on: strings("depends_on"),
            labels: strings("branch_labels"),
            created: created.unwrap_or_default().trim().to_owned(),
            range: program.assigned("down_revision")?.range,
        })
    }
}

/// A label names a revision's descendants, and its ancestors back to where they branch off.
fn branches(headers: &[Header]) -> HashMap<&str, &str> {
    let by_id: HashMap<&str, &Header> = headers.iter().map(|it| (it.id.as_str(), it)).collect();
    let mut children: HashMap<&str, Vec<&str>> = HashMap::new();
    for header in headers {
        header.parents.iter().for_each(|it| children.entry(it).or_default().push(&header.id));
    }
    let labelled = || headers.iter().filter_map(|it| Some((it, it.labels.first()?.as_str())));
    let mut branches: HashMap<&str, &str> =
        labelled().map(|(it, label)| (it.id.as_str(), label)).collect();
    for (header, label) in labelled() {
        let mut pending = vec![header.id.as_str()];
        while let Some(id) = pending.pop() {
            let parents = by_id.get(id).into_iter().flat_map(|it| &it.parents).map(String::as_str);
            let below = children.get(id);
            for next in parents
                .filter(|it| children[it].len() == 1)
                .chain(below.into_iter().flatten().copied())
                .collect::<Vec<_>>()
            {
                if !branches.contains_key(next) {
                    branches.insert(next, label);
                    pending.push(next);
                }
            }
        }
    }
    branches
}

pub(super) fn graph(headers: &[Header]) -> Vec<Revision> {
    let branches = branches(headers);
    // `depends_on` takes a label or the start of an id too.
    let id_of = |name: &String| {
        let exact = headers.iter().find(|it| it.id == *name || it.labels.contains(name));
        Some(exact.or_else(|| headers.iter().find(|it| it.id.starts_with(name)))?.id.clone())
    };
    let revision = |header: &Header| Revision {
        id: header.id.clone(),
        branch: branches.get(header.id.as_str()).copied().unwrap_or_default().to_owned(),
        parents: header.parents.clone(),
        after: header.depends_on.iter().filter_map(id_of).collect(),
        range: header.range,
    };
    headers.iter().map(revision).collect()
}
