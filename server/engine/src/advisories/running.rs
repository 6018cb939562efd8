//! Choosing and starting an audit tool. Whatever goes wrong is a reason, and never an empty result.

use std::env;
use std::path::{Path, PathBuf};
use std::time::Duration;

use forewarn_base::Snapshot;
use forewarn_host::{Ending, Finished, Process, find_program};
use serde_json::Value;

use super::lists::{LIST, List, NPM, OSV, Tool};
use super::reports::Advisory;
use crate::Monitor;

const LIMIT: Duration = Duration::from_secs(60);
const OFFLINE: &str = "FOREWARN_OFFLINE";
const LONGEST_REASON: usize = 200;

pub(super) struct Runner<'a> {
    root: &'a Path,
    files: &'a dyn Snapshot,
    monitor: &'a dyn Monitor,
    is_offline: bool,
    /// They are not waited for again.
    timed_out: Vec<&'static str>,
}

impl<'a> Runner<'a> {
    pub(super) fn new(root: &'a Path, files: &'a dyn Snapshot, monitor: &'a dyn Monitor) -> Self {
        let is_offline = env::var_os(OFFLINE).is_some_and(|it| !it.is_empty() && it != "0");
        Self { root, files, monitor, is_offline, timed_out: Vec::new() }
    }

    /// The first tool that can check the list, and what it found.
    pub(super) fn audit(&mut self, list: &List) -> Result<(&'static str, Vec<Advisory>), String> {
        let tools: Vec<&Tool> = [&OSV].into_iter().chain(list.tool).collect();
        let mut reasons = Vec::new();
        for tool in &tools {
            let Some(program) = find_program(&[tool.program], list.dir(), self.root) else {
                continue;
            };
            match self.run(tool, program, list) {
                Ok(found) => return Ok((tool.name, found)),
                Err(reason) => reasons.push(format!("`{}` {reason}", tool.name)),
            }
        }
        if reasons.is_empty() {
            let names: Vec<String> = tools.iter().map(|it| format!("`{}`", it.program)).collect();
            return Err(format!("no audit tool was found: install {}", names.join(" or ")));
        }
        Err(reasons.join("; "))
    }

    fn run(&mut self, tool: &Tool, program: PathBuf, list: &List) -> Result<Vec<Advisory>, String> {
        let is_osv = tool.name == OSV.name;
        let is_local = is_osv && self.has_database(list.ecosystem);
        if self.is_offline && !is_local {
            let lacks = if is_osv { "has no local database" } else { "needs the network" };
            return Err(format!("{lacks}, and {OFFLINE} is set"));
        }
        // Offline, npm skips the audit and reports no vulnerability.
        if tool.name == NPM.name {
            let setting = "config get offline --no-workspaces --no-update-notifier";
            if self.start(tool, &program, setting, list)?.stdout.trim() == "true" {
                return Err("checks nothing while npm's `offline` is set".into());
            }
        }
        let mut args = tool.args.to_owned();
        if is_osv && list.name().ends_with(".txt") {
            // It knows the format only by the usual name.
            args = args.replace(":LIST", "requirements.txt:LIST");
        }
        if is_local {
            args += " --offline";
        }
        let done = self.start(tool, &program, &args, list)?;
        let has_finished =
            matches!(done.ending, Ending::Exited(it) if it == 0 || tool.found.contains(&it));
        let found = has_finished.then(|| (tool.read)(&done.stdout)).flatten();
        found.ok_or_else(|| format!("failed: {}", self.complaint(&done)))
    }

    fn start(
        &mut self,
        tool: &Tool,
        program: &Path,
        args: &str,
        list: &List,
    ) -> Result<Finished, String> {
        let late = format!("gave no answer within {} seconds", LIMIT.as_secs());
        if self.timed_out.contains(&tool.name) {
            return Err(late);
        }
        let args = args.split(' ').map(|it| it.replace(LIST, list.name())).collect();
        let process = Process {
            timeout: Some(LIMIT),
            output_limit: 64 << 20,
            // With its retries, pnpm takes over a minute to say that there is no network.
            env: vec![("npm_config_fetch_retries".into(), "0".into())],
            ..Process::new(program.to_owned(), args, list.dir().to_owned())
        };
        let done = process.collect(&|| self.monitor.is_cancelled());
        let done = done.map_err(|cause| format!("could not be started: {cause}"))?;
        if done.ending == Ending::TimedOut {
            self.timed_out.push(tool.name);
            return Err(late);
        }
        Ok(done)
    }

    /// Where osv-scanner keeps what `--download-offline-databases` brought.
    fn has_database(&self, ecosystem: &str) -> bool {
        let variable = |name| env::var_os(name).filter(|it| !it.is_empty()).map(PathBuf::from);
        let usual = || match env::consts::OS {
            "windows" => variable("LOCALAPPDATA"),
            "macos" => Some(env::home_dir()?.join("Library/Caches")),
            _ => variable("XDG_CACHE_HOME").or_else(|| Some(env::home_dir()?.join(".cache"))),
        };
        let cache = variable("OSV_SCANNER_LOCAL_DB_CACHE_DIRECTORY").or_else(usual);
        cache.is_some_and(|it| {
            self.files.exists(&it.join("osv-scanner").join(ecosystem).join("all.zip"))
        })
    }

    fn complaint(&self, done: &Finished) -> String {
        let json: Value = serde_json::from_str(&done.stdout).unwrap_or_default();
        let stated = ["/message", "/error/summary", "/error/message"].map(|it| json.pointer(it));
        let stated = stated.into_iter().flatten().filter_map(Value::as_str).flat_map(str::lines);
        let is_said = |it: &&str| !it.trim().is_empty();
        let printed = done.stdout.lines().filter(|_| json.is_null());
        let said = stated.chain(done.stderr.lines().rev()).chain(printed).find(is_said);
        let said = said.unwrap_or("it gave no report and no reason").trim();
        let said = said.replace(&*self.root.to_string_lossy(), ".");
        forewarn_analysis::secrets::mask(&said).chars().take(LONGEST_REASON).collect()
    }
}
