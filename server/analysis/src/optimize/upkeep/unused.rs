//! Exports whose names stand nowhere else in a project.
//!
//! Going by the name alone means that a namesake, a string, a template or a config file each count
//! as a use. That misses some dead code, and blames little that lives.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use forewarn_base::{Snapshot, TextRange};
use forewarn_code::facts::{Definition, DefinitionKind, Visibility};
use forewarn_code::{File, Grammar, MAX_SOURCE_BYTES};
use rayon::prelude::*;

use super::reach::Reach;
use crate::Codebase;
use crate::data::sql::words::Words;
use crate::optimize::Issue;
use crate::optimize::rules::UNUSED_EXPORT;
use crate::optimize::syntax::{has_name, names};

/// A platform or a framework calls these.
static CONVENTIONS: Words = Words::new(
    "default main handler lambda_handler create_app make_app application setup teardown config \
     metadata loader action meta links headers getServerSideProps getStaticProps getStaticPaths \
     generateMetadata generateStaticParams GET POST PUT PATCH DELETE HEAD OPTIONS activate \
     deactivate ErrorBoundary included extended inherited prepended method_missing \
     delivered_email delivering_email previewing_email",
);
/// Prose, and what is not text.
static UNREAD: Words = Words::new(
    "md rst txt lock sum map svg png jpg jpeg gif webp avif ico pdf woff woff2 ttf otf eot mp3 mp4 \
     webm mov zip gz tar jar wasm bin db sqlite csv po mo",
);

pub fn unused_exports(
    code: &Codebase,
    files: &dyn Snapshot,
    is_blamed: &(dyn Fn(&Path) -> bool + Sync),
    is_cancelled: &(dyn Fn() -> bool + Sync),
) -> Vec<Issue> {
    let reach = Reach::of(&code.index);
    let mut exports: HashMap<&str, Vec<(&File, &Definition)>> = HashMap::new();
    for file in code.index.files().filter(|it| is_blamed(&it.path) && is_closed(it)) {
        if !reach.leaves_doubt(file) && file.facts.errors.is_empty() {
            for definition in file.facts.definitions.iter().filter(|it| is_plain_export(file, it)) {
                exports
                    .entry(definition.name.trim_end_matches(['?', '!', '=']))
                    .or_default()
                    .push((file, definition));
            }
        }
    }
    let mentioned = |path: &Path| -> Vec<&str> {
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        if is_cancelled() || UNREAD.has(&extension) {
            return Vec::new();
        }
        let bytes = code.index.file(path).is_none().then(|| files.bytes(path).ok()).flatten();
        let other = bytes
            .as_deref()
            .filter(|it| it.len() <= 4 * MAX_SOURCE_BYTES)
            .map(String::from_utf8_lossy);
        let text =
            code.index.file(path).map_or(other.as_deref().unwrap_or_default(), |it| &it.text);
        let used = |(at, name): (usize, &str)| {
            let (name, owners) = exports
                .get_key_value(name.trim_start_matches('$'))
                .or(exports.get_key_value(name))?;
            let is_own = matches!(owners[..], [(file, it)] if *file.path == *path && is_declaration(file, it, at));
            (!is_own && !is_in_comment(path, text, at)).then_some(*name)
        };
        names(text).filter_map(used).collect::<HashSet<&str>>().into_iter().collect()
    };
    let all = files.files_under(&code.index.root);
    let used: HashSet<&str> = all.par_iter().flat_map_iter(|it| mentioned(it)).collect();
    let unused = exports.iter().filter(|it| !used.contains(it.0)).flat_map(|it| it.1);
    unused.map(|(file, it)| issue(file, it)).collect()
}

fn issue(file: &File, definition: &Definition) -> Issue {
    let message =
        format!("the exported {} `{}` is unused", definition.kind.noun(), definition.name);
    Issue::new(UNUSED_EXPORT, file.location(definition.name_range), message)
        .reason("no code, test or config file of the project names it")
        .remedy("delete it, unless code outside the project uses it")
        .weight(definition.range.len())
}

/// No other project can import it.
fn is_closed(file: &File) -> bool {
    let is_published = file.surroundings.package.as_ref().is_some_and(|it| it.is_published);
    let is_plugin = file.facts.namespace.as_deref() == Some("main") && file.text.contains("plugin");
    // What an initializer defines replaces a part of some library.
    let is_patch = file.path.parent().is_some_and(|it| it.ends_with("config/initializers"));
    !is_plugin
        && !is_patch
        && (!is_published || file.grammar == Grammar::Go && file.surroundings.public_name.is_none())
}

