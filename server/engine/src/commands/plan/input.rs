//! The requirement's text: as typed, from a file, from standard input or from an issue.

use std::io::{ErrorKind, IsTerminal, Read};
use std::path::Path;
use std::time::Duration;

use forewarn_analysis::secrets::mask;
use forewarn_base::Snapshot;
use forewarn_host::{Ending, Process, absolute, real_path, relative};
use serde::Deserialize;

use super::PlanArgs;
use crate::agents::Site;
use crate::agents::wording::kept;
use crate::{Engine, Error, Monitor};

const MOST_BYTES: usize = 256 << 10;
const GH_TIMEOUT: Duration = Duration::from_secs(60);

#[derive(Deserialize)]
struct Issue {
    title: String,
    body: Option<String>,
}

impl PlanArgs {
    /// Whether it would have `gh` fetch something.
    pub(in crate::commands) fn is_address(&self) -> bool {
        self.requirement.as_deref().map(str::trim).is_some_and(|it| {
            ["https://", "http://"].iter().any(|start| it.starts_with(start))
                && !it.contains(char::is_whitespace)
        })
    }

    /// With its secrets masked.
    pub(super) fn read(
        &self,
        engine: &Engine,
        cwd: &Path,
        monitor: &dyn Monitor,
    ) -> Result<String, Error> {
        let text = match (self.requirement.as_deref().map(str::trim), &self.file) {
            // A saved run has the text itself, and may have come with the repository.
            (text, _) if self.options.resumes.is_some() => text.unwrap_or_default().to_owned(),
            (Some(_), Some(_)) => {
                return Err(Error("give `requirement` or `file`, not both".into()));
            }
            (Some(first), None) if !self.more_words.is_empty() => {
                format!("{first} {}", self.more_words.join(" "))
            }
            (None, Some(path)) => self.read_file(engine, cwd, path)?,
            (Some(address), None) if self.is_address() => issue(address, cwd, monitor)?,
            (Some("-"), None) if self.is_typed => limited(std::io::stdin(), "standard input")?,
            (None, None) if self.is_typed && !std::io::stdin().is_terminal() => {
                limited(std::io::stdin(), "standard input")?
            }
            (Some(text), None) if self.is_typed && is_file(text, cwd) => {
                let content = self.read_file(engine, cwd, Path::new(text))?;
                monitor.output(&format!(
                    "The requirement is the text of `{text}`. To plan a change to that file, say \
                     what is to change in it."
                ));
                content
            }
            (text, None) => text.unwrap_or_default().to_owned(),
        };
        if text.len() > MOST_BYTES {
            return Err(too_long());
        }
        if !text.contains(char::is_alphanumeric) {
            let example = "`forewarn plan \"add a phone number to users\"`";
            return Err(Error(format!(
                "the requirement is empty: say what is to change, as in {example}"
            )));
        }
        Ok(masked(text.trim_start_matches('\u{FEFF}').trim_end()))
    }

    fn read_file(&self, engine: &Engine, cwd: &Path, path: &Path) -> Result<String, Error> {
        let (path, session) = (absolute(cwd, path), engine.fresh_session());
        let name = format!("`{}`", relative(cwd, &path));
        let unread = |cause: &dyn std::fmt::Display| Error(format!("cannot read {name}: {cause}"));
        if self.is_typed && path.exists() && !path.is_file() {
            // As the pipe of `<(…)`.
            return limited(std::fs::File::open(&path).map_err(|it| unread(&it))?, &name);
        }
        if !self.is_typed {
            let root = Site::around(&session.files, cwd).root;
            let is_inside = real_path(&path).starts_with(real_path(&root));
            if !is_inside || !session.files.files_under(&root).contains(&path) {
                return Err(unread(&"it is not one of the project's files. Give its text instead"));
            }
        }
        session.files.text(&path).map(|it| it.to_string()).map_err(|it| unread(&it))
    }
}

