//! Ignore comments in a migration that is written in code: the language's own, and those of the
//! SQL in its strings.

use forewarn_base::TextRange;
use forewarn_code::{Kind, Node, Program};

use super::comment::KEYWORD;

fn nodes(program: &Program) -> impl Iterator<Item = &Node> {
    program.body.iter().flat_map(Node::descendants)
}

fn line_around(text: &str, offset: usize) -> TextRange {
    let start = text[..offset].rfind(['\n', '\r']).map_or(0, |it| it + 1);
    TextRange::new(start, text[offset..].find(['\n', '\r']).map_or(text.len(), |it| offset + it))
}

pub(super) fn comments(program: &Program) -> Vec<TextRange> {
    let (text, mut comments) = (&*program.text, program.comments.clone());
    // Another tool's comment may come first on the line: `# noqa  # forewarn-ignore`.
    let ours = format!("{} {KEYWORD}", program.language.comment_mark());
    for comment in &mut comments {
        let is_shared = |at: &usize| {
            !text[comment.start..comment.start + at].trim_matches(['#', '/', '*', ' ']).is_empty()
        };
        comment.start += text[*comment].find(&ours).filter(is_shared).unwrap_or(0);
    }
    for (start, _) in text.match_indices("--") {
        let is_ours = text[start + 2..].trim_start_matches([' ', '\t']).starts_with(KEYWORD);
        if is_ours && !comments.iter().any(|it| it.touches(start)) {
            comments.push(TextRange::new(start, line_around(text, start).end));
        }
    }
    comments.sort();
    comments
}

/// The line that a comment ends or stands above, and all of what starts on that line.
pub(super) fn covered_by(program: &Program, comment: TextRange) -> Option<TextRange> {
    let text = &*program.text;
    let own = line_around(text, comment.start);
    let is_sql = text[comment].starts_with("--");
    let whole = program.comments.iter().find(|it| it.contains(comment)).unwrap_or(&comment);
    let before = text[own.start.min(whole.start)..whole.start].trim();
    let mut line = own;
    if before.is_empty() || (is_sql && before.ends_with(['"', '\'', '`'])) {
        let mut at = comment.end;
        loop {
            at += text[at..].find(|it: char| !it.is_whitespace())?;
            match program.comments.iter().find(|it| it.start == at) {
                Some(next) => at = next.end,
                None if is_sql && text[at..].starts_with("--") => at = line_around(text, at).end,
                None => break,
            }
        }
        line = line_around(text, at);
    }
    if is_sql {
        let rest = &text[line.start..];
        let call =
            nodes(program).filter(|it| it.as_call().is_some() && it.range.contains(line)).last();
        let end = rest.find(';').map_or(text.len(), |it| line.start + it);
        return Some(TextRange::new(line.start, call.map_or(end, |it| it.range.end.min(end))));
    }
    let starts_here =
        |it: &&Node| !matches!(it.kind, Kind::Block(_)) && line.touches(it.link_range().start);
    // A heredoc's text lies after its call.
    let copies = nodes(program)
        .filter(starts_here)
        .flat_map(Node::descendants)
        .filter_map(Node::as_text)
        .flat_map(|it| it.copies());
    let ends = nodes(program)
        .filter(starts_here)
        .map(|it| it.range.end)
        .chain(copies.map(|(range, from)| from + range.len()));
    Some(TextRange::new(line.start, ends.fold(line.end, usize::max)))
}

/// Where a comment about the code at `offset` goes: at the start of its line, or of the line on
/// which the string around it opens.
pub(super) fn above(program: &Program, offset: usize) -> usize {
    let holds = |it: &&Node| {
        let mut texts = it
            .descendants()
            .take(if matches!(it.kind, Kind::Template(_)) { usize::MAX } else { 1 })
            .filter_map(Node::as_text);
        texts.any(|text| {
            text.copies().iter().any(|(range, from)| (*from..from + range.len()).contains(&offset))
        })
    };
    let line =
        line_around(&program.text, nodes(program).find(holds).map_or(offset, |it| it.range.start));
    line.end - program.text[line].trim_start().len()
}
