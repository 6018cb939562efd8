//! What comes from a request, and what a parameter can hold.

use forewarn_code::{Grammar, Parsed, field};
use tree_sitter::Node;

use super::syntax::says;
use super::value::{Holds, Origin};

#[rustfmt::skip]
const OF_REQUEST: &[&str] = &[
    "query", "params", "body", "headers", "cookies", "args", "form", "values", "json", "data", "GET",
    "POST", "COOKIES", "META", "FILES", "files", "file", "query_params", "path_params", "match_info",
    "get_json", "get_data", "query_string", "view_args", "param", "queries", "header", "url", "path",
    "originalUrl", "nextUrl", "formData", "text", "parseBody", "referer", "user_agent", "getParameter",
    "getParameterValues", "getHeader", "getQueryString", "getRequestURI", "getPathInfo",
];
#[rustfmt::skip]
const OF_GO_REQUEST: &[&str] = &[
    "URL", "Form", "PostForm", "FormValue", "PostFormValue", "PathValue", "Header", "Query", "Param",
    "Params", "DefaultQuery", "DefaultPostForm", "QueryParam", "GetHeader", "GetQuery", "UserAgent",
];
#[rustfmt::skip]
const MARKS: &[&str] = &[
    "@RequestParam", "@PathVariable", "@RequestBody", "@RequestHeader", "@CookieValue", "@QueryParam",
    "@PathParam", "@FormParam", "@HeaderParam", "@ModelAttribute", "@Query(", "@Param(", "@Body(",
    "@Headers(", "Query<", "Path<", "Json<", "Form<",
];
const ROUTES: &[&str] = &["route(", "get(", "post(", "put(", "patch(", "delete("];
const TEXTS: &[&str] = &["string", "str", "any", "unknown", "object", "sequence", "dict"];

/// Whether `object.name`, or a call of it, is what a client sent.
pub(super) fn is_from_request(grammar: Grammar, object: &str, name: &str) -> bool {
    let last = object.rsplit('.').next().unwrap_or(object).trim_end_matches('?');
    if grammar == Grammar::Go {
        return matches!(last, "r" | "req" | "request" | "Request" | "Request()" | "c" | "ctx")
            && OF_GO_REQUEST.contains(&name)
            || matches!((object, name), ("mux", "Vars") | ("chi", "URLParam"));
    }
    match last {
        "req" | "request" | "httpRequest" => OF_REQUEST.contains(&name),
        "ctx" => grammar.family() == Grammar::JavaScript && matches!(name, "query" | "params"),
        "event" => matches!(name, "queryStringParameters" | "pathParameters"),
        "location" => matches!(name, "hash" | "search"),
        _ => matches!(name, "searchParams" | "useSearchParams"),
    }
}

pub(super) fn holds(declared_type: &str) -> Holds {
    let is_fixed = ["'static", "Literal", "keyof"].iter().any(|it| declared_type.contains(it));
    if !is_fixed && says(declared_type, TEXTS) { Holds::Text } else { Holds::Other }
}

pub(super) fn parameter(
    file: &Parsed<'_>,
    function: Node<'_>,
    node: Node<'_>,
    name: &str,
) -> (Origin, Holds) {
    let (text, route) = (file.text_of(node), route(file, function));
    let is_sent = match (route, file.grammar) {
        (Some(route), Grammar::Rust) => route.contains(&format!("<{name}>")),
        (Some(_), _) => !text.contains("Depends") && name != "request",
        (None, _) => name == "searchParams",
    };
    let is_sent = is_sent || MARKS.iter().any(|it| text.contains(it));
    let is_converted = route.is_some_and(|route| {
        ["int", "float", "uuid"].iter().any(|it| route.contains(&format!("<{it}:{name}>")))
    });
    let default = field(node, "value").or_else(|| field(node, "right")).map(|it| it.kind());
    let is_validated = ["pattern=", "regex=", "@Pattern"].iter().any(|it| text.contains(it));
    let holds = match field(node, "type") {
        _ if is_validated => Holds::Other,
        Some(declared) => holds(file.text_of(declared)),
        None if is_converted => Holds::Other,
        None if !is_sent && matches!(default, Some("integer" | "number")) => Holds::Other,
        None => Holds::Text,
    };
    (if is_sent { Origin::Request } else { Origin::Parameter }, holds)
}

/// The decorator or attribute that makes a function of Python or Rust a route's handler.
fn route<'t>(file: &'t Parsed<'_>, function: Node<'_>) -> Option<&'t str> {
    let marks = std::iter::successors(function.prev_named_sibling(), Node::prev_named_sibling);
    let marks = marks.take_while(|it| matches!(it.kind(), "decorator" | "attribute_item"));
    marks.map(|it| file.text_of(it)).find(|text| ROUTES.iter().any(|it| text.contains(it)))
}
