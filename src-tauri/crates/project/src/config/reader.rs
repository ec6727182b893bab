//! Reads `settings.json` as people type it: whatever has one meaning is taken, and everything else is named.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use codedrop_policy::{Mode, Rule, Verdict, nearest};
use codedrop_protocol::one_line;
use jsonc_parser::ast::{Object, ObjectProp, Value};
use jsonc_parser::common::Ranged;
use unicode_normalization::UnicodeNormalization;

use super::Report;
use super::settings::RunSettings;
use super::unknown_keys::could_tighten;
use crate::json::{JsonFile, bare, is_empty, is_remark};
use crate::{ConfigWarning, WarningCause, read_text};

const TOP_KEYS: [&str; 2] = ["permissions", "run"];
const PERMISSION_KEYS: [&str; 4] = ["defaultMode", "allow", "ask", "deny"];
const RUN_KEYS: [&str; 17] = [
    "commandTimeout",
    "shell",
    "check",
    "sandboxRead",
    "sandboxWrite",
    "quoteCode",
    "encoding",
    "languageServers",
    "model",
    "maxTurns",
    "goalRounds",
    "contextTokens",
    "maxOutputTokens",
    "reasoningEffort",
    "extraBody",
    "prices",
    "searxngUrl",
];
const PRICE_KEYS: [&str; 4] = ["input", "output", "cachedInput", "cacheWrite"];

/// One settings file, as far as it could be read.
#[derive(Debug, Default)]
pub(super) struct SettingsFile {
    pub name: String,
    pub mode: Option<Mode>,
    pub rules: Vec<TypedRule>,
    pub run: RunSettings,
    pub report: Report,
}

#[derive(Debug)]
pub(super) struct TypedRule {
    pub verdict: Verdict,
    pub rule: Rule,
    /// As `file:line`.
    pub place: String,
}

impl SettingsFile {
    /// A file that does not exist is read as an empty one. `name` is how messages call it.
    pub fn read(path: &Path, name: String) -> Self {
        let mut file = Self::default();
        let read = read_text(path, &name).and_then(|text| {
            let json = JsonFile::parse(text.as_deref().unwrap_or_default(), &name)?;
            if let Some(object) = &json.object {
                Reader { json: &json, file: &mut file }.top(object);
            }
            Ok(())
        });
        file.report.problems.extend(read.err());
        Self { name, ..file }
    }
}

struct Reader<'a> {
    json: &'a JsonFile<'a>,
    file: &'a mut SettingsFile,
}

