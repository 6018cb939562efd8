//! Kinds of definition that recur, each known by its name, its base or its parameters.

use std::cmp::Reverse;

use forewarn_base::name_of;
use forewarn_code::facts::DefinitionKind::{
    Class, Enum, Extension, Function, Interface, Method, Variable,
};
use forewarn_code::facts::{Definition, Visibility};
use forewarn_code::{File, Grammar, Target};
use serde::{Deserialize, Serialize};

use super::naming::is_markup;
use crate::Codebase;
use crate::discover::{Place, Tree};
use crate::paths::{folder_of, is_among, stem_of};

/// One case is no pattern.
const LEAST_CASES: usize = 2;

type Test = fn(&File, &Definition) -> bool;
/// A pattern's name, description and test.
type Known = (&'static str, &'static str, Test);

/// A name, what is counted, and the test. A definition counts for the first that it passes.
const KINDS: [(&str, &str, Test); 13] = [
    ("hooks", "functions named `use…`", is_hook),
    ("middleware", "by their names, folders or parameters", is_middleware),
    ("error types", "types that extend an error, or are named as one", is_error),
    ("repositories", "named `…Repository`, `…Repo` or `…Dao`", |file, it| {
        is_named(file, it, "Repository Repo Dao DAO")
    }),
    ("services", "named `…Service`", |file, it| is_named(file, it, "Service")),
    ("controllers", "named `…Controller`", |file, it| {
        it.kind != Interface && is_named(file, it, "Controller")
    }),
    ("serializers", "named `…Serializer`, `…Dto` or `…Presenter`", |file, it| {
        is_named(file, it, "Serializer Dto DTO Presenter")
    }),
    ("jobs", "named `…Job` or `…Worker`", |file, it| {
        is_named(file, it, "Job Worker") && runs(file, it)
    }),
    ("factories", "named `…Factory`", |file, it| is_named(file, it, "Factory")),
    ("forms", "classes that extend a form", |_, it| extends(it, "Form ModelForm FlaskForm")),
    ("contexts", "made with `createContext`", |file, it| {
        starts(file, it, &["createContext(", "createContext<", "React.createContext"])
    }),
    ("validation schemas", "Zod objects and Pydantic models", |file, it| {
        starts(file, it, &["z.object"])
            || extends(it, "BaseModel") && file.text.contains("pydantic")
    }),
    ("components", "capitalised functions in files with JSX", |file, it| {
        is_markup(file)
            && it.kind == Function
            && it.name.starts_with(char::is_uppercase)
            && it.name.contains(char::is_lowercase)
    }),
];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Pattern {
    pub name: String,
    /// What was counted.
    pub description: String,
    pub count: usize,
    /// The name of the example.
    pub symbol: String,
    pub example: Place,
}

/// The most frequent first.
pub fn patterns(tree: &Tree<'_>, code: &Codebase) -> Vec<Pattern> {
    let mut cases: Vec<Vec<(&File, &Definition)>> = vec![Vec::new(); KINDS.len()];
    for file in tree.product(code) {
        let is_outer = |it: &&Definition| {
            it.parent.is_none_or(|at| is_type(it) || file.facts.definitions[at].kind == Extension)
        };
        for definition in file.facts.definitions.iter().filter(is_outer) {
            if let Some(kind) = KINDS.iter().position(|it| it.2(file, definition)) {
                cases[kind].push((file, definition));
            }
        }
    }
    let pattern = |(&(name, description, _), mut cases): (&Known, Vec<(&File, &Definition)>)| {
        cases.dedup_by(|a, b| std::ptr::eq(a.0, b.0) && a.1.name == b.1.name);
        let (file, example) = cases.get(cases.len() / 2).filter(|_| cases.len() >= LEAST_CASES)?;
        Some(Pattern {
            name: name.into(),
            description: description.into(),
            count: cases.len(),
            symbol: example.name.to_string(),
            example: tree.place_in(file, example.name_range.start),
        })
    };
    let mut all: Vec<Pattern> = KINDS.iter().zip(cases).filter_map(pattern).collect();
    all.sort_by_key(|it| Reverse(it.count));
    all
}

fn is_type(definition: &Definition) -> bool {
    matches!(definition.kind, Class | Interface)
}

