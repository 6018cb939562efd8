//! A run as it is saved. `run.json` is a stored format.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use forewarn_analysis::secrets::mask;
use forewarn_host::{Overlay, RunFolder, build_identity, relative};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::stamp::{Reads, Stamp};
use crate::digest::short_digest;
use crate::{Error, Monitor};

const VERSION: u32 = 1;
const MANIFEST: &str = "run.json";
const REPORT: &str = "report.md";
const MOST_KEPT: usize = 20;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Request {
    pub(crate) command: String,
    pub(crate) arguments: Value,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Manifest {
    version: u32,
    #[serde(flatten)]
    pub(crate) request: Request,
    /// Each saved phase, with a digest of its JSON and of all that it was made from.
    pub(crate) phases: BTreeMap<String, String>,
    pub(crate) finished: bool,
}

pub(super) struct Run {
    /// None where nothing can be saved.
    folder: Option<RunFolder>,
    manifest: Manifest,
    stamp: Stamp,
    /// A digest of the program, the working folder and the results so far.
    so_far: String,
}

impl Request {
    pub(super) fn new(command: &str, args: &impl Serialize) -> Self {
        Self { command: command.into(), arguments: masked(args) }
    }
}

/// Oldest first, each with what it asked for, or why that cannot be read.
pub(crate) fn saved_runs(root: &Path) -> Vec<(RunFolder, Result<Manifest, String>)> {
    let read = |folder: &RunFolder| {
        let text =
            folder.read(MANIFEST).ok_or_else(|| format!("it has no readable `{MANIFEST}`"))?;
        let damaged = |cause| format!("its `{MANIFEST}` is damaged ({cause})");
        let value: Value = serde_json::from_str(&text).map_err(damaged)?;
        if value["version"].as_u64().is_some_and(|it| it > VERSION.into()) {
            return Err("it needs a newer Forewarn".to_owned());
        }
        serde_json::from_value(value).map_err(damaged)
    };
    let with_manifest = |folder| {
        let manifest = read(&folder);
        (folder, manifest)
    };
    RunFolder::all(root).into_iter().map(with_manifest).collect()
}

impl Run {
    pub(super) fn begin(
        request: Request,
        resumes: Option<&str>,
        (root, cwd): (&Path, &Path),
        files: &Overlay<'_>,
        monitor: &dyn Monitor,
    ) -> Result<Self, Error> {
        let (folder, phases) = match resumes {
            Some(id) => match saved_runs(root).into_iter().find(|it| it.0.id == id) {
                Some((folder, Ok(manifest))) => (Ok(folder), manifest.phases),
                _ => return Err(Error(format!("the run `{id}` is gone"))),
            },
            None => {
                let time = jiff::Timestamp::now().strftime("%Y%m%d-%H%M%S");
                (RunFolder::create(root, &format!("{time}-{}", request.command)), BTreeMap::new())
            }
        };
        let folder = folder.inspect_err(|cause| monitor.output(&unsaved(cause))).ok();
        let place = relative(root, cwd);
        let mut run = Self {
            folder,
            manifest: Manifest { version: VERSION, request, phases, finished: false },
            stamp: Stamp::default(),
            so_far: String::new(),
        };
        // From here on it can be resumed, so this comes before anything slow.
        run.write(&[], monitor);
        run.prune(root);
        run.stamp = Stamp::take(root, files);
        let program = build_identity().unwrap_or(env!("CARGO_PKG_VERSION"));
        [program, &place].iter().for_each(|it| run.depend_on(it));
        Ok(run)
    }

    pub(super) fn id(&self) -> Option<&str> {
        self.folder.as_ref().map(|it| it.id.as_str())
    }

    pub(super) fn report_file(&self) -> Option<PathBuf> {
        self.folder.as_ref().map(|it| it.dir.join(REPORT))
    }

    pub(super) fn depend_on(&mut self, fact: &str) {
        self.so_far = short_digest(&[self.so_far.as_bytes(), fact.as_bytes()]);
    }

    pub(super) fn saved<T: DeserializeOwned>(&mut self, name: &str, reads: Reads) -> Option<T> {
        let key = self.manifest.phases.get(name)?;
        let text = self.folder.as_ref()?.read(&format!("{name}.json"));
        let text = text.filter(|it| *key == self.key(reads, it))?;
        let part = serde_json::from_str(&text).ok()?;
        self.depend_on(&text);
        Some(part)
    }

    pub(super) fn save(
        &mut self,
        (name, reads): (&str, Reads),
        data: &Value,
        markdown: &str,
        monitor: &dyn Monitor,
    ) {
        let text = format!("{data:#}\n");
        self.manifest.phases.insert(name.into(), self.key(reads, &text));
        self.depend_on(&text);
        self.write(&[(format!("{name}.json"), &text), (format!("{name}.md"), markdown)], monitor);
    }

    pub(super) fn finish(&mut self, data: &Value, markdown: &str, monitor: &dyn Monitor) {
        self.manifest.finished = true;
        let text = format!("{data:#}\n");
        self.write(&[("report.json".into(), &text), (REPORT.into(), markdown)], monitor);
        if let Some(id) = self.id() {
            monitor.progress(&format!("Saved as run {id}"));
        }
    }

    fn prune(&self, root: &Path) {
        let Some(id) = self.id() else { return };
        for old in RunFolder::all(root).into_iter().rev().skip(MOST_KEPT).filter(|it| it.id != id) {
            // The next run tries again.
            let _ = old.remove();
        }
    }

    fn key(&self, reads: Reads, saved: &str) -> String {
        short_digest(&[self.so_far.as_bytes(), self.stamp.of(reads).as_bytes(), saved.as_bytes()])
    }

    /// The files, and then the manifest. After a failure the run goes on unsaved.
    fn write(&mut self, files: &[(String, &str)], monitor: &dyn Monitor) {
        let Some(folder) = &self.folder else { return };
        let written = files.iter().try_for_each(|(name, text)| folder.write(name, text));
        let manifest = format!("{:#}\n", json!(self.manifest));
        if let Err(cause) = written.and_then(|()| folder.write(MANIFEST, &manifest)) {
            monitor.output(&unsaved(&cause));
            self.folder = None;
        }
    }
}

fn unsaved(cause: &std::io::Error) -> String {
    format!("This run is not saved, so it cannot be resumed: {cause}")
}

/// As JSON, with the secrets in its strings masked.
pub(crate) fn masked(value: &impl Serialize) -> Value {
    fn mask_in(value: &mut Value) {
        match value {
            Value::String(text) => {
                if let std::borrow::Cow::Owned(masked) = mask(text) {
                    *text = masked;
                }
            }
            Value::Array(items) => items.iter_mut().for_each(mask_in),
            Value::Object(fields) => fields.values_mut().for_each(mask_in),
            _ => {}
        }
    }
    let mut value = json!(value);
    mask_in(&mut value);
    value
}