impl Reader<'_> {
    fn top(&mut self, object: &Object<'_>) {
        for (key, value) in self.known_entries(object, "", &TOP_KEYS) {
            let Some(section) = self.object(key, value) else { continue };
            if key == "run" {
                self.run(section);
            } else {
                self.permissions(section);
            }
        }
    }

    fn permissions(&mut self, object: &Object<'_>) {
        for (key, value) in self.known_entries(object, "permissions.", &PERMISSION_KEYS) {
            match key {
                "allow" => self.rules(Verdict::Allow, value),
                "ask" => self.rules(Verdict::Ask, value),
                "deny" => self.rules(Verdict::Deny, value),
                _ => self.file.mode = self.mode(value),
            }
        }
    }

    fn run(&mut self, object: &Object<'_>) {
        let mut run = RunSettings::default();
        for (key, value) in self.known_entries(object, "run.", &RUN_KEYS) {
            match key {
                "commandTimeout" => run.command_timeout = self.seconds(key, value),
                "shell" => run.shell = self.text(key, value),
                "check" => run.check = self.text(key, value),
                "sandboxRead" => run.sandbox_read = self.texts(key, value),
                "sandboxWrite" => run.sandbox_write = self.texts(key, value),
                "quoteCode" => run.quote_code = self.switch(key, value),
                "encoding" => run.encoding = self.encoding(value),
                "languageServers" => run.language_servers = self.fields(key, value),
                "model" => run.model = self.text(key, value),
                "maxTurns" => run.max_turns = self.count(key, value),
                "goalRounds" => run.goal_rounds = self.count(key, value),
                "contextTokens" => run.context_tokens = self.count(key, value),
                "maxOutputTokens" => run.max_output_tokens = self.count(key, value),
                "reasoningEffort" => run.reasoning_effort = self.text(key, value),
                "extraBody" => run.extra_body = self.fields(key, value),
                "prices" => run.prices = self.prices(value),
                _ => run.searxng_url = self.text(key, value),
            }
        }
        self.file.run = run;
    }

    /// The entries that set one of `keys`, each under that key's own spelling. The others are reported.
    fn known_entries<'o>(
        &mut self,
        object: &'o Object<'o>,
        section: &str,
        keys: &[&'static str],
    ) -> Vec<(&'static str, &'o Value<'o>)> {
        let mut entries = Vec::new();
        let mut seen = HashSet::new();
        for entry in object.properties.iter().filter(|entry| !is_remark(entry.name.as_str())) {
            let typed = bare(entry.name.as_str());
            match keys.iter().find(|key| bare(key) == typed) {
                None => self.unknown_key(entry, section, keys),
                Some(key) if !seen.insert(key) => {
                    self.mistake(entry, format!("`{key}` is a duplicate; join the two, or remove one"));
                }
                Some(_) if is_empty(&entry.value) => {}
                Some(key) => entries.push((*key, &entry.value)),
            }
        }
        entries
    }

    fn unknown_key(&mut self, entry: &ObjectProp<'_>, section: &str, keys: &[&'static str]) {
        let typed = entry.name.as_str();
        let key = format!("{section}{}", one_line(typed, 60));
        let within = |section: &str, keys: &[&str]| Some(format!("{section}{}", nearest(typed, keys.iter().copied())?));
        let nearest = within(section, keys)
            .or_else(|| within("permissions.", &PERMISSION_KEYS))
            .or_else(|| within("run.", &RUN_KEYS));
        if could_tighten(entry, section == "permissions.") {
            let remedy = nearest.map_or("remove it".to_owned(), |key| format!("write `{key}`"));
            let known = "`defaultMode`, `allow`, `ask` and `deny` go inside `permissions`";
            self.mistake(
                entry,
                format!("`{key}` is not a setting, and may be meant to restrict something; {remedy} ({known})"),
            );
        } else {
            self.warn(entry, WarningCause::UnknownKey { key, nearest });
        }
    }

    fn switch(&mut self, key: &str, value: &Value<'_>) -> Option<bool> {
        let quoted = || value.as_string_lit()?.value.to_ascii_lowercase().parse().ok();
        let is_on = value.as_boolean_lit().map(|it| it.value).or_else(quoted);
        if is_on.is_none() {
            self.mistake(value, format!("`{key}` must be `true` or `false`"));
        }
        is_on
    }

    fn mode(&mut self, value: &Value<'_>) -> Option<Mode> {
        let typed = self.text("defaultMode", value)?;
        let mode = Mode::meant(&typed);
        if mode.is_none() && ["dontask", "delegate"].contains(&bare(&typed).as_str()) {
            self.warn(value, WarningCause::ForeignMode { mode: one_line(&typed, 60) });
            return Some(Mode::Default);
        }
        if mode.is_none() {
            let modes = Mode::EVERY.map(Mode::as_str).join("`, `");
            self.mistake(value, format!("`{}` is not a mode; use one of `{modes}`", one_line(&typed, 60)));
        }
        mode
    }

    fn rules(&mut self, verdict: Verdict, value: &Value<'_>) {
        let list = value.as_array().map_or(std::slice::from_ref(value), |array| &array.elements);
        for item in list.iter().filter(|item| !is_empty(item)) {
            let Some(text) = item.as_string_lit() else {
                self.mistake(item, "a rule is a text in quotes, such as \"Bash(npm test)\"".into());
                continue;
            };
            match text.value.parse::<Rule>() {
                Ok(rule) => self.file.rules.push(TypedRule { verdict, rule, place: self.json.place(item) }),
                Err(error) if verdict == Verdict::Allow => {
                    self.warn(item, WarningCause::VoidRule { rule: error.rule().into(), flaw: error.flaw().clone() });
                }
                Err(error) => self.mistake(item, error.to_string()),
            }
        }
    }

    fn encoding(&mut self, value: &Value<'_>) -> Option<String> {
        let name = self.text("encoding", value)?;
        if codedrop_files::encoding_named(&name).is_none() {
            let known = "`utf-8`, `gbk`, `big5` or `shift_jis`";
            self.mistake(value, format!("`{}` is not an encoding; use one such as {known}", one_line(&name, 60)));
            return None;
        }
        Some(name)
    }

    /// An object whose fields are the user's own.
    fn fields<T: FromIterator<(String, serde_json::Value)>>(&mut self, key: &str, value: &Value<'_>) -> T {
        let fields = self.object(key, value).into_iter().flat_map(|object| &object.properties);
        fields.map(|field| (field.name.as_str().to_owned(), field.value.clone().into())).collect()
    }

    fn prices(&mut self, value: &Value<'_>) -> BTreeMap<String, BTreeMap<String, f64>> {
        let mut by_model = BTreeMap::new();
        for model in self.object("prices", value).into_iter().flat_map(|object| &object.properties) {
            let name = model.name.as_str();
            let Some(object) = self.object(name, &model.value) else { continue };
            let mut prices = BTreeMap::new();
            for (key, value) in self.known_entries(object, &format!("run.prices.{}.", one_line(name, 60)), &PRICE_KEYS)
            {
                let price = number_in(value, |text| Some((text.trim_start_matches('$'), 1.0)));
                prices.extend(self.require(price, key, value, "a number of dollars").map(|price| (key.into(), price)));
            }
            by_model.insert(name.to_owned(), prices);
        }
        by_model
    }

    fn seconds(&mut self, key: &str, value: &Value<'_>) -> Option<u64> {
        let seconds = number_in(value, |text| match split_unit(text) {
            (number, "" | "s" | "sec" | "seconds" | "秒") => Some((number, 1.0)),
            (number, "m" | "min" | "minutes" | "分钟") => Some((number, 60.0)),
            _ => None,
        });
        self.require(seconds, key, value, "a number of seconds").map(|seconds| seconds.ceil() as u64)
    }

    fn count<T: TryFrom<u64>>(&mut self, key: &str, value: &Value<'_>) -> Option<T> {
        let number = number_in(value, |text| match split_unit(text) {
            (number, "") => Some((number, 1.0)),
            (number, "k") => Some((number, 1e3)),
            (number, "m") => Some((number, 1e6)),
            _ => None,
        });
        // In much of Europe `128.000` is not 128.
        let has_three_decimals = digits_of(value).split_once('.').is_some_and(|(_, decimals)| decimals.len() == 3);
        let whole = number.filter(|number| number.fract() == 0.0 && !has_three_decimals);
        self.require(whole.and_then(|number| T::try_from(number as u64).ok()), key, value, "a whole number")
    }

    fn text(&mut self, key: &str, value: &Value<'_>) -> Option<String> {
        let text = value.as_string_lit().map(|text| text.value.trim().to_owned());
        self.require(text, key, value, "a text in quotes")
    }

    /// A list of texts, or one without the brackets.
    fn texts(&mut self, key: &str, value: &Value<'_>) -> Vec<String> {
        let list = value.as_array().map_or(std::slice::from_ref(value), |array| &array.elements);
        list.iter().filter_map(|item| self.text(key, item)).filter(|text| !text.is_empty()).collect()
    }

    fn object<'o>(&mut self, key: &str, value: &'o Value<'o>) -> Option<&'o Object<'o>> {
        self.require(value.as_object(), key, value, "an object, in `{` and `}`")
    }

    /// Reports `value` as a mistake unless it was `found` to be what is `expected`.
    fn require<T>(&mut self, found: Option<T>, key: &str, value: &Value<'_>, expected: &str) -> Option<T> {
        if found.is_none() {
            self.mistake(value, format!("`{}` must be {expected}", one_line(key, 60)));
        }
        found
    }

    fn mistake(&mut self, node: &impl Ranged, cause: String) {
        self.file.report.stop(format!("{}: {cause}", self.json.place(node)));
    }

    fn warn(&mut self, node: &impl Ranged, cause: WarningCause) {
        self.file.report.warn(ConfigWarning::at(self.json.place(node), cause));
    }
}

