//! Small readers of JavaScript's tree.

use forewarn_code::{field, parts};
use tree_sitter::Node;

/// `root.a.b(..).c(..)`, left to right. A call of a bare name is a root.
pub struct Chain<'a> {
    pub root: Node<'a>,
    pub links: Vec<Link<'a>>,
}

#[derive(Clone)]
pub struct Link<'a> {
    pub name: &'a str,
    pub args: Vec<Node<'a>>,
    pub is_call: bool,
    /// The chain up to and with this link.
    pub node: Node<'a>,
}

impl<'a> Chain<'a> {
    pub fn of(node: Node<'a>, source: &'a str) -> Self {
        let (mut root, mut links) = (bare(node), Vec::new());
        loop {
            let is_call = root.kind() == "call_expression";
            let member = if is_call { field(root, "function") } else { Some(root) };
            let member = member.filter(|it| it.kind() == "member_expression");
            let Some((object, name)) =
                member.and_then(|it| field(it, "object").zip(field(it, "property")))
            else {
                links.reverse();
                return Self { root, links };
            };
            links.push(Link {
                name: &source[name.byte_range()],
                args: args(root),
                is_call,
                node: root,
            });
            root = bare(object);
        }
    }

    pub fn path(&self) -> String {
        dotted(&self.links)
    }

    /// The name that it starts with, whether that is called or not.
    pub fn head(&self, source: &'a str) -> &'a str {
        let head = callee(self.root).unwrap_or(self.root);
        if matches!(head.kind(), "identifier" | "this") { &source[head.byte_range()] } else { "" }
    }
}

/// The links' names, with dots between them.
pub fn dotted(links: &[Link<'_>]) -> String {
    links.iter().map(|it| it.name).collect::<Vec<_>>().join(".")
}

/// Without parentheses and TypeScript's assertions.
pub fn bare(mut node: Node<'_>) -> Node<'_> {
    while matches!(
        node.kind(),
        "parenthesized_expression" | "non_null_expression" | "as_expression"
    ) && let Some(inner) = parts(node).first()
    {
        node = *inner;
    }
    node
}

pub fn unawaited(node: Node<'_>) -> Node<'_> {
    let node = bare(node);
    match parts(node).first() {
        Some(inner) if node.kind() == "await_expression" => bare(*inner),
        _ => node,
    }
}

pub fn callee(node: Node<'_>) -> Option<Node<'_>> {
    (node.kind() == "call_expression").then(|| field(node, "function"))?
}

pub fn args(call: Node<'_>) -> Vec<Node<'_>> {
    field(call, "arguments").map(parts).unwrap_or_default()
}

pub fn is_function(node: Node<'_>) -> bool {
    matches!(node.kind(), "arrow_function" | "function_expression" | "function_declaration")
}

pub fn is_async(function: Node<'_>) -> bool {
    function.children(&mut function.walk()).any(|it| it.kind() == "async")
}

/// Without their types.
pub fn parameters(function: Node<'_>) -> Vec<Node<'_>> {
    let listed = field(function, "parameters").map(parts).unwrap_or_default();
    let all = listed.into_iter().chain(field(function, "parameter"));
    all.map(|it| field(it, "pattern").unwrap_or(it)).filter(|it| it.kind() != "this").collect()
}

/// It and all that is named beneath it, in order, except inside what `enters` refuses.
pub fn walk<'a>(node: Node<'a>, enters: impl Fn(Node<'a>) -> bool) -> Vec<Node<'a>> {
    let (mut pending, mut found) = (vec![node], Vec::new());
    while let Some(next) = pending.pop() {
        found.push(next);
        if next == node || enters(next) {
            let from = pending.len();
            pending.extend(next.named_children(&mut next.walk()));
            pending[from..].reverse();
        }
    }
    found
}

pub fn descendants(node: Node<'_>) -> Vec<Node<'_>> {
    walk(node, |_| true)
}

/// A function's own `return` statements.
pub fn returns(function: Node<'_>) -> Vec<Node<'_>> {
    let own = walk(function, |it| !is_function(it));
    own.into_iter().filter(|it| it.kind() == "return_statement").collect()
}

/// What a function returns last.
pub fn result(function: Node<'_>) -> Option<Node<'_>> {
    let body = field(function, "body")?;
    match body.kind() {
        "statement_block" => parts(*returns(function).last()?).first().copied(),
        _ => Some(body),
    }
}

pub fn depth(root: Node<'_>) -> usize {
    let (mut pending, mut deepest) = (vec![(root, 1)], 0);
    while let Some((node, depth)) = pending.pop() {
        deepest = deepest.max(depth);
        pending.extend(parts(node).into_iter().map(|it| (it, depth + 1)));
    }
    deepest
}

/// Its row.
pub fn first_error(root: Node<'_>) -> Option<usize> {
    let mut node = root.has_error().then_some(root)?;
    while let Some(child) = node.children(&mut node.walk()).find(Node::has_error) {
        node = child;
    }
    Some(node.start_position().row)
}

/// What stands between the quotes of a string without substitutions, as it is written.
pub fn literal<'a>(node: Node<'_>, source: &'a str) -> Option<&'a str> {
    let is_plain = match node.kind() {
        "string" => true,
        "template_string" => parts(node).iter().all(|it| it.kind() != "template_substitution"),
        _ => false,
    };
    is_plain.then(|| source.get(node.start_byte() + 1..node.end_byte() - 1))?
}

/// The keys and values of an object literal. A spread or a computed key is named by its text.
pub fn entries<'a>(object: Node<'a>, source: &'a str) -> Vec<(&'a str, Node<'a>)> {
    let entry = |it: Node<'a>| {
        let key = field(it, "key").or(field(it, "name")).unwrap_or(it);
        (
            literal(key, source).unwrap_or(&source[key.byte_range()]),
            field(it, "value").unwrap_or(it),
        )
    };
    if object.kind() == "object" {
        parts(object).into_iter().map(entry).collect()
    } else {
        Vec::new()
    }
}

/// A string literal of any text.
pub fn quoted(text: &str) -> String {
    serde_json::Value::from(text)
        .to_string()
        .replace('\u{2028}', "\\u2028")
        .replace('\u{2029}', "\\u2029")
}

pub fn is_name(text: &str) -> bool {
    text.starts_with(|it: char| !it.is_ascii_digit())
        && text.chars().all(|it| it.is_alphanumeric() || it == '_' || it == '$')
}

/// Code that a `.member` can follow.
pub fn operand(code: &str) -> String {
    let (mut depth, mut quote, mut is_escaped) = (0, None, false);
    let mut is_tight = !code.starts_with(|it: char| it.is_ascii_digit() || it == '{');
    for it in code.chars() {
        match (quote, it) {
            _ if is_escaped => is_escaped = false,
            (_, '\\') => is_escaped = true,
            (Some(open), _) => quote = (open != it).then_some(open),
            (_, '\'' | '"' | '`') => quote = Some(it),
            (_, '(' | '[') => depth += 1,
            (_, ')' | ']') => depth -= 1,
            _ if depth == 0 => is_tight &= it.is_alphanumeric() || "._$".contains(it),
            _ => {}
        }
    }
    if is_tight { code.to_owned() } else { format!("({code})") }
}

/// Whether `word` stands in `code` as a whole name.
pub fn mentions(code: &str, word: &str) -> bool {
    code.split(|it: char| !it.is_alphanumeric() && it != '_' && it != '$').any(|it| it == word)
}
