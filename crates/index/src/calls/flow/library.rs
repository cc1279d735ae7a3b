//! The little that must be known of each standard library to follow objects through its collections and pointers.

use crate::Language;

/// What a library function does with its receiver or argument.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Effect {
    /// Returns it, or a copy.
    Same,
    /// Returns a collection with the same elements. In Rust an `Option` of one element is such a collection too.
    Keeps,
    /// Returns an element.
    Takes,
    /// Adds its last argument.
    Adds,
    /// Adds the elements of its last argument.
    Extends,
    /// Returns a collection of what its callback returns.
    Maps,
    /// Returns a collection of the elements of what its callback returns.
    FlatMaps,
    /// Returns a collection of pairs, with the elements second.
    Pairs,
    /// Returns a collection with the argument in it.
    Wraps,
}

pub(super) fn method(language: Language, name: &str) -> Option<Effect> {
    let is_rust = language == Language::Rust;
    Some(match name {
        "clone" | "to_owned" | "borrow" | "borrow_mut" | "as_ref" | "as_mut" | "deref" | "by_ref" if is_rust => {
            Effect::Same
        }
        "bind" if language == Language::JavaScript => Effect::Same,
        "get" | "get_mut" | "pop" | "pop_front" | "pop_back" | "first" | "last" | "first_mut" | "last_mut" | "next"
        | "peek" | "find" | "take" | "remove" | "lock" | "read" | "write" | "recv" | "upgrade" | "entry"
        | "max_by_key" | "min_by_key"
            if is_rust =>
        {
            Effect::Keeps
        }
        "iter" | "iter_mut" | "into_iter" | "values" | "values_mut" | "into_values" | "filter" | "rev" | "skip"
        | "cloned" | "copied" | "collect" | "drain" | "peekable" | "chain" | "as_slice" | "as_deref"
        | "as_deref_mut" | "to_vec" | "ok" | "ok_or" | "ok_or_else" | "or_else" | "map_err" | "context"
        | "with_context" | "take_while" | "skip_while" | "stream" | "iterator" | "sorted" | "sort" | "toList"
        | "findFirst" | "findAny" | "slice" | "concat" | "reverse" | "copy" | "begin" => Effect::Keeps,
        "unwrap" | "expect" | "unwrap_or" | "unwrap_or_else" | "unwrap_or_default" | "or_default" | "or_insert"
        | "or_insert_with" | "get" | "pop" | "popleft" | "shift" | "at" | "find" | "next" | "peek" | "poll"
        | "remove" | "take" | "front" | "back" | "top" | "value" | "orElse" | "orElseThrow" | "getOrDefault"
        | "computeIfAbsent" | "getFirst" | "getLast" => Effect::Takes,
        "append" | "appendleft" | "push" | "push_back" | "push_front" | "emplace_back" | "unshift" | "add"
        | "insert" | "put" | "set" | "offer" | "setdefault" => Effect::Adds,
        "extend" | "update" | "addAll" | "putAll" => Effect::Extends,
        "map" => Effect::Maps,
        "flat_map" | "flatMap" | "filter_map" | "find_map" | "and_then" => Effect::FlatMaps,
        "items" | "entries" | "enumerate" => Effect::Pairs,
        _ => return None,
    })
}

/// For a function that is called by this text, with no receiver that matters.
pub(super) fn function(language: Language, callee: &str) -> Option<Effect> {
    Some(match (language, callee.trim_start_matches("std::")) {
        (Language::Rust, "Some" | "Ok" | "Mutex::new" | "RwLock::new") => Effect::Wraps,
        (
            Language::Rust,
            "Box::new" | "Box::pin" | "Arc::new" | "Rc::new" | "RefCell::new" | "Arc::clone" | "Rc::clone"
            | "mem::take",
        )
        | (Language::C, "move" | "ref")
        | (Language::Java, "Objects.requireNonNull")
        | (Language::Python, "copy.copy" | "copy.deepcopy" | "partial" | "functools.partial" | "staticmethod")
        | (Language::JavaScript, "Object.freeze" | "Promise.resolve") => Effect::Same,
        (Language::Python, "list" | "tuple" | "set" | "sorted" | "reversed" | "iter" | "dict" | "deque")
        | (Language::JavaScript, "Array.from" | "Object.values" | "Map" | "Set" | "Array") => Effect::Keeps,
        (Language::Python, "next" | "min" | "max") => Effect::Takes,
        (Language::Python, "enumerate") | (Language::JavaScript, "Object.entries") => Effect::Pairs,
        (Language::Go, "append") => Effect::Adds,
        _ => return None,
    })
}

/// Whether a value of this generic type is used as if it were the argument.
pub(super) fn is_pointer(language: Language, name: &str) -> bool {
    match language {
        Language::Rust => matches!(
            name,
            "Box" | "Arc" | "Rc" | "Pin" | "Cow" | "RefCell" | "Ref" | "RefMut" | "MutexGuard" | "LazyLock"
        ),
        Language::C => matches!(name, "unique_ptr" | "shared_ptr"),
        Language::Python => matches!(name, "Optional" | "Union" | "Final" | "ClassVar" | "Annotated"),
        Language::JavaScript => matches!(name, "Promise" | "Readonly" | "Partial"),
        _ => false,
    }
}

/// Whether a generic type holds its first argument. Others, such as maps, hold their last.
pub(super) fn is_wrapper_of_first(name: &str) -> bool {
    matches!(name, "Result" | "Generator" | "AsyncGenerator" | "array" | "tuple" | "Tuple")
}

/// The method that an operator calls on its left operand.
pub(super) fn operator(language: Language, symbol: &str) -> Option<&'static str> {
    let names = match symbol {
        "+" => ["__add__", "add", "operator+"],
        "-" => ["__sub__", "sub", "operator-"],
        "*" => ["__mul__", "mul", "operator*"],
        "/" => ["__truediv__", "div", "operator/"],
        "%" => ["__mod__", "rem", "operator%"],
        "&" => ["__and__", "bitand", "operator&"],
        "|" => ["__or__", "bitor", "operator|"],
        "^" => ["__xor__", "bitxor", "operator^"],
        "<<" => ["__lshift__", "shl", "operator<<"],
        ">>" => ["__rshift__", "shr", "operator>>"],
        "==" => ["__eq__", "eq", "operator=="],
        "!=" => ["__ne__", "eq", "operator!="],
        "<" => ["__lt__", "partial_cmp", "operator<"],
        "<=" => ["__le__", "partial_cmp", "operator<="],
        ">" => ["__gt__", "partial_cmp", "operator>"],
        ">=" => ["__ge__", "partial_cmp", "operator>="],
        "[]" => ["__getitem__", "index", "operator[]"],
        "in" if language == Language::Python => return Some("__contains__"),
        _ => return None,
    };
    [Language::Python, Language::Rust, Language::Cpp]
        .iter()
        .position(|own| *own == language)
        .map(|column| names[column])
}

/// The method that a Python built-in calls on its argument.
pub(super) fn python_protocol(function: &str) -> Option<&'static str> {
    Some(match function {
        "len" => "__len__",
        "str" => "__str__",
        "repr" => "__repr__",
        "hash" => "__hash__",
        "bool" => "__bool__",
        "next" => "__next__",
        "iter" | "list" | "tuple" | "set" | "sorted" | "enumerate" => "__iter__",
        _ => return None,
    })
}
