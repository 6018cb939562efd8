//! How far a change reaches: the files that depend on it, and the tests among them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use forewarn_code::Index;
use forewarn_host::relative;
use serde::Serialize;

use super::Review;
use crate::code::in_pool;

#[derive(Debug, Serialize)]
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

impl Review {
    pub(crate) fn reach(&self, index: &Index, is_transitive: bool, cwd: &Path) -> Reach {
        let graph = in_pool(|| index.graph());
        let mut distances: BTreeMap<Arc<Path>, usize> =
            graph.dependents(self.sources.iter().map(|it| &**it));
        let users = self.breaks.iter().flat_map(|it| &it.certain).map(|it| &it.location.path);
        let users: BTreeSet<&Arc<Path>> = users.collect();
        for (path, distance) in graph.dependents(users.iter().map(|it| &***it)) {
            distances.entry(path).or_insert(distance + 1);
        }
        distances.extend(users.into_iter().map(|it| (it.clone(), 1)));
        distances.extend(self.files.iter().map(|it| (it.clone(), 0)));
        distances.retain(|_, distance| is_transitive || *distance <= 1);
        let those = |keep: &dyn Fn(usize, bool) -> bool| -> Vec<String> {
            let is_test = |path: &Path| index.file(path).is_some_and(|it| it.facts.is_test);
            let kept = distances.iter().filter(|(path, distance)| keep(**distance, is_test(path)));
            kept.map(|(path, _)| relative(cwd, path)).collect()
        };
        let code = self.files.iter().filter(|it| forewarn_analysis::Codebase::reads(it));
        let modules: BTreeSet<&Path> = code.filter_map(|it| it.parent()).collect();
        Reach {
            files: those(&|distance, _| distance == 0),
            modules: modules.into_iter().map(|it| relative(cwd, it)).collect(),
            direct_dependents: those(&|distance, is_test| distance == 1 && !is_test),
            transitive_dependents: is_transitive.then(|| those(&|it, is_test| it > 1 && !is_test)),
            affected_tests: those(&|_, is_test| is_test),
        }
    }
}
