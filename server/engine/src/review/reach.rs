//! How far a change reaches: the files that depend on it, and the tests among them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use forewarn_code::Index;
use forewarn_host::relative;
use serde::{Deserialize, Serialize};

use crate::pools::in_pool;

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Reach {
    pub files: Vec<String>,
    /// The folders of those that are code.
    pub modules: Vec<String>,
    /// Neither these nor the next hold a test, or one of `files`.
    pub direct_dependents: Vec<String>,
    /// Nothing if they were not sought.
    pub transitive_dependents: Option<Vec<String>>,
    pub affected_tests: Vec<String>,
}

impl Reach {
    /// From a review's `files` and `sources`, and the `users` that a change certainly concerns.
    pub(crate) fn of(
        [files, sources, users]: [BTreeSet<Arc<Path>>; 3],
        index: &Index,
        is_transitive: bool,
        cwd: &Path,
    ) -> Self {
        let graph = in_pool(|| index.graph());
        let mut distances: BTreeMap<Arc<Path>, usize> =
            graph.dependents(sources.iter().map(|it| &**it));
        for (path, distance) in graph.dependents(users.iter().map(|it| &**it)) {
            distances.entry(path).or_insert(distance + 1);
        }
        distances.extend(users.into_iter().map(|it| (it, 1)));
        distances.extend(files.iter().map(|it| (it.clone(), 0)));
        distances.retain(|_, distance| is_transitive || *distance <= 1);
        let those = |keep: &dyn Fn(usize, bool) -> bool| -> Vec<String> {
            let is_test = |path: &Path| index.file(path).is_some_and(|it| it.facts.is_test);
            let kept = distances.iter().filter(|(path, distance)| keep(**distance, is_test(path)));
            kept.map(|(path, _)| relative(cwd, path)).collect()
        };
        let code = files.iter().filter(|it| forewarn_analysis::Codebase::reads(it));
        let modules: BTreeSet<&Path> = code.filter_map(|it| it.parent()).collect();
        Self {
            files: those(&|distance, _| distance == 0),
            modules: modules.into_iter().map(|it| relative(cwd, it)).collect(),
            direct_dependents: those(&|distance, is_test| distance == 1 && !is_test),
            transitive_dependents: is_transitive.then(|| those(&|it, is_test| it > 1 && !is_test)),
            affected_tests: those(&|_, is_test| is_test),
        }
    }

    /// Each list that was sought, with its name.
    pub(crate) fn rows(&self) -> Vec<(&'static str, &[String])> {
        let rows = [
            ("Files", Some(&self.files)),
            ("Modules", Some(&self.modules)),
            ("Direct dependents", Some(&self.direct_dependents)),
            ("Transitive dependents", self.transitive_dependents.as_ref()),
            ("Affected tests", Some(&self.affected_tests)),
        ];
        let rows = rows.into_iter().filter_map(|(name, all)| Some((name, &all?[..])));
        rows.filter(|_| !self.files.is_empty() || !self.direct_dependents.is_empty()).collect()
    }
}