fn is_plain_export(file: &File, it: &Definition) -> bool {
    use DefinitionKind::{Alias, Class, Enum, Function, Interface, Method, Variable};
    let holder = it.parent.map(|at| &file.facts.definitions[at]);
    let is_plain_class = |it: &Definition| it.bases.is_empty() && !is_decorated(file, it);
    let is_helper = it.kind == Method && it.is_static && holder.is_some_and(is_plain_class);
    let is_offered = match (file.grammar.family(), holder) {
        // Drizzle Kit reads every export of a schema.
        (Grammar::JavaScript, None) if it.kind == Variable => !file.text.contains("drizzle-orm"),
        (Grammar::JavaScript, None) => {
            matches!(it.kind, Function | Class | Interface | Alias | Enum)
        }
        (Grammar::Python, None) => it.kind == Function || it.kind == Class && it.bases.is_empty(),
        (Grammar::Go, None) => {
            matches!(it.kind, Function | Class | Interface)
                && it.name.starts_with(char::is_uppercase)
        }
        (Grammar::Rust, None) => matches!(it.kind, Function | Class | Enum | Variable),
        (Grammar::Java, None) => {
            it.kind == Class
                && it.bases.is_empty()
                && !file.text.contains('@')
                && !has_name(&file.text, "main")
        }
        (Grammar::Java | Grammar::Ruby, Some(_)) => is_helper,
        _ => false,
    };
    let before = file.text[..it.name_range.start].rsplit('\n').next().unwrap_or_default();
    is_offered
        && it.visibility > Visibility::Private
        && file.text.get(it.name_range.start..it.name_range.end) == Some(&it.name)
        && names(&it.name).count() == 1
        && !it.name.starts_with('_')
        && !it.name.starts_with("pytest_")
        && !CONVENTIONS.has(&it.name)
        && !["default", "declare", "extern"].iter().any(|word| has_name(before, word))
        && !is_decorated(file, it)
        && !is_argument(file, it)
}

/// Ruby's `def` gives the method's name, which a call such as `register def …` can take.
fn is_argument(file: &File, it: &Definition) -> bool {
    let before = file.text[..it.range.start].trim_end_matches([' ', '\t']);
    file.grammar == Grammar::Ruby
        && (!before.is_empty() && !before.ends_with(['\n', '\r'])
            || before.trim_end().ends_with([',', '\\', '(']))
}

/// A decorator, an annotation or an attribute may register it. A comment may keep it on purpose.
fn is_decorated(file: &File, it: &Definition) -> bool {
    let line_start = file.text[..it.name_range.start].rfind('\n').map_or(0, |at| at + 1);
    let own = file.text[line_start..it.name_range.start].trim();
    let above = file.text[..line_start].lines().rev().map(str::trim).take(40);
    let above = above.take_while(|it| !it.is_empty() && !it.ends_with(['}', ';']) && *it != "end");
    // Such as `//go:linkname`, for the compiler or a generator.
    let is_directive = |(tool, rest): (&str, &str)| {
        tool.bytes().all(|it| it.is_ascii_lowercase()) && rest.starts_with(char::is_lowercase)
    };
    above.chain([own]).any(|line| {
        let is_inert = ["#[derive", "#[inline", "#[must_use", "#[serde", "#[doc"]
            .iter()
            .any(|it| line.starts_with(it));
        !is_inert && ["@", "#[", "//export"].iter().any(|it| line.starts_with(it))
            || line.strip_prefix("//").and_then(|it| it.split_once(':')).is_some_and(is_directive)
            || line.contains("@public")
    })
}

/// In its own definition, or in a JavaScript file's list of exports.
fn is_declaration(file: &File, it: &Definition, offset: usize) -> bool {
    let here = TextRange::new(offset, offset + 1);
    let is_listed = || {
        let before = &file.text[..offset];
        let list = before.rfind(['{', '}', ';']).filter(|&at| before[at..].starts_with('{'));
        let is_renamed = file.text[offset + it.name.len().min(file.text.len() - offset)..]
            .starts_with(" as ")
            || before.trim_end().ends_with(':');
        !is_renamed
            && list.is_some_and(|at| {
                ["export", "module.exports ="]
                    .iter()
                    .any(|it| before[..at].trim_end().ends_with(it))
            })
    };
    it.name_range.contains(here)
        || it.range.contains(here)
        || file.grammar.family() == Grammar::JavaScript && is_listed()
}

fn is_in_comment(path: &Path, text: &str, offset: usize) -> bool {
    let start = text.floor_char_boundary(offset.saturating_sub(300));
    let line = text[start..offset]
        .rsplit_once('\n')
        .map_or(if start == 0 { &text[..offset] } else { "" }, |it| it.1);
    let marks: &[&str] = match Grammar::of(path) {
        Some(Grammar::Python | Grammar::Ruby) => &["# "],
        Some(_) => &["//", "/*", "* "],
        None => &[],
    };
    marks.iter().any(|it| line.trim_start().starts_with(it))
        && !line.contains("*/")
        && !line.contains('{')
}
