//! What the names of files and folders say.

use std::cmp::Ordering;
use std::path::Path;

use forewarn_base::name_of;

/// Splits `0004_wider_ids` into its leading digits and the rest.
pub(crate) fn split_digits(name: &str) -> (&str, &str) {
    name.split_at(name.bytes().take_while(u8::is_ascii_digit).count())
}

pub(crate) fn is_numbered(path: &Path) -> bool {
    !split_digits(name_of(path)).0.is_empty()
}

/// Splits a name into a version that may have several parts (`2024-01-05-120000`, `1.2`) and the
/// rest, less the separator. `0003_2fa` is version `0003`.
pub(crate) fn split_version(name: &str) -> (&str, &str) {
    let mut end = split_digits(name).0.len();
    while let Some(rest) = name[end..].strip_prefix(SEPARATORS).filter(|_| end > 0) {
        let (digits, after) = split_digits(rest);
        if digits.is_empty() || !(after.is_empty() || after.starts_with(SEPARATORS)) {
            break;
        }
        end += 1 + digits.len();
    }
    (&name[..end], name[end..].trim_start_matches(SEPARATORS))
}

pub(crate) const SEPARATORS: [char; 3] = ['_', '-', '.'];

pub(crate) fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    // `Path::extension` takes ten times as long, and each tool asks this of every file.
    let mut parts = path.as_os_str().as_encoded_bytes().rsplitn(2, |it| *it == b'.');
    let (Some(found), Some([.., last])) = (parts.next(), parts.next()) else { return false };
    extensions.iter().any(|it| found.eq_ignore_ascii_case(it.as_bytes()))
        && !std::path::is_separator(char::from(*last))
}

/// `text` without `ending`, in any letter case.
pub(crate) fn without_ending<'a>(text: &'a str, ending: &str) -> Option<&'a str> {
    let (start, end) = text.split_at_checked(text.len().checked_sub(ending.len())?)?;
    end.eq_ignore_ascii_case(ending).then_some(start)
}

pub(crate) fn has_ending(text: &str, ending: &str) -> bool {
    without_ending(text, ending).is_some()
}

pub(crate) fn is_sql(path: &Path) -> bool {
    has_extension(path, &["sql"]) && !name_of(path).starts_with('.')
}

pub(crate) fn stem_of(path: &Path) -> &str {
    path.file_stem().and_then(|stem| stem.to_str()).unwrap_or_default()
}

/// Compares runs of digits as numbers of any size.
fn compare_numbers(left: &str, right: &str) -> Ordering {
    let (left, right) = (left.trim_start_matches('0'), right.trim_start_matches('0'));
    left.len().cmp(&right.len()).then_with(|| left.cmp(right))
}

/// Orders text as people do: 9 before 10, and 1.2 before 1.2.1.
pub(crate) fn compare_naturally(mut left: &str, mut right: &str) -> Ordering {
    loop {
        let ((first, left_rest), (second, right_rest)) = (split_digits(left), split_digits(right));
        let order = if first.is_empty() || second.is_empty() {
            let (mut lefts, mut rights) = (left.chars(), right.chars());
            let same = |it: char| if SEPARATORS.contains(&it) { '.' } else { it };
            let (first, second) = (lefts.next().map(same), rights.next().map(same));
            if first.is_none() && second.is_none() {
                return Ordering::Equal;
            }
            (left, right) = (lefts.as_str(), rights.as_str());
            first.cmp(&second)
        } else {
            (left, right) = (left_rest, right_rest);
            compare_numbers(first, second)
        };
        if order.is_ne() {
            return order;
        }
    }
}

/// The lower-case words of a folder's name.
pub(crate) fn words_of(dir: &Path) -> Vec<String> {
    let words = name_of(dir).split(|letter: char| !letter.is_alphanumeric());
    words.filter(|word| !word.is_empty()).map(str::to_lowercase).collect()
}

fn ends_with_word(dir: &Path, words: &[&str]) -> bool {
    words_of(dir).last().is_some_and(|last| words.contains(&last.as_str()))
}

/// `migrations`, `record-migrations`, `migrations_pg`, `dbMigrate`.
pub(crate) fn says_migrations(dir: &Path) -> bool {
    let others = ["changelog", "changes", "deltas", "evolutions", "patches", "updates", "upgrades"];
    name_of(dir).to_lowercase().contains("migrat") || ends_with_word(dir, &others)
}

/// Folders of SQL that is not applied once and in order, however its files are named.
pub(crate) fn says_other_sql(dir: &Path) -> bool {
    const WORDS: &str = "archive archived backup backups down dump dumps fixture fixtures initdb \
        old queries query revert rollback rollbacks seed seeders seeds snapshots snippets \
        testdata undo verify";
    let words: Vec<&str> = WORDS.split(' ').collect();
    ends_with_word(dir, &words)
        || name_of(dir).contains("initdb")
        || dir.ends_with("supabase/schemas")
}

/// Whether a relative path leads into the inputs of tests, where nothing is a real history.
pub(crate) fn is_test_data(relative: &Path) -> bool {
    relative.ancestors().any(|dir| {
        dir.ends_with("src/test/resources") || ends_with_word(dir, &["fixtures", "testdata"])
    })
}
