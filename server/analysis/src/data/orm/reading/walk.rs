//! Following values through a tree, to a bounded depth.

use tree_sitter::Node;

use super::{Trail, child};

/// Code that is nested deeper is not followed, so that the stack holds.
const DEEPEST: usize = 160;

pub(in crate::data::orm) trait Walk<'a> {
    fn depth(&mut self) -> &mut usize;

    /// What `value` does within the bound.
    fn visit(&mut self, node: Node<'a>) -> Option<Trail>;

    /// Notes what a node uses, and gives what it holds.
    fn value(&mut self, node: Node<'a>) -> Option<Trail> {
        if *self.depth() > DEEPEST {
            return None;
        }
        *self.depth() += 1;
        let value = self.visit(node);
        *self.depth() -= 1;
        value
    }

    fn part(&mut self, node: Node<'a>, field: &str) -> Option<Trail> {
        self.value(child(node, field)?)
    }
}
