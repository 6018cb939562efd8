//! HTTP routes, the routers that hold them, and what checks who is asking.

use forewarn_base::TextRange;
use smol_str::SmolStr;

/// Stands in a path for a part that is computed.
pub const UNKNOWN_PATH: &str = "…";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Route {
    /// In upper case, or `ANY`.
    pub method: SmolStr,
    /// As written, after the prefixes that the same file gives it.
    pub path: SmolStr,
    pub range: TextRange,
    /// The function that serves it, by its names in the file's scope.
    pub handler: Vec<SmolStr>,
    /// What checks who is asking: middleware, decorators, annotations or extractors, as written.
    pub guards: Vec<SmolStr>,
}

/// Something that a router is given, perhaps in another file than the router's own.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mount {
    /// By its names in the file's scope.
    pub router: Vec<SmolStr>,
    pub mounted: Mounted,
    pub prefix: SmolStr,
    pub guards: Vec<SmolStr>,
    pub range: TextRange,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Mounted {
    /// One of the file's routes.
    Route(usize),
    /// Another router, whose routes get the prefix and the guards.
    Router(Vec<SmolStr>),
    /// Only the guards, for all that the router serves.
    Guards,
}

impl Route {
    /// A path from its prefixes and its end, with one slash before each.
    pub(crate) fn join<'p>(parts: impl IntoIterator<Item = &'p str>) -> SmolStr {
        let add = |path: String, part: &str| {
            format!("{}/{}", path.trim_end_matches('/'), part.trim_start_matches('/'))
        };
        parts.into_iter().filter(|it| !it.is_empty()).fold("/".to_owned(), add).into()
    }
}

impl Mount {
    pub(crate) fn new(router: Vec<SmolStr>, mounted: Mounted) -> Self {
        let (prefix, guards, range) = Default::default();
        Self { router, mounted, prefix, guards, range }
    }
}

/// Whether a decorator, middleware, annotation or parameter type is named like a check of who asks.
pub fn is_guard(name: &str) -> bool {
    const MARKS: [&str; 27] = [
        "accessrequired",
        "activeuser",
        "admin",
        "apikey",
        "auth",
        "checktoken",
        "currentuser",
        "guard",
        "jwt",
        "logged",
        "loginrequired",
        "memberrequired",
        "passestest",
        "permission",
        "protect",
        "requirelogin",
        "requirerole",
        "requireuser",
        "rolerequired",
        "rolesaccepted",
        "rolesallowed",
        "rolesrequired",
        "secured",
        "superuser",
        "tokenrequired",
        "validatetoken",
        "verifytoken",
    ];
    const OPEN: [&str; 9] = [
        "allowany",
        "csrf",
        "exempt",
        "noauth",
        "notrequired",
        "optional",
        "skip",
        "throttle",
        "unauth",
    ];
    // An author is no authority, but `authorize` is.
    let name =
        name.to_lowercase().replace('_', "").replace("authori", "auth").replace("author", "");
    MARKS.iter().any(|it| name.contains(it)) && !OPEN.iter().any(|it| name.contains(it))
}
