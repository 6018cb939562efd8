//! What a team has written down for whoever changes its code.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use forewarn_analysis::plan::{Term, terms, visible};
use forewarn_base::Snapshot;
use forewarn_host::real_path;

const AT_THE_TOP: [&str; 2] = [".claude/team-guidelines.md", "AGENTS.md"];
const NESTED: &str = "AGENTS.md";
/// Characters of one guideline.
const LONGEST: usize = 400;
const BINDING: &str = "always avoid must never only prefer required should not don";

pub(crate) struct Guide {
    pub(crate) path: PathBuf,
    /// The folder whose files it is about.
    pub(crate) scope: PathBuf,
    pub(crate) rules: Vec<Guideline>,
}

/// A list item, a paragraph, a table's row or a line of a code block.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Guideline {
    pub(crate) line: usize,
    pub(crate) heading: String,
    pub(crate) text: String,
}

/// Those of the whole project, and then those of the folders that hold `near`.
pub(crate) fn guides(files: &dyn Snapshot, root: &Path, near: &[PathBuf]) -> Vec<Guide> {
    let folders = near.iter().flat_map(|it| it.ancestors().skip(1));
    let folders: BTreeSet<&Path> =
        folders.filter(|it| it.starts_with(root) && *it != root).collect();
    let places = AT_THE_TOP.map(|name| (root, name)).into_iter();
    let read = |(scope, name): (&Path, &str)| {
        let path = scope.join(name);
        // A link must not bring a file from outside into a prompt.
        let text =
            files.text(&path).ok().filter(|_| real_path(&path).starts_with(real_path(root)))?;
        Some(Guide { path, scope: scope.to_owned(), rules: guidelines(&text) })
    };
    places.chain(folders.into_iter().map(|it| (it, NESTED))).filter_map(read).collect()
}

impl Guide {
    /// In their own order. Where there are too many: those that share most words with `subject`,
    /// and those that are worded as rules.
    pub(crate) fn about(&self, subject: &str, most: usize) -> Vec<&Guideline> {
        let (subject, binding) = (BTreeSet::from_iter(terms(subject)), terms(BINDING));
        let words =
            |it: &Guideline| BTreeSet::from_iter(terms(&format!("{} {}", it.heading, it.text)));
        let all: Vec<BTreeSet<Term>> = self.rules.iter().map(words).collect();
        let rarity = |term: &Term| 60 / all.iter().filter(|it| it.contains(term)).count().max(2);
        let worth: Vec<(Term, usize)> = subject.iter().map(|it| (*it, rarity(it))).collect();
        let mut chosen: Vec<(usize, &Guideline)> = self.rules.iter().enumerate().collect();
        chosen.sort_by_cached_key(|&(at, _)| {
            let shared = worth.iter().filter(|it| all[at].contains(&it.0)).map(|it| it.1);
            let is_rule = binding.iter().any(|it| all[at].contains(it));
            std::cmp::Reverse(shared.sum::<usize>() + 25 * usize::from(is_rule))
        });
        chosen.truncate(most);
        chosen.sort_by_key(|it| it.0);
        chosen.into_iter().map(|it| it.1).collect()
    }
}

fn guidelines(text: &str) -> Vec<Guideline> {
    let (mut all, mut heading) = (Vec::<Guideline>::new(), "");
    let (mut is_open, mut is_in_code, mut is_in_comment) = (false, false, false);
    for (line, text) in (1..).zip(text.lines().map(str::trim)) {
        let was_open = std::mem::take(&mut is_open);
        if is_in_comment || (!is_in_code && text.starts_with("<!--")) {
            is_in_comment = !text.contains("-->");
        } else if text.starts_with("```") || text.starts_with("~~~") {
            is_in_code = !is_in_code;
        } else if !is_in_code && text.starts_with('#') {
            heading = text.trim_start_matches('#').trim();
        } else if text.contains(char::is_alphanumeric) {
            let (item, stands_alone) = (item(text), is_in_code || text.starts_with('|'));
            match all.last_mut().filter(|_| was_open && item.is_none() && !stands_alone) {
                Some(last) => last.text += &format!(" {text}"),
                None => {
                    let text = item.unwrap_or(text).to_owned();
                    all.push(Guideline { line, heading: heading.into(), text });
                }
            }
            is_open = !stands_alone;
        }
    }
    for Guideline { text, .. } in &mut all {
        *text = visible(text);
        if let Some((end, _)) = text.char_indices().nth(LONGEST) {
            text.replace_range(text[..end].rfind(' ').unwrap_or(end).., "…");
        }
    }
    all
}

/// A list item's text, without its bullet or number.
fn item(line: &str) -> Option<&str> {
    let (mark, rest) = line.split_once(' ')?;
    let is_number = mark.strip_suffix(['.', ')']).is_some_and(|it| it.parse::<u16>().is_ok());
    (is_number || ["-", "*", "+"].contains(&mark)).then(|| rest.trim())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn items_and_paragraphs_are_cited_by_their_first_line() {
        let text = "# Team\r\n\r\n- Money is in\r\n  cents.\r\n2. No floats.\r\n<!-- a\r\nb -->\r\n\
                    ## Tests\r\n```sh\r\nmake test\r\n```\r\n---\r\nKeep them fast.\r\n";
        let found = guidelines(text);
        let found: Vec<_> = found.iter().map(|it| (it.line, &*it.heading, &*it.text)).collect();
        let expected = [
            (3, "Team", "Money is in cents."),
            (5, "Team", "No floats."),
            (10, "Tests", "make test"),
            (13, "Tests", "Keep them fast."),
        ];
        assert_eq!(found, expected);
    }

    #[test]
    fn of_many_those_on_the_subject_are_kept() {
        let text = "- The logo is blue.\n".repeat(30) + "- Invoices round down.\n- Never log it.\n";
        let guide = Guide { path: "a".into(), scope: "".into(), rules: guidelines(&text) };
        let lines: Vec<usize> =
            guide.about("the invoice total", 2).iter().map(|it| it.line).collect();
        assert_eq!(lines, [31, 32]);
    }
}