/// The text of a number, in quotes or not, in lower case and with plain digits.
fn digits_of(value: &Value<'_>) -> String {
    let typed = match value {
        Value::NumberLit(number) => number.value,
        Value::StringLit(text) => text.value.trim(),
        _ => "",
    };
    typed.nfkc().collect::<String>().to_ascii_lowercase()
}

/// A number that is not negative. `without_unit` takes its text, and gives the digits and what their unit is worth.
fn number_in(value: &Value<'_>, without_unit: impl Fn(&str) -> Option<(&str, f64)>) -> Option<f64> {
    let text = digits_of(value);
    let (digits, unit) = without_unit(&text)?;
    // A separator stands before three digits; `4,5` would be a decimal comma, and `0,125` too.
    let groups: Vec<_> = digits.split([',', '_', ' ']).collect();
    let is_thousands = |group: &&str| group.split('.').next().is_some_and(|whole| whole.len() == 3);
    let is_grouped = groups.len() == 1 || !digits.starts_with('0') && groups[1..].iter().all(is_thousands);
    let number = groups.concat().parse::<f64>().ok()? * unit;
    (is_grouped && number.is_finite() && number >= 0.0).then_some(number)
}

fn split_unit(text: &str) -> (&str, &str) {
    let number = text.trim_end_matches(char::is_alphabetic);
    (number.trim_end(), &text[number.len()..])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Settings;

    #[test]
    fn the_reader_knows_the_keys_of_the_schema() {
        let schema = Settings::schema();
        let keys_of = |object: &serde_json::Value| object["properties"].as_object().unwrap().keys().cloned().collect();
        let keys: [Vec<String>; 3] =
            [&schema, &schema["$defs"]["PermissionSettings"], &schema["$defs"]["RunSettings"]].map(keys_of);
        assert_eq!(keys, [&TOP_KEYS[..], &PERMISSION_KEYS, &RUN_KEYS]);
    }
}
