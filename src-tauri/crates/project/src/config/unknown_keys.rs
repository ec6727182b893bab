//! Whether passing over a key that we do not know could leave a project less guarded than its author meant.

use codedrop_policy::{Mode, Rule, nearest};
use jsonc_parser::ast::{ObjectProp, Value};

use crate::json::{bare, is_empty};

const TIGHTENING_KEYS: [&str; 4] = ["permissions", "defaultMode", "ask", "deny"];
const TIGHTENING_STARTS: [&str; 13] = [
    "blacklist",
    "blocked",
    "blocklist",
    "deni",
    "deny",
    "disablebypass",
    "disallow",
    "forbid",
    "perm",
    "prem",
    "readonly",
    "禁止",
    "权限",
];
/// A key that starts like this lets more through.
const LOOSENING_STARTS: [&str; 4] = ["additional", "allow", "whitelist", "允许"];

/// `among_permissions` says that the key stands inside `permissions`.
pub(super) fn could_tighten(entry: &ObjectProp<'_>, among_permissions: bool) -> bool {
    let key = bare(entry.name.as_str());
    let starts_with = |starts: &[&str]| starts.iter().any(|start| key.starts_with(start));
    if entry.value.as_boolean_lit().is_some_and(|truth| !truth.value) {
        // As in `"allowWrites": false`.
        return among_permissions && starts_with(&LOOSENING_STARTS);
    }
    if is_empty(&entry.value) || starts_with(&LOOSENING_STARTS) || nearest(&key, ["allow"]).is_some() {
        return false;
    }
    let resembles_ours = nearest(&key, TIGHTENING_KEYS).is_some() && key != "task";
    let holds_rules = match &entry.value {
        Value::Array(list) => among_permissions || list.elements.iter().any(is_rule),
        Value::StringLit(text) => is_rule(&entry.value) || Mode::meant(&text.value) == Some(Mode::Plan),
        // Only our own keys count here, since another program's section has restrictions of its own.
        Value::Object(object) => {
            among_permissions || object.properties.iter().any(|inner| TIGHTENING_KEYS.contains(&inner.name.as_str()))
        }
        _ => false,
    };
    resembles_ours || starts_with(&TIGHTENING_STARTS) || holds_rules
}

fn is_rule(value: &Value<'_>) -> bool {
    let is_rule = |text: &str| text.parse::<Rule>().is_ok_and(|rule| rule.names_a_kind());
    value.as_string_lit().is_some_and(|text| text.value.contains('(') && is_rule(&text.value))
}
