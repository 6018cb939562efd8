//! The tools of JavaScript and TypeScript.

mod eslint;
mod install;
mod lines;
mod manifest;
mod prettier;
mod scope;
mod tsc;

use std::sync::Arc;

use crate::Tool;

pub(super) fn all() -> Vec<Arc<dyn Tool>> {
    vec![Arc::new(prettier::Prettier), Arc::new(eslint::Eslint), Arc::new(tsc::Tsc)]
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use forewarn_base::MemorySnapshot;

    /// Each as "name folder".
    fn detected(project: &[(&str, &str)]) -> Vec<String> {
        let (mut files, root) = (MemorySnapshot::default(), Path::new("/p"));
        for (name, text) in project {
            files.insert(root.join(name), text);
        }
        let linters = crate::detect(&files, root).linters;
        linters.iter().map(|it| format!("{} {}", it.name, it.dir.display())).collect()
    }

    #[test]
    fn prettier_must_have_been_chosen() {
        let declared = ("package.json", r#"{"devDependencies": {"prettier": "3"}}"#);
        assert_eq!(detected(&[declared]), ["prettier /p"]);
        assert_eq!(detected(&[("package.json", r#"{"prettier": "shared"}"#)]), ["prettier /p"]);
        assert!(detected(&[declared, ("biome.json", "{}")]).is_empty());
        assert!(detected(&[("package.json", r#"{"dependencies": {"prettier": "3"}}"#)]).is_empty());
    }

    #[test]
    fn a_config_that_the_run_above_it_reads_gets_no_run_of_its_own() {
        let found = detected(&[
            (".prettierrc", ""),
            (".eslintrc.json", "{}"),
            ("test/.prettierrc.toml", ""),
            ("test/.eslintrc.yml", ""),
            ("web/.eslintrc.js", ""),
            ("web/package.json", r#"{"scripts": {"lint": "eslint ."}}"#),
        ]);
        assert_eq!(found, ["prettier /p", "eslint /p", "eslint /p/web"]);
    }

    #[test]
    fn a_tsconfig_without_sources_of_its_own_is_no_project() {
        let member = [("a/tsconfig.json", r#"{"extends": "../tsconfig"}"#), ("a/a.ts", "")];
        let with = |more: &[(&str, &str)]| detected(&[&member, more].concat());
        let solution = r#"{"files": [], /* all */ "references": [{"path": "a"},]}"#;
        assert_eq!(with(&[("tsconfig.json", "{}"), ("vite.config.ts", "")]), ["tsc /p/a"]);
        assert_eq!(with(&[("tsconfig.json", "{}"), ("b.ts", "")]), ["tsc /p", "tsc /p/a"]);
        let inner = ("a/tsconfig.json", r#"{"extends": "./tsconfig.json"}"#);
        assert_eq!(detected(&[("tsconfig.json", solution), inner, member[1]]), ["tsc /p/a"]);
    }
}