/// A type, or an object with methods, whose name ends so.
fn is_named(file: &File, definition: &Definition, endings: &str) -> bool {
    let is_object = definition.kind == Variable
        && definition.visibility == Visibility::Public
        && starts(file, definition, &["{"]);
    (is_type(definition) || is_object) && endings.split(' ').any(|it| definition.name.ends_with(it))
}

/// A record that is called a job has no method that does one.
fn runs(file: &File, class: &Definition) -> bool {
    let mut members = file.facts.definitions.iter().filter(|it| class.range.contains(it.range));
    members.any(|it| it.kind == Method && is_among("perform run execute handle process", &it.name))
}

fn extends(definition: &Definition, bases: &str) -> bool {
    definition.kind == Class
        && definition.bases.iter().filter_map(|it| it.last()).any(|it| is_among(bases, it))
}

/// Whether a variable's value starts with one of these.
fn starts(file: &File, definition: &Definition, calls: &[&str]) -> bool {
    let value = || {
        let rest = file.text.get(definition.name_range.end..definition.range.end)?;
        Some(rest.split_once('=')?.1.split_whitespace().take(2).collect::<String>())
    };
    definition.kind == Variable
        && file.grammar.family() == Grammar::JavaScript
        && value().is_some_and(|value| calls.iter().any(|it| value.starts_with(it)))
}

fn is_hook(file: &File, definition: &Definition) -> bool {
    let is_hooked =
        |name: &str| name.strip_prefix("use").is_some_and(|it| it.starts_with(char::is_uppercase));
    let calls_another = || {
        let names = file.facts.references.iter().flat_map(|it| &it.segments);
        names.into_iter().any(|it| {
            is_hooked(&it.name) && it.name != definition.name && definition.range.contains(it.range)
        })
    };
    let is_of_interface = |(_, target): (_, &Target)| matches!(target, Target::External(name) if is_among("react preact vue solid-js", name));
    definition.kind == Function
        && file.grammar.family() == Grammar::JavaScript
        && is_hooked(&definition.name)
        && (file.path.iter().any(|it| it == "hooks")
            || file.imports().any(is_of_interface)
            || calls_another())
}

fn is_middleware(file: &File, definition: &Definition) -> bool {
    let is_function = matches!(definition.kind, Function | Method);
    let is_named =
        definition.name.ends_with("Middleware") || definition.name.ends_with("_middleware");
    let is_at_home = [stem_of(&file.path), name_of(folder_of(&file.path))]
        .iter()
        .any(|it| is_among("middleware middlewares", it));
    let returns = |name: &str| {
        definition
            .signatures
            .iter()
            .filter_map(|it| it.returns.as_ref())
            .any(|it| it.contains(name))
    };
    let text = file.text.get(definition.name_range.end..definition.range.end).unwrap_or("");
    let is_shaped = || match parameters(text)[..] {
        ["next"] => returns("Handler"),
        // A handler takes `next` too, but only to hand it an error.
        [.., "req" | "request", "res" | "response", "next"]
        | ["c" | "ctx" | "req" | "request", "next" | "call_next"] => {
            ["next()", "next(req", "next.run("].iter().any(|it| text.contains(it))
        }
        _ => returns("Middleware"),
    };
    (is_function || definition.kind == Class) && is_named
        || is_function && is_shaped()
        || is_at_home
            && (definition.kind == Class
                && file.grammar != Grammar::Go
                && !is_error(file, definition)
                || is_function && returns("Handler"))
        || extends(
            definition,
            "OncePerRequestFilter HandlerInterceptor ContainerRequestFilter NestMiddleware",
        )
}

/// The first word of each piece of the first list in parentheses.
fn parameters(text: &str) -> Vec<&str> {
    let list = text.split(['(', ')']).nth(1).unwrap_or("");
    let words = list.split(',').filter_map(|it| it.trim().split([':', ' ']).next());
    words.map(|it| it.trim_start_matches('_')).filter(|it| !it.is_empty()).collect()
}

fn is_error(file: &File, definition: &Definition) -> bool {
    let is_so_named = |name: &str| name.ends_with("Error") || name.ends_with("Exception");
    match file.grammar {
        Grammar::Go | Grammar::Rust => {
            matches!(definition.kind, Class | Enum) && definition.name.ends_with("Error")
        }
        _ => {
            definition.kind == Class
                && definition.bases.iter().filter_map(|it| it.last()).any(|it| is_so_named(it))
        }
    }
}
