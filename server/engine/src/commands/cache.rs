//! `cache clear`: forgets the facts that reports keep between runs.

use std::path::Path;

use clap::{Args, ValueEnum};
use forewarn_host::CacheFolder;
use forewarn_migrations::Settings;
use serde::Deserialize;

use crate::engine::Session;
use crate::page::Page;
use crate::project::Project;
use crate::{Error, Rendered};

#[derive(Clone, Debug, Default, Args, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct CacheArgs {
    /// What to do: `clear` is the only action
    #[arg(value_enum)]
    action: CacheAction,
}

#[derive(Clone, Copy, Debug, Default, ValueEnum, Deserialize)]
#[serde(rename_all = "camelCase")]
enum CacheAction {
    #[default]
    Clear,
}

impl CacheArgs {
    pub(super) fn run(&self, session: &Session<'_>, cwd: &Path) -> Result<Rendered, Error> {
        let CacheAction::Clear = self.action;
        let root = Project::around(&session.files, cwd, Some(cwd), Settings::default()).root;
        let bytes = CacheFolder(&root).clear().map_err(|cause| {
            Error(format!("`.forewarn/cache` could not be cleared: {cause}. Delete it by hand"))
        })?;
        let message = match bytes {
            0 => "The cache was empty already.".to_owned(),
            _ => format!("Cleared the cache, which held {} KiB.", bytes.div_ceil(1024)),
        };
        let mut page = Page::new("Cache");
        page.paragraph(&message);
        let mut report = Rendered::new(&serde_json::json!({ "clearedBytes": bytes }), &page);
        report.message = Some(message);
        Ok(report)
    }
}
