//! A new text as small edits, so that an editor keeps its cursor, marks and folds.

use std::time::Duration;

use forewarn_base::{Edit, TextRange};
use similar::{DiffTag, TextDiff};

use crate::Source;

/// In order, and without overlaps. No edit starts or ends inside a CRLF.
pub fn edits(source: &Source, new: &str) -> Vec<Edit> {
    edits_within(source, new, Duration::from_secs(1))
}

/// Past `patience` the edits are coarser, but still right.
pub fn edits_within(source: &Source, new: &str, patience: Duration) -> Vec<Edit> {
    let old = &*source.text;
    let lines = [old, new].map(|text| text.split_inclusive('\n').collect::<Vec<&str>>());
    let [old_starts, new_starts] = lines.each_ref().map(|lines| starts(lines));
    let diff = TextDiff::configure().timeout(patience).diff_slices(&lines[0], &lines[1]);
    let (mut old_line, mut new_line, mut edits) = (0, 0, Vec::new());
    for changes in
        diff.ops().chunk_by(|a, b| a.tag() != DiffTag::Equal && b.tag() != DiffTag::Equal)
    {
        let (start, new_start) = (old_starts[old_line], new_starts[new_line]);
        old_line += changes.iter().map(|it| it.old_range().len()).sum::<usize>();
        new_line += changes.iter().map(|it| it.new_range().len()).sum::<usize>();
        let (before, after) =
            (&old[start..old_starts[old_line]], &new[new_start..new_starts[new_line]]);
        if before != after {
            let (head, tail) = shared_ends(before, after);
            let range = TextRange::new(start + head, start + before.len() - tail);
            edits.push(source.edit(range, &after[head..after.len() - tail]));
        }
    }
    edits
}

fn starts(lines: &[&str]) -> Vec<usize> {
    let ends = lines.iter().scan(0, |end, line| {
        *end += line.len();
        Some(*end)
    });
    std::iter::once(0).chain(ends).collect()
}

/// The bytes that two texts share at their start, and then at their end.
fn shared_ends(one: &str, other: &str) -> (usize, usize) {
    let shared = |pairs: &mut dyn Iterator<Item = (char, char)>| -> usize {
        pairs.take_while(|(a, b)| a == b).map(|(it, _)| it.len_utf8()).sum()
    };
    let splits_crlf = |at: usize| one[..at].ends_with('\r') && one[at..].starts_with('\n');
    let mut head = shared(&mut one.chars().zip(other.chars()));
    head -= usize::from(splits_crlf(head));
    let tail = shared(&mut one[head..].chars().rev().zip(other[head..].chars().rev()));
    (head, tail - usize::from(splits_crlf(one.len() - tail)))
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;

    #[test]
    fn the_edits_give_the_new_text_and_never_split_a_line_end() {
        let texts = ["", "a", "a\n", "a\r\nb\r\n", "a\nb\n", "😀=1\r\n\r\nb\r\n", "😀 = 1\nc\na\n"];
        for (old, new) in texts.iter().flat_map(|old| texts.map(|new| (*old, new))) {
            let mut text = old.to_owned();
            for edit in edits(&Source::new(Path::new("/a"), old.into()), new).iter().rev() {
                let TextRange { start, end } = edit.location.range;
                assert!(!old[..start].ends_with('\r') && !old[..end].ends_with('\r'));
                text.replace_range(start..end, &edit.text);
            }
            assert_eq!(text, new);
        }
    }
}
