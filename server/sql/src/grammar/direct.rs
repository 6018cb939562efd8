//! Parses a statement straight from the grammar's tables.
//!
//! The grammar has no conflicts, so text without an error needs none of what makes tree-sitter's
//! runtime slow: parallel stacks, recovery, and trees that can be edited. A test holds both to the
//! same trees.

use std::cell::RefCell;

use super::tables::{Action, Production, State, Tables};
use super::words::Words;
use crate::syntax::Slot;

/// A token or a rule on the parser's stack.
#[derive(Clone, Copy)]
struct Frame {
    state: State,
    /// Where its nodes start. A hidden rule has only those of its children.
    first: usize,
    is_visible: bool,
    start: u32,
    end: u32,
}

/// The nodes in pre-order, and the depth of the deepest. An error is the offset of the first token
/// that has no place, which is the text's length if more was expected.
pub(crate) fn parse(masked: &[u8]) -> Result<(Vec<Slot>, usize), usize> {
    thread_local!(static WORDS: RefCell<Words> = RefCell::default());
    WORDS.with_borrow_mut(|words| parse_with(words, masked))
}

fn parse_with(words: &mut Words, masked: &[u8]) -> Result<(Vec<Slot>, usize), usize> {
    let tables = Tables::get().filter(|_| u32::try_from(masked.len()).is_ok()).ok_or(0_usize)?;
    // In post-order, with `after` counting a node's descendants.
    let mut nodes: Vec<Slot> = Vec::with_capacity(masked.len().min(4096) / 3);
    let mut stack: Vec<Frame> = Vec::with_capacity(32);
    let top = |stack: &[Frame]| stack.last().map_or(Tables::START, |it| it.state);
    let mut lexeme = tables.lex(words, Tables::START, masked, 0).ok_or(0_usize)?;
    loop {
        let action = tables.action(top(&stack), &mut lexeme).ok_or(lexeme.start)?;
        let (state, symbol, first, start, end) = match action {
            Action::Shift(state) => {
                let shifted = lexeme;
                lexeme = tables.lex(words, state, masked, shifted.end).ok_or(shifted.end)?;
                (state, shifted.symbol, nodes.len(), shifted.start as u32, shifted.end as u32)
            }
            Action::Reduce { symbol, children, production } => {
                let (below, taken) = stack.split_at(stack.len() - children);
                let (head, last) = taken.first().zip(taken.last()).ok_or(lexeme.start)?;
                label(tables, production, taken, &mut nodes);
                let reduced =
                    (tables.after(top(below), symbol), symbol, head.first, head.start, last.end);
                stack.truncate(below.len());
                reduced
            }
            Action::Accept => return Ok(in_pre_order(&nodes)),
        };
        let kind = tables.kind(symbol);
        if let Some(kind) = kind {
            let after = (nodes.len() - first) as u32;
            nodes.push(Slot { kind, field: 0, start, end, after, parent: 0 });
        }
        stack.push(Frame { state, first, is_visible: kind.is_some(), start, end });
    }
}

/// Gives the children of a rule the aliases and fields that they have in it.
fn label(tables: &Tables, production: Production, children: &[Frame], nodes: &mut Vec<Slot>) {
    if production.is_plain() {
        return;
    }
    let (fields, mut past) = (tables.fields(production), nodes.len());
    // From the last, as an alias of a hidden rule adds a node.
    for (index, child) in children.iter().enumerate().rev() {
        match tables.alias(production, index).and_then(|it| tables.kind(it)) {
            Some(kind) if child.is_visible => nodes[past - 1].kind = kind,
            Some(kind) => {
                let (Frame { start, end, .. }, after) = (*child, (past - child.first) as u32);
                nodes.insert(past, Slot { kind, field: 0, start, end, after, parent: 0 });
                past += 1;
            }
            None => {}
        }
        let own = fields.iter().find(|it| !it.is_inherited && usize::from(it.child) == index);
        while let Some(entry) = own.filter(|_| past > child.first) {
            let outermost = &mut nodes[past - 1];
            if outermost.field == 0 {
                outermost.field = entry.field;
            }
            past -= 1 + outermost.after as usize;
        }
        past = child.first;
    }
}

fn in_pre_order(nodes: &[Slot]) -> (Vec<Slot>, usize) {
    let (mut ordered, mut deepest) = (nodes.to_vec(), 0);
    // The ancestors: where their descendants start in `nodes`, and their own new places.
    let mut open: Vec<(usize, u32)> = Vec::with_capacity(32);
    for (index, node) in nodes.iter().enumerate().rev() {
        while open.pop_if(|it| index < it.0).is_some() {}
        let first = index - node.after as usize;
        // Before it come the nodes that end before it, and its ancestors.
        let place = (first + open.len()) as u32;
        let parent = open.last().map_or(0, |it| it.1);
        ordered[place as usize] = Slot { after: place + node.after + 1, parent, ..*node };
        open.push((first, place));
        deepest = deepest.max(open.len());
    }
    (ordered, deepest)
}
