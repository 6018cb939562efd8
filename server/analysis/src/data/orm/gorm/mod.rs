//! GORM. A model is known here as `package.Type`, since Go projects often have a `User` in each of
//! several packages.

mod chains;
mod models;
mod naming;
mod walk;

use std::collections::HashMap;

use chains::Link;
use forewarn_code::inflect::singular;
use forewarn_code::{Grammar, Parsed, parts};
use tree_sitter::Node;

use super::reading::naming::{is_capitalised, namesake};
use super::reading::{Holds, Trail, Variables, Word, all_of, child, is_in, note};
use super::{Facts, Orm};
use crate::data::orm::reading::Walk;

const ORM: Orm = Orm::Gorm;
const MODEL_PACKAGES: &str = "domain entities entity model models";

struct Reader<'a, 'f> {
    source: &'a str,
    facts: &'f mut Facts,
    package: &'a str,
    /// Each import's package, by the name that the file knows it by. The standard library's are
    /// left out.
    imports: HashMap<&'a str, &'a str>,
    /// What the file's functions give first.
    results: Variables<'a>,
    /// The same for its methods, and those of its interfaces.
    method_results: Variables<'a>,
    variables: Variables<'a>,
    /// The queries that the function's variables hold, whose model a later call may show.
    queries: HashMap<&'a str, Vec<Link<'a>>>,
    mentions_gorm: bool,
    depth: usize,
}

pub(super) fn read(file: &Parsed<'_>, facts: &mut Facts) {
    if file.grammar != Grammar::Go {
        return;
    }
    let (source, root): (&str, _) = (file.text, file.tree.root_node());
    let tops = parts(root);
    let of_kind = |kind: &'static str| tops.iter().copied().filter(move |it| it.kind() == kind);
    let package = of_kind("package_clause").find_map(|it| it.named_child(0));
    let import = |node: Node<'_>| {
        let path = Word::of(source, child(node, "path")?).text.trim_matches(['"', '`']);
        let is_version =
            |it: &&str| it.strip_prefix('v').is_some_and(|it| it.parse::<u8>().is_ok());
        let package = path
            .rsplit('/')
            .find(|it| !is_version(it))
            .filter(|it| *it != path || is_in(it, MODEL_PACKAGES))?;
        Some((child(node, "name").map_or(package, |it| Word::of(source, it).text), package))
    };
    let imports = of_kind("import_declaration").flat_map(|it| all_of(it, "import_spec"));
    let mut reader = Reader {
        source,
        facts,
        package: package.map_or("", |it| Word::of(source, it).text),
        imports: imports.filter_map(import).collect(),
        results: Variables::default(),
        method_results: Variables::default(),
        variables: Variables::default(),
        queries: HashMap::new(),
        mentions_gorm: source.contains("gorm"),
        depth: 0,
    };
    if reader.mentions_gorm || source.contains("TableName()") {
        reader.declare_models(&tops);
    }
    let methods = of_kind("type_declaration").flat_map(|it| all_of(it, "method_elem"));
    for function in
        of_kind("function_declaration").chain(of_kind("method_declaration")).chain(methods)
    {
        let (Some(name), Some(result)) = (child(function, "name"), child(function, "result"))
        else {
            continue;
        };
        let first = result.named_child(0).filter(|_| result.kind() == "parameter_list");
        let value = reader.typed(first.and_then(|it| child(it, "type")).unwrap_or(result));
        match function.kind() {
            "function_declaration" => reader.results.declare(reader.text(name), value),
            _ => reader.method_results.agree(reader.text(name), value),
        }
    }
    reader.value(root);
}

impl<'a> Reader<'a, '_> {
    fn text(&self, node: Node<'_>) -> &'a str {
        Word::of(self.source, node).text
    }

    fn string(&self, node: Node<'_>) -> Option<Word<'a>> {
        let word = Some(Word::of(self.source, node))
            .filter(|_| node.kind().ends_with("string_literal"))?;
        Some(word.part(word.text.get(1..word.text.len().checked_sub(1)?)?))
    }

    fn typed(&self, node: Node<'_>) -> Option<Trail> {
        self.type_named(self.text(node))
    }

    /// `User`, `*model.User` or `[]*User`.
    fn type_named(&self, text: &str) -> Option<Trail> {
        let text = text.trim_start_matches('*');
        let (holds, text) =
            text.strip_prefix("[]").map_or((Holds::Row, text), |it| (Holds::Rows, it));
        let (package, name) = match text.trim_start_matches('*').split_once('.') {
            Some((alias, name)) => (*self.imports.get(alias)?, name),
            None => (self.package, text.trim_start_matches('*')),
        };
        let is_type = name.chars().all(|it| it.is_alphanumeric() || it == '_')
            && !is_in(
                name.trim_end_matches(char::is_numeric),
                "any bool byte error float int rune string uint",
            );
        is_type.then(|| Trail::new(&format!("{package}.{name}"), holds))
    }

    /// What a variable may hold, going by its name alone.
    fn guess(&self, name: &str) -> Option<Trail> {
        let imported = self.imports.values().copied().filter(|it| is_in(it, MODEL_PACKAGES)).min();
        let name = if is_capitalised(name) { name.to_owned() } else { namesake(name)? };
        Some(
            Trail::new(&format!("{}.{name}", imported.unwrap_or(self.package)), Holds::Row)
                .doubted(),
        )
    }

    /// The receiver's type is not known, so a method is trusted only if its name says what it gives.
    fn result_of(&self, method: &str) -> Option<Trail> {
        if let Some(result) = self.method_results.get(method) {
            let says_so = method.contains(result.model.rsplit('.').next()?);
            return Some(if says_so { result } else { result.doubted() });
        }
        let rest = ["Fetch", "Find", "Get", "List", "Load"]
            .iter()
            .find_map(|it| method.strip_prefix(it))?;
        let name = rest.split_once("By").filter(|it| is_capitalised(it.0))?.0;
        let one = singular(name);
        Some(self.guess(&one)?.holding(if one == name { Holds::Row } else { Holds::Rows }))
    }

    /// A field, or a column: GORM takes either in its strings.
    fn field(&mut self, owner: &Trail, name: Word<'_>) -> Option<Trail> {
        let next = owner.step(name.text, Holds::Row).filter(|_| name.is_name())?;
        note(self.facts, ORM, &next, name.range);
        Some(next)
    }
}
