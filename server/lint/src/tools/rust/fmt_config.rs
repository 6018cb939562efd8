//! The settings of rustfmt that it does not apply to a text on its standard input.

use std::path::{Path, PathBuf};

use forewarn_base::{Snapshot, with_line_ends_of};
use globset::Glob;
use toml::{Table, Value};

use crate::Source;

pub(super) struct Config {
    pub(super) path: Option<PathBuf>,
    settings: Table,
}

impl Config {
    pub(super) fn around(files: &dyn Snapshot, file: &Path) -> Self {
        let names = |dir: &Path| [".rustfmt.toml", "rustfmt.toml"].map(|it| dir.join(it));
        let path = file.ancestors().skip(1).flat_map(names).find(|it| files.exists(it));
        let settings = path.as_ref().and_then(|it| files.text(it).ok()?.parse().ok());
        Self { path, settings: settings.unwrap_or_default() }
    }

    /// The default style accepts CRLF, although rustfmt then prints LF.
    pub(super) fn line_ends(&self, source: &Source, formatted: &str) -> String {
        match self.settings.get("newline_style").and_then(Value::as_str) {
            Some(style) if !style.eq_ignore_ascii_case("auto") => formatted.into(),
            _ if formatted == source.text.replace("\r\n", "\n") => source.text.to_string(),
            _ => with_line_ends_of(&source.text, formatted),
        }
    }

    /// The patterns are those of a `.gitignore`.
    pub(super) fn ignores(&self, file: &Path) -> bool {
        let Some(rest) = self.path.as_ref().and_then(|it| file.strip_prefix(it.parent()?).ok())
        else {
            return false;
        };
        let matches = |pattern: &&str| {
            let pattern = pattern.trim_start_matches('!').trim_end_matches('/');
            let anywhere = if pattern.contains('/') { "" } else { "**/" };
            let glob = Glob::new(&format!("{anywhere}{}", pattern.trim_start_matches('/')));
            glob.map(|it| it.compile_matcher())
                .is_ok_and(|glob| rest.ancestors().any(|it| glob.is_match(it)))
        };
        let patterns = self.settings.get("ignore").and_then(Value::as_array).into_iter().flatten();
        patterns.filter_map(Value::as_str).rfind(matches).is_some_and(|it| !it.starts_with('!'))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ignore_takes_names_folders_and_exceptions() {
        let settings = "ignore = ['made', '/src/x/', '*.pb.rs', '!made/own.rs']".parse().unwrap();
        let config = Config { path: Some("/p/rustfmt.toml".into()), settings };
        let ignores = |it: &str| config.ignores(Path::new(it));
        assert!(["/p/a/made/a.rs", "/p/src/x/a.rs", "/p/src/a.pb.rs"].into_iter().all(ignores));
        assert!(!["/p/made/own.rs", "/p/a/src/x/a.rs"].into_iter().any(ignores));
    }
}
