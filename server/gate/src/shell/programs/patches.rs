//! `patch`, `git apply` and `apply_patch`.

use super::Call;
use crate::change::parse_patch;
use crate::shell::text::{file_name, is_known};
use crate::shell::walk::{Done, Plumbing, Status, Walker};
use crate::{Change, FileChange};

/// One file's part of a unified diff. A missing name is `/dev/null`.
#[derive(Default)]
struct Section<'a> {
    old: Option<&'a str>,
    new: Option<&'a str>,
    is_rename: bool,
    /// As `apply_patch` takes them, with no line numbers.
    hunks: String,
}

impl Walker<'_> {
    pub(super) fn patch_tool(&mut self, call: &Call<'_>) -> Option<Done> {
        match call.program {
            "apply_patch" | "applypatch" => {
                let text = call.args.first().map_or(call.input(), String::as_str);
                let dir = self.target(".");
                for mut change in dir.map(|dir| parse_patch(text, &dir)).unwrap_or_default() {
                    if !is_known(text) && change.change != Change::Delete {
                        change.change = Change::Unknown;
                    }
                    if is_known(&change.path.to_string_lossy()) {
                        self.draft.apply(change);
                    }
                }
                Some(Done::unknown(Status::answer(None)))
            }
            "patch" => Some(self.subshell(|walker| walker.patch(call))),
            _ => None,
        }
    }

    fn patch(&mut self, call: &Call<'_>) -> Done {
        let options = call.options("-p -i -d -o -F --strip --input --directory");
        if !options.has("--dry-run -o") {
            if let Some(dir) = options.value("-d --directory") {
                self.change_dir(Some(dir));
            }
            let source = options.value("-i --input").or(options.operands.get(1).copied());
            let diff = self.patch_text(call, source.as_slice());
            let strip = options.value("-p --strip").and_then(|it| it.parse().ok());
            let named = options.operands.first().copied();
            self.apply_diff(&diff, strip, named, options.has("-R --reverse"));
        }
        Done::unknown(Status::answer(None))
    }

    pub(super) fn patch_text(&mut self, call: &Call<'_>, names: &[&str]) -> String {
        let plumbing = Plumbing { wants_output: true, ..call.plumbing };
        self.operands_or_input(&Call { plumbing, ..*call }, names).text
    }

    /// With no `strip`, all of a name's folders go.
    pub(super) fn apply_diff(
        &mut self,
        diff: &str,
        strip: Option<usize>,
        named: Option<&str>,
        is_reversed: bool,
    ) {
        let sections = sections(diff);
        if sections.is_empty() {
            self.change(named.and_then(|it| self.subject(it)), Change::Unknown);
        }
        for Section { old, new, is_rename, hunks } in sections {
            let path = |name: &str| {
                let stripped = match strip {
                    _ if is_rename => Some(name),
                    Some(count) => name.splitn(count.saturating_add(1), '/').last(),
                    None => Some(file_name(name)),
                };
                self.subject(named.or(stripped)?)
            };
            let changes = match (old.and_then(path), new.and_then(path)) {
                (old, new) if is_reversed || !is_known(&hunks) => {
                    Vec::from_iter(new.or(old).map(|it| (it, Change::Unknown)))
                }
                (None, Some(new)) => {
                    let lines = hunks.split_inclusive('\n').filter_map(|it| it.strip_prefix('+'));
                    vec![(new, Change::Write(lines.collect()))]
                }
                (Some(old), None) => vec![(old, Change::Delete)],
                (Some(old), Some(new)) if is_rename => {
                    let hunks = Some(hunks).filter(|it| !it.is_empty());
                    vec![(new, Change::Copy { from: old.clone(), hunks }), (old, Change::Delete)]
                }
                (Some(old), Some(new)) => {
                    let path = if self.draft.exists(&new) { new } else { old };
                    vec![(path, Change::Patch(hunks))]
                }
                (None, None) => Vec::new(),
            };
            for (path, change) in changes {
                self.draft.apply(FileChange { path, change });
            }
        }
    }
}

fn sections(diff: &str) -> Vec<Section<'_>> {
    fn name(header: &str) -> Option<&str> {
        header.split('\t').next().map(str::trim).filter(|it| *it != "/dev/null")
    }
    let (mut sections, mut lines) = (Vec::<Section<'_>>::new(), diff.lines().peekable());
    let mut follows_rename = false;
    while let Some(line) = lines.next() {
        if let Some(old) = line.strip_prefix("--- ")
            && let Some(new) = lines.next_if(|it| it.starts_with("+++ "))
        {
            if !std::mem::take(&mut follows_rename) {
                sections.push(Section {
                    old: name(old),
                    new: name(&new[4..]),
                    ..Section::default()
                });
            }
        } else if let Some(old) = line.strip_prefix("rename from ") {
            let new = lines.next().and_then(|it| it.strip_prefix("rename to "));
            sections.push(Section { old: Some(old), new, is_rename: true, hunks: String::new() });
            follows_rename = true;
        } else if line.starts_with("diff ") {
            follows_rename = false;
        } else if let Some(section) = sections.last_mut() {
            if line.starts_with("@@") {
                section.hunks.push_str("@@\n");
            } else if line.is_empty() || line.starts_with([' ', '+', '-']) {
                section.hunks.extend([line, "\n"]);
            }
        }
    }
    sections
}
