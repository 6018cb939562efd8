//! Runs of whole statements that stand in several places, alike but for the names of variables.

use std::collections::{BTreeMap, HashMap};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use forewarn_base::{Location, TextRange};
use forewarn_code::{Parsed, parts};
use tree_sitter::Node;

use crate::optimize::Issue;
use crate::optimize::rules::DUPLICATE_CODE;
use crate::optimize::syntax::{
    Step, is_block, is_boilerplate, is_function, is_string, is_test_item, walk,
};

const LEAST_TOKENS: usize = 70;
const LEAST_LINES: usize = 8;
/// Nested ones too. With fewer it is one long call, a table of data, or markup.
const LEAST_STATEMENTS: usize = 4;
const MOST_NOTES: usize = 5;
/// More than this in the same files is one fault: a file was copied, or is written from a pattern.
const MOST_IN_SAME_FILES: usize = 3;

/// One file's tokens, and the statements of its functions.
pub(in crate::optimize) struct Shapes {
    path: Arc<Path>,
    tokens: Vec<Token>,
    blocks: Vec<Vec<Statement>>,
    /// The first token of every statement, in order.
    starts: Vec<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct Token {
    text: u32,
    is_variable: bool,
}

struct Statement {
    shape: u64,
    tokens: Range<usize>,
    bytes: TextRange,
    lines: Range<usize>,
}

/// Some statements of one block.
#[derive(Clone, Copy)]
struct Run<'a> {
    file: &'a Shapes,
    block: &'a [Statement],
    start: usize,
    length: usize,
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// Each with the offset at which it starts.
fn tokens(file: &Parsed<'_>) -> (Vec<Token>, Vec<usize>) {
    let (mut cursor, mut tokens, mut offsets) = (file.tree.walk(), Vec::new(), Vec::new());
    loop {
        let node = cursor.node();
        let is_comment = node.is_extra() && node.kind() != "heredoc_body";
        let is_whole = is_string(node) || node.kind() == "heredoc_body";
        if !is_comment && !is_whole && cursor.goto_first_child() {
            continue;
        }
        let text = file.text_of(node);
        if !is_comment && !text.trim().is_empty() {
            let (before, after) = (&file.text[..node.start_byte()], &file.text[node.end_byte()..]);
            let is_variable = node.kind() == "identifier"
                && !text.starts_with(char::is_uppercase)
                && !before.ends_with(['.', ':', '<', '/'])
                && !after.starts_with(['(', ':', '!', '=']);
            tokens.push(Token { text: hash(text) as u32, is_variable });
            offsets.push(node.start_byte());
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                return (tokens, offsets);
            }
        }
    }
}

impl Shapes {
    pub fn of(file: &Parsed<'_>) -> Self {
        let (tokens, offsets) = tokens(file);
        // With sums of prefixes, a statement's hash costs the same however much it holds.
        const BASE: u64 = 0x9E37_79B9_7F4A_7C15;
        let mut sums = vec![0_u64];
        for token in &tokens {
            let shape = if token.is_variable { 1 } else { u64::from(token.text) };
            sums.push(sums[sums.len() - 1].wrapping_mul(BASE).wrapping_add(shape));
        }
        let statement = |node: Node<'_>| {
            let [start, end] = [node.start_byte(), node.end_byte()]
                .map(|at| offsets.partition_point(|&it| it < at));
            Statement {
                shape: sums[end].wrapping_sub(
                    sums[start].wrapping_mul(BASE.wrapping_pow((end - start) as u32)),
                ),
                tokens: start..end,
                bytes: forewarn_code::range(node),
                lines: node.start_position().row..node.end_position().row + 1,
            }
        };
        let (mut blocks, mut function_end) = (Vec::<Vec<Statement>>::new(), 0);
        walk(file.tree.root_node(), |node, _| {
            if is_test_item(file, node) || is_boilerplate(file, node) || node.is_error() {
                return Step::Over;
            }
            if is_function(node) {
                function_end = function_end.max(node.end_byte());
            } else if is_block(node) && node.start_byte() < function_end {
                let statements = parts(node).into_iter().filter(|it| !is_block(*it));
                blocks.push(statements.map(statement).collect());
            }
            Step::Into
        });
        let mut starts: Vec<usize> = blocks.iter().flatten().map(|it| it.tokens.start).collect();
        starts.sort_unstable();
        Self { path: file.path.into(), tokens, blocks, starts }
    }
}

impl<'a> Run<'a> {
    fn ends(self) -> (&'a Statement, &'a Statement) {
        (&self.block[self.start], &self.block[self.start + self.length - 1])
    }

    fn span(self) -> Range<usize> {
        self.ends().0.tokens.start..self.ends().1.tokens.end
    }

