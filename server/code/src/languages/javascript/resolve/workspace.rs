//! The packages of the project that an install would link to each other.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use forewarn_base::shared_folders;
use globset::GlobBuilder;
use serde_json::Value;
use yaml_rust2::YamlLoader;

use super::Modules;
use super::files::joined;
use super::manifest::Manifest;

const DEPENDENCIES: [&str; 3] = ["dependencies", "devDependencies", "optionalDependencies"];

impl Modules<'_> {
    /// The package of this project that a name means in a folder.
    pub(super) fn package(&self, dir: &Path, name: &str) -> Option<Arc<Manifest>> {
        let linked = self.manifest(dir).and_then(|own| {
            let version = DEPENDENCIES.iter().find_map(|it| own.json[it][name].as_str())?;
            let path =
                ["file:", "link:", "portal:"].iter().find_map(|it| version.strip_prefix(it))?;
            Some(joined(&own.dir, path))
        });
        let member = || {
            let namesakes = self.members.get_or_init(|| self.find_members()).get(name)?;
            let nearness = |it: &&PathBuf| shared_folders(it, dir);
            namesakes.iter().max_by_key(nearness).cloned()
        };
        let dir = linked.or_else(member)?;
        self.manifest(&dir).filter(|it| it.dir == dir)
    }

    fn find_members(&self) -> HashMap<String, Vec<PathBuf>> {
        let mut paths = self.layout.files.files_under(self.layout.root);
        paths.retain(|it| it.as_os_str().as_encoded_bytes().ends_with(b"package.json"));
        let dirs: Vec<&Path> = paths.iter().filter_map(|it| it.parent()).collect();
        let mut roots = dirs.clone();
        roots.extend((!dirs.contains(&self.layout.root)).then_some(self.layout.root));
        let mut members: HashMap<String, Vec<PathBuf>> = HashMap::new();
        for root in roots {
            let globs = self.patterns(root).into_iter().filter_map(|pattern| {
                let path =
                    pattern.trim_start_matches('!').trim_start_matches("./").trim_end_matches('/');
                let glob = GlobBuilder::new(path).literal_separator(true).build().ok()?;
                Some((glob.compile_matcher(), !pattern.starts_with('!')))
            });
            let globs: Vec<_> = globs.collect();
            for dir in dirs.iter().filter(|_| !globs.is_empty()) {
                let Ok(inside) = dir.strip_prefix(root) else { continue };
                let has =
                    |is_wanted| globs.iter().any(|it| it.1 == is_wanted && it.0.is_match(inside));
                if (*dir == root || has(true) && !has(false))
                    && let Some(name) = self.manifest(dir).as_ref().and_then(|it| it.name())
                {
                    members.entry(name.to_owned()).or_default().push((*dir).to_owned());
                }
            }
        }
        members
    }

    /// Those of npm, Yarn, Bun, Lerna and pnpm.
    fn patterns(&self, root: &Path) -> Vec<String> {
        let own = self.manifest(root).filter(|it| it.dir == root);
        let workspaces = own.as_ref().map_or(&Value::Null, |it| &it.json["workspaces"]);
        let lerna = self.json(&root.join("lerna.json")).unwrap_or_default();
        let lists = [workspaces, &workspaces["packages"], &lerna["packages"]];
        let listed =
            lists.into_iter().filter_map(Value::as_array).flatten().filter_map(Value::as_str);
        let text = self.layout.files.text(&root.join("pnpm-workspace.yaml")).unwrap_or_default();
        let documents = YamlLoader::load_from_str(&text).unwrap_or_default();
        let pnpm = documents.iter().filter_map(|it| it["packages"].as_vec()).flatten();
        let pnpm = pnpm.filter_map(|it| it.as_str()).map(str::to_owned);
        listed.map(str::to_owned).chain(pnpm).collect()
    }
}
