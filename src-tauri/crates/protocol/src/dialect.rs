//! How a tool answers to the calls of other agents, on which models were trained.

use serde_json::Value;

use crate::Section;
use crate::call::{as_flag, as_integer, is_same_key, plain_path};
use crate::parse::sections;

/// Arguments as they were sent, in order. A key may repeat.
pub(crate) type Pairs = Vec<(String, Value)>;

/// Rewrites a request's arguments into the declared ones. It may name another tool, which fits them better.
///
/// An argument that it leaves alone goes on to the check, which names it if it is unknown.
pub type Translate = fn(&mut Request) -> Result<Option<&'static str>, String>;

/// Part of a [`Declaration`](crate::Declaration): what other agents call the tool, and how their arguments read.
#[derive(Debug, Clone, Copy, Default)]
pub struct Dialect {
    names: &'static [&'static str],
    translate: Option<Translate>,
}

impl Dialect {
    /// The names work in calls, whatever their case. Unlike aliases, they give no rule any reach.
    pub const fn new(names: &'static [&'static str], translate: Option<Translate>) -> Self {
        Self { names, translate }
    }

    pub(crate) fn answers_to(&self, name: &str) -> bool {
        self.names.iter().any(|known| is_same_key(known, name))
    }

    pub(crate) fn translate(&self, request: &mut Request) -> Result<Option<&'static str>, String> {
        self.translate.map_or(Ok(None), |translate| translate(request))
    }
}

/// Functions cannot be compared, so two dialects are equal if their names are.
impl PartialEq for Dialect {
    fn eq(&self, other: &Self) -> bool {
        self.names == other.names
    }
}

impl Eq for Dialect {}

/// A call before its check, whatever form it came in. Keys are compared without regard to case, `_` and `-`.
#[derive(Debug)]
pub struct Request {
    /// As it was sent.
    pub(crate) name: String,
    pub(crate) pairs: Pairs,
    pub(crate) sections: Vec<Section>,
}

impl Request {
    /// A request with these arguments and no sections.
    pub fn new(name: &str, pairs: Vec<(String, Value)>) -> Self {
        Self { name: name.into(), pairs, sections: Vec::new() }
    }

    /// Whether the tool was called by `name`.
    pub fn was_called(&self, name: &str) -> bool {
        is_same_key(&self.name, name)
    }

    /// The value of the first argument with one of `keys`.
    pub fn get(&self, keys: &[&str]) -> Option<&Value> {
        self.position(keys).map(|at| &self.pairs[at].1)
    }

    pub fn integer(&self, keys: &[&str]) -> Option<u64> {
        self.get(keys).and_then(as_integer)
    }

    pub fn path(&self, keys: &[&str]) -> Option<String> {
        self.get(keys)?.as_str().map(plain_path)
    }

    /// Removes the argument with one of `keys`, if `read` can make sense of its value.
    pub fn take<T>(&mut self, keys: &[&str], read: impl Fn(&Value) -> Option<T>) -> Option<T> {
        let at = self.position(keys)?;
        let value = read(&self.pairs[at].1)?;
        self.pairs.remove(at);
        Some(value)
    }

    pub fn take_integer(&mut self, keys: &[&str]) -> Option<u64> {
        self.take(keys, as_integer)
    }

    pub fn take_flag(&mut self, keys: &[&str]) -> Option<bool> {
        self.take(keys, as_flag)
    }

    /// Makes the argument `key` the request's sections for the file at `path`, if that is what it holds.
    pub fn take_sections(&mut self, key: &str, path: &str) -> Result<bool, String> {
        let as_sections = |value: &Value| value.as_str().filter(|text| sections::start(text)).map(String::from);
        let Some(text) = self.take(&[key], as_sections) else { return Ok(false) };
        self.sections.extend(sections::read(&text, path)?);
        Ok(true)
    }

    pub fn add(&mut self, key: &str, value: impl Into<Value>) {
        self.pairs.push((key.into(), value.into()));
    }

    fn position(&self, keys: &[&str]) -> Option<usize> {
        self.pairs.iter().position(|(key, value)| !value.is_null() && keys.iter().any(|known| is_same_key(known, key)))
    }
}