    fn tokens(self) -> &'a [Token] {
        &self.file.tokens[self.span()]
    }

    fn lines(self) -> usize {
        self.ends().1.lines.end - self.ends().0.lines.start
    }

    fn location(self) -> Location {
        Location {
            path: self.file.path.clone(),
            range: self.ends().0.bytes.cover(self.ends().1.bytes),
        }
    }

    fn shape_at(self, at: Option<usize>) -> Option<u64> {
        Some(self.block.get(at?)?.shape)
    }

    /// It is logic, and not one line many times over.
    fn is_worth_telling(self) -> bool {
        let before = |at| self.file.starts.partition_point(|&it| it < at);
        let statements = &self.block[self.start..self.start + self.length];
        self.lines() >= LEAST_LINES
            && before(self.span().end) - before(self.span().start) >= LEAST_STATEMENTS
            && (self.length == 1 || statements.iter().any(|it| it.shape != statements[0].shape))
    }

    /// Whether each variable of one always stands for the same one of the other.
    fn is_copy_of(self, other: Self) -> bool {
        let (mut forth, mut back) = (HashMap::new(), HashMap::new());
        self.span().len() == other.span().len()
            && self.tokens().iter().zip(other.tokens()).all(|(a, b)| {
                match a.is_variable && b.is_variable {
                    true => {
                        *forth.entry(a.text).or_insert(b.text) == b.text
                            && *back.entry(b.text).or_insert(a.text) == a.text
                    }
                    false => a == b,
                }
            })
    }
}

/// `files` are sorted by path.
pub(in crate::optimize) fn find(files: &[&Shapes]) -> Vec<Issue> {
    let mut seeds: HashMap<u64, Vec<Run<'_>>> = HashMap::new();
    for &file in files {
        for block in &file.blocks {
            for (start, first) in block.iter().enumerate() {
                let is_enough = |it: &Statement| it.tokens.end - first.tokens.start >= LEAST_TOKENS;
                let Some(last) = block[start..].iter().position(is_enough) else { break };
                let shapes: Vec<u64> =
                    block[start..=start + last].iter().map(|it| it.shape).collect();
                seeds.entry(hash(shapes)).or_default().push(Run {
                    file,
                    block,
                    start,
                    length: last + 1,
                });
            }
        }
    }
    let mut groups: Vec<Vec<Run<'_>>> = seeds.into_values().filter_map(grown).collect();
    groups.sort_by_key(|it| {
        (std::cmp::Reverse(it[0].span().len()), &it[0].file.path, it[0].span().start)
    });
    let mut told: HashMap<&Path, Vec<Range<usize>>> = HashMap::new();
    let mut by_files: BTreeMap<Vec<&Path>, Vec<Issue>> = BTreeMap::new();
    for group in groups {
        let overlaps = |a: &Range<usize>, b: &Range<usize>| a.start < b.end && b.start < a.end;
        let mut copies: Vec<Run<'_>> = Vec::new();
        for run in group {
            let earlier =
                copies.last().filter(|it| it.file.path == run.file.path).map(|it| it.span());
            let mut taken = told.get(&*run.file.path).into_iter().flatten().chain(&earlier);
            let is_new = !taken.any(|it| overlaps(it, &run.span()));
            let is_copy = copies.first().is_none_or(|it| it.is_copy_of(run));
            copies.extend((is_new && is_copy && run.is_worth_telling()).then_some(run));
        }
        if copies.len() > 1 {
            copies.iter().for_each(|it| told.entry(&it.file.path).or_default().push(it.span()));
            let mut paths: Vec<&Path> = copies.iter().map(|it| &*it.file.path).collect();
            paths.dedup();
            by_files.entry(paths).or_default().push(issue(&copies));
        }
    }
    by_files.into_values().flat_map(folded).collect()
}

/// `issues` are in the same files, the longest first.
fn folded(mut issues: Vec<Issue>) -> Vec<Issue> {
    if issues.len() > MOST_IN_SAME_FILES {
        let rest = issues.split_off(1);
        issues[0].reason +=
            &format!(", and {} more stretches are duplicated in the same files", rest.len());
        issues[0].weight += rest.iter().map(|it| it.weight).sum::<usize>();
    }
    issues
}

/// As long as all the runs go on alike. Nothing if they are the end of longer ones.
fn grown(mut runs: Vec<Run<'_>>) -> Option<Vec<Run<'_>>> {
    let agree = |runs: &[Run<'_>], at: &dyn Fn(&Run<'_>) -> Option<usize>| {
        let first = runs[0].shape_at(at(&runs[0]));
        first.is_some() && runs.iter().all(|it| it.shape_at(at(it)) == first)
    };
    if runs.len() < 2 || agree(&runs, &|it| it.start.checked_sub(1)) {
        return None;
    }
    while agree(&runs, &|it| Some(it.start + it.length)) {
        runs.iter_mut().for_each(|it| it.length += 1);
    }
    Some(runs)
}

fn issue(copies: &[Run<'_>]) -> Issue {
    let (first, others) = (copies[0], &copies[1..]);
    let is_exact = others.iter().all(|it| it.tokens() == first.tokens());
    let message = format!(
        "these {} lines are duplicated in {}{}",
        first.lines(),
        if others.len() == 1 {
            "another place".into()
        } else {
            format!("{} other places", others.len())
        },
        if is_exact { "" } else { ", but for the names of variables" },
    );
    let issue = Issue::new(DUPLICATE_CODE, first.location(), message)
        .reason("a fix to one copy misses the others")
        .remedy("move them into one function, and call it from each place")
        .weight(first.span().len() * others.len());
    others
        .iter()
        .take(MOST_NOTES)
        .fold(issue, |issue, it| issue.note(it.location(), "a copy starts here"))
}
