//! What the three APIs' requests have in common.

use std::collections::{HashMap, HashSet};

use codedrop_engine::model::{Api, Endpoint};
use serde_json::{Map, Value, json};

use super::Request;
use super::dialect::Dialect;
use crate::Reply;
use crate::message::wire_name;

/// A request, with all that its body depends on.
pub(super) struct Outgoing<'a> {
    pub request: &'a Request<'a>,
    pub endpoint: &'a Endpoint,
    pub dialect: &'a Dialect,
    /// The same for all requests that share a prefix.
    pub cache_key: Option<&'a str>,
}

pub(super) struct Body {
    pub json: Value,
    /// The [`Prefix`] of the reply that answers it.
    pub prefix: String,
}

impl Outgoing<'_> {
    /// Whether this server's `api` and this model made `reply`. Its reasoning goes to no other.
    pub fn is_from_here(&self, reply: &Reply, api: Api) -> bool {
        let fits = match &reply.native {
            Some(native) => native.api == api && native.model == self.request.model,
            None => api == Api::Chat,
        };
        fits && reply.server == self.endpoint.base_url
    }

    /// The items in which the server sent `reply`, if it is from here.
    pub fn own_items<'r>(&self, reply: &'r Reply, api: Api) -> Option<&'r [Value]> {
        let items = reply.native.as_ref()?.items.as_slice();
        (!items.is_empty() && self.is_from_here(reply, api)).then_some(items)
    }
}

/// A running hash of a request: its system prompt, its tools, and its messages so far.
///
/// Claude's reasoning is signed together with all that came before it, and is refused once any of that has changed. So
/// each reply keeps the hash of what it answered, and its reasoning goes back only behind the very same prefix. That
/// covers compaction, another list of tools and a resumed session, and none of them need know of it.
pub(super) struct Prefix(blake3::Hasher);

impl Prefix {
    pub fn of(request: &Request<'_>) -> Self {
        let mut prefix = Self(blake3::Hasher::new());
        prefix.add(&json!([request.system, request.tools]));
        prefix
    }

    pub fn add(&mut self, message: &Value) {
        self.0.update(message.to_string().as_bytes());
    }

    pub fn digest(&self) -> String {
        self.0.finalize().to_hex()[..32].to_owned()
    }

    /// Whether `reply` answered exactly this.
    pub fn preceded(&self, reply: &Reply) -> bool {
        reply.native.as_ref().is_some_and(|native| native.prefix == self.digest())
    }
}

/// Gives the calls of other servers ids that a strict one takes: plain, and each used once in a request.
#[derive(Default)]
pub(super) struct CallIds {
    used: HashSet<String>,
    latest: HashMap<String, String>,
}

impl CallIds {
    pub fn issue(&mut self, id: &str) -> String {
        let plain = wire_name(id);
        let sent = if self.used.contains(&plain) { wire_name(&format!("{id}_{}", self.used.len())) } else { plain };
        self.used.insert(sent.clone());
        self.latest.insert(id.into(), sent.clone());
        sent
    }

    /// Notes the calls of a reply that goes back as it came.
    pub fn keep(&mut self, reply: &Reply) {
        for call in &reply.calls {
            self.used.insert(call.id.clone());
            self.latest.remove(&call.id);
        }
    }

    /// The id under which the latest call with this one was sent.
    pub fn of<'a>(&'a self, id: &'a str) -> &'a str {
        self.latest.get(id).map_or(id, String::as_str)
    }
}

pub(super) fn cache_mark() -> Value {
    json!({ "type": "ephemeral" })
}

/// Lays the user's own fields over a body. Objects are merged, and `null` takes a field out.
pub(super) fn overlay(body: &mut Map<String, Value>, fields: &Map<String, Value>) {
    for (name, value) in fields {
        match (body.get_mut(name), value) {
            (Some(Value::Object(inner)), Value::Object(more)) => overlay(inner, more),
            (_, Value::Null) => drop(body.shift_remove(name)),
            _ => drop(body.insert(name.clone(), value.clone())),
        }
    }
}
