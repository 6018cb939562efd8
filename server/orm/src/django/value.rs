//! A worked-out Python value without its place in the file, so that two can be compared.

use std::sync::Arc;

use forewarn_code::{Kind, Node};

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Value {
    None,
    Bool(bool),
    Number(String),
    Text(String),
    /// Tuples and sets too.
    List(Vec<Value>),
    Dict(Vec<(Value, Value)>),
    /// With its module.
    Name(String),
    Call(Arc<Call>),
    /// An operator, and its one or two sides.
    Operation(String, Vec<Value>),
    Computed,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Call {
    /// The callee, with its module.
    pub path: String,
    pub args: Vec<Value>,
    pub keywords: Vec<(String, Value)>,
}

impl Value {
    pub fn of(node: &Node) -> Self {
        let all = |nodes: &[Node]| nodes.iter().map(Self::of).collect();
        match &node.kind {
            Kind::Null => Self::None,
            Kind::Bool(on) => Self::Bool(*on),
            Kind::Number(digits) => Self::Number(digits.to_string()),
            Kind::Text(text) => Self::Text(text.as_str().to_owned()),
            Kind::List(items) => Self::List(all(items)),
            Kind::Map(entries) => Self::Dict(
                entries.iter().map(|it| (Self::of(&it.key), Self::of(&it.value))).collect(),
            ),
            Kind::Call(call) if !call.has_spread() => Self::of_call(call),
            Kind::Binary(left, sign, right) => {
                Self::Operation(sign.to_string(), vec![Self::of(left), Self::of(right)])
            }
            // Of the unary operators, only `~` applies to a condition.
            Kind::Other("unary_operator", parts) => Self::Operation("~".into(), all(parts)),
            _ => node.dotted().map_or(Self::Computed, Self::Name),
        }
    }

    fn of_call(call: &forewarn_code::Call) -> Self {
        let named =
            |it: &forewarn_code::Entry| Some((it.key.as_str()?.to_owned(), Self::of(&it.value)));
        let mut keywords: Vec<_> = call.keywords.iter().filter_map(named).collect();
        let mut args: Vec<_> = call.arguments.iter().map(Self::of).collect();
        let own_class = call.callee.as_class().map(|it| it.name.to_string());
        let path = match (call.callee.dotted().or(own_class), call.receiver(), call.name()) {
            (Some(path), ..) if ["set", "list", "tuple", "frozenset"].contains(&path.as_str()) => {
                return args.pop().unwrap_or(Self::List(Vec::new()));
            }
            (Some(path), ..) => path,
            (None, Some(sorted), Some(order @ ("asc" | "desc"))) => {
                args = vec![Self::of(sorted)];
                keywords.push(("descending".into(), Self::Bool(order == "desc")));
                "django.db.models.OrderBy".to_owned()
            }
            _ => return Self::Computed,
        };
        Self::Call(Arc::new(Call { path, args, keywords }))
    }

    pub fn text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    pub fn name(&self) -> Option<&str> {
        if let Self::Name(name) = self { Some(name) } else { None }
    }

    pub fn call(&self) -> Option<&Call> {
        if let Self::Call(call) = self { Some(call) } else { None }
    }

    pub fn items(&self) -> Option<&[Self]> {
        if let Self::List(items) = self { Some(items) } else { None }
    }

    pub fn texts(&self) -> Option<Vec<String>> {
        self.items()?.iter().map(|it| it.text().map(str::to_owned)).collect()
    }

    pub fn whole(&self) -> Option<i64> {
        match self {
            Self::Number(digits) | Self::Text(digits) => digits.parse().ok(),
            _ => None,
        }
    }

    pub fn truth(&self) -> Option<bool> {
        match self {
            Self::Bool(on) => Some(*on),
            Self::None => Some(false),
            _ => Some(self.whole()? != 0),
        }
    }

    /// A dictionary's value.
    pub fn get(&self, key: &str) -> Option<&Self> {
        let Self::Dict(pairs) = self else { return None };
        pairs.iter().find(|it| it.0.text() == Some(key)).map(|it| &it.1)
    }

    /// `unique_together` and `index_together`, which may be one set of fields or several.
    pub fn sets(&self) -> Option<Vec<Vec<String>>> {
        if *self == Self::None {
            return Some(Vec::new());
        }
        let several = self.items()?.iter().map(Self::texts).collect::<Option<_>>();
        several.or_else(|| Some(vec![self.texts()?]))
    }
}

impl Call {
    pub fn name(&self) -> &str {
        self.path.rsplit('.').next().unwrap_or_default()
    }

    pub fn keyword(&self, name: &str) -> Option<&Value> {
        self.keywords.iter().find(|it| it.0 == name).map(|it| &it.1)
    }

    /// An argument that may be given by position or by name.
    pub fn get(&self, position: usize, name: &str) -> Option<&Value> {
        self.args.get(position).or_else(|| self.keyword(name))
    }
}
