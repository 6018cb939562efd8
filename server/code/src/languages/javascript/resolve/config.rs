//! What `tsconfig.json` and `jsconfig.json` say about where modules are.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::Value;

use super::files::joined;
use super::{Modules, best_match, split};

/// A config that extends itself would have no end.
const LONGEST_CHAIN: usize = 16;

pub(super) struct Config {
    base_url: Option<PathBuf>,
    /// With the folder that they start from.
    paths: Option<(Value, PathBuf)>,
    dir: PathBuf,
    pub out_dir: Option<PathBuf>,
    pub root_dir: Option<PathBuf>,
    references: Vec<PathBuf>,
}

impl Config {
    /// Where a name may lead, best first.
    pub(super) fn candidates(&self, specifier: &str) -> Vec<PathBuf> {
        let mut all = Vec::new();
        if let Some((paths, base)) = &self.paths
            && let Some((Value::Array(targets), star)) = best_match(paths, specifier)
        {
            let targets = targets.iter().filter_map(Value::as_str);
            all.extend(targets.map(|it| located(&it.replacen('*', star, 1), base, &self.dir)));
        }
        let is_path = !specifier.starts_with(['/', '~', '#']) && !specifier.starts_with("@/");
        all.extend(self.base_url.iter().filter(|_| is_path).map(|it| joined(it, specifier)));
        all
    }
}

fn located(path: &str, base: &Path, config_dir: &Path) -> PathBuf {
    match path.strip_prefix("${configDir}") {
        Some(rest) => joined(config_dir, rest.trim_start_matches('/')),
        None => joined(base, path),
    }
}

impl Modules<'_> {
    /// The nearest config, and those beside it to which it hands its files.
    pub(super) fn configs(&self, dir: &Path) -> Arc<[Config]> {
        self.configs.get(dir, || {
            let own =
                ["tsconfig.json", "jsconfig.json"].iter().find_map(|it| self.config(&dir.join(it)));
            let Some(own) = own else {
                return self.above(dir).map(|it| self.configs(it)).unwrap_or_default();
            };
            let beside = own.references.iter().filter(|it| it.parent() == Some(dir));
            let beside: Vec<Config> = beside.filter_map(|it| self.config(it)).collect();
            [own].into_iter().chain(beside).collect()
        })
    }

    fn config(&self, path: &Path) -> Option<Config> {
        let dir = path.parent()?;
        // In order of precedence, each with its folder.
        let mut layers: Vec<(Value, PathBuf)> = Vec::new();
        let mut pending = vec![(self.json(path)?, dir.to_owned())];
        while let Some((json, dir)) = pending.pop().filter(|_| layers.len() < LONGEST_CHAIN) {
            let extends = &json["extends"];
            let names = extends.as_array().map_or(std::slice::from_ref(extends), Vec::as_slice);
            pending.extend(names.iter().filter_map(|it| self.extended(&dir, it.as_str()?)));
            layers.push((json, dir));
        }
        let option = |name: &str| {
            layers.iter().find_map(|(json, dir)| Some((json["compilerOptions"].get(name)?, dir)))
        };
        let folder =
            |name| option(name).and_then(|(it, base)| Some(located(it.as_str()?, base, dir)));
        let base_url = folder("baseUrl");
        let references = layers.first()?.0["references"].as_array().into_iter().flatten();
        Some(Config {
            paths: option("paths")
                .map(|(it, dir)| (it.clone(), base_url.as_ref().unwrap_or(dir).clone())),
            base_url,
            dir: dir.to_owned(),
            out_dir: folder("outDir"),
            root_dir: folder("rootDir"),
            references: references
                .filter_map(|it| Some(joined(dir, it["path"].as_str()?)))
                .collect(),
        })
    }

    fn extended(&self, dir: &Path, name: &str) -> Option<(Value, PathBuf)> {
        let (package, rest) = split(name);
        let places: Vec<PathBuf> = if name.starts_with(['.', '/']) {
            vec![joined(dir, name)]
        } else {
            let own = self.package(dir, package).map(|it| joined(&it.dir, rest));
            let installed = dir.ancestors().take_while(|it| it.starts_with(self.layout.root));
            own.into_iter().chain(installed.map(|it| it.join("node_modules").join(name))).collect()
        };
        let mut files = places
            .iter()
            .flat_map(|it| [it.clone(), it.with_added_extension("json"), it.join("tsconfig.json")]);
        files.find_map(|it| Some((self.json(&it)?, it.parent()?.to_owned())))
    }
}