/// A mistyped name must not be planned as if it were the requirement.
fn is_file(text: &str, cwd: &Path) -> bool {
    let is_one_word = !text.contains(char::is_whitespace);
    let is_like_one = text.ends_with(".md") || text.ends_with(".txt") || text.starts_with("/dev/");
    cwd.join(text).is_file() || (is_one_word && is_like_one)
}

fn too_long() -> Error {
    Error(format!("the requirement is over {} KiB: plan a part of it at a time", MOST_BYTES >> 10))
}

fn limited(source: impl Read, name: &str) -> Result<String, Error> {
    let mut bytes = Vec::new();
    let read = source.take(MOST_BYTES as u64 + 1).read_to_end(&mut bytes);
    if read.map_err(|cause| Error(format!("cannot read {name}: {cause}")))? > MOST_BYTES {
        return Err(too_long());
    }
    let text = String::from_utf8(bytes).ok().filter(|it| !it.contains('\0'));
    text.ok_or_else(|| Error(format!("cannot read {name}: it is not text in UTF-8")))
}

/// Masking it again changes nothing, so that a saved text keeps its token.
fn masked(text: &str) -> String {
    // The ledger's masking knows prose too, as in "the password is …".
    let in_prose = |line: &str| match kept(line, "a line") {
        Ok(kept) if kept.matches("****").count() > line.matches("****").count() => kept,
        _ => line.to_owned(),
    };
    let once = |text: &String| mask(text).lines().map(in_prose).collect::<Vec<_>>().join("\n");
    let rounds = std::iter::successors(Some(once(&text.to_owned())), |text| {
        Some(once(text)).filter(|again| again != text)
    });
    rounds.take(4).last().unwrap_or_default()
}

fn issue(address: &str, cwd: &Path, monitor: &dyn Monitor) -> Result<String, Error> {
    let address = address.split(['#', '?']).next().unwrap_or(address).trim_end_matches('/');
    // `gh` would offer its token to any other host.
    let is_known =
        |host: &str| host == "github.com" || std::env::var("GH_HOST").is_ok_and(|it| it == host);
    let noun = match address.split('/').collect::<Vec<&str>>()[..] {
        ["https:", "", host, _, _, kind @ ("issues" | "pull"), number]
            if is_known(host) && number.parse::<u64>().is_ok() =>
        {
            if kind == "pull" {
                "pr"
            } else {
                "issue"
            }
        }
        _ => {
            return Err(Error(
                "of addresses, only a GitHub issue's can be read, as in \
                 https://github.com/OWNER/NAME/issues/1: give the text instead"
                    .into(),
            ));
        }
    };
    monitor.progress("Asking `gh` for the issue");
    let args = [noun, "view", address, "--json", "title,body"].map(String::from).to_vec();
    // Away from the project, which must not supply a `gh` of its own.
    let dir = cwd.ancestors().last().unwrap_or(cwd).to_owned();
    let gh = Process { timeout: Some(GH_TIMEOUT), ..Process::new("gh".into(), args, dir) };
    let failed = |why: &str| {
        Error(format!("cannot read the issue: {why}. Its text can be given instead, or in a file"))
    };
    let finished = gh.collect(&|| monitor.is_cancelled()).map_err(|cause| match cause.kind() {
        ErrorKind::NotFound => failed("that takes GitHub's `gh`, which is not installed"),
        _ => failed(&format!("`gh` did not start: {cause}")),
    })?;
    match finished.ending {
        Ending::Exited(0) => {}
        Ending::Cancelled => return Err(Error("cancelled, so there is no plan".into())),
        Ending::TimedOut => return Err(failed("`gh` did not answer in a minute")),
        _ => {
            let said = finished.stderr.lines().find(|it| !it.trim().is_empty());
            return Err(failed(&format!(
                "`gh` failed: {}",
                mask(said.unwrap_or("it gave no cause"))
            )));
        }
    }
    let issue: Issue = serde_json::from_str(&finished.stdout)
        .map_err(|_| failed("`gh` answered with no title and body"))?;
    Ok(format!("{}\n\n{}", issue.title, issue.body.unwrap_or_default()))
}
