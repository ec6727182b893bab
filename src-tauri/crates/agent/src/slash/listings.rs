//! The slash commands that only show something.

use codedrop_engine::view::{ServerState, TrustState, Verdict};
use codedrop_words::{change_line, dollars, mode_name, origin_name, t};
use textwrap::core::display_width;

use super::{SlashCommand, SlashCommands};
use crate::{Result, Tokens};

const CHANGES_SHOWN: usize = 30;

/// Rows in columns, or `otherwise` if there are none.
pub fn table<const N: usize>(rows: impl IntoIterator<Item = [String; N]>, otherwise: &str) -> String {
    let rows: Vec<_> = rows.into_iter().collect();
    let widths: [_; N] =
        std::array::from_fn(|column| rows.iter().map(|row| display_width(&row[column])).max().unwrap_or(0));
    let line = |row: &[String; N]| {
        let cells = row
            .iter()
            .zip(widths)
            .map(|(cell, width)| format!("{cell}{}", " ".repeat(width + 2 - display_width(cell))));
        cells.collect::<String>().trim_end().to_owned()
    };
    if rows.is_empty() { otherwise.into() } else { rows.iter().map(line).collect::<Vec<_>>().join("\n") }
}

impl SlashCommands {
    pub(super) fn help(&self) -> Result<String> {
        let rows = SlashCommand::all(self.engine(), self.project())?.into_iter().map(SlashCommand::help_row);
        Ok(table(rows.chain(self.more_help.clone()), ""))
    }

    pub(super) fn history(&self) -> Result<String> {
        let changes = self.engine().changes(self.project(), None, CHANGES_SHOWN)?;
        Ok(table(changes.iter().map(|change| [change_line(change)]), &t!("history.empty")))
    }

    pub(super) fn usage(&self) -> String {
        let usage = &self.agent.session().usage;
        let limits = self.agent.limits();
        if usage.0.is_empty() {
            return t!("cost.nothing");
        }
        let row = |name: &str, tokens: &Tokens, cost| {
            let [requests, input, cached, output] =
                [tokens.requests, tokens.input, tokens.cached, tokens.output].map(|count| count.to_string());
            [name.into(), requests, input, cached, output, dollars(cost)]
        };
        let head = [
            t!("cost.model"),
            t!("cost.requests"),
            t!("cost.input"),
            t!("cost.cached"),
            t!("cost.output"),
            t!("cost.cost"),
        ];
        let models = usage.0.iter().map(|(model, tokens)| row(model, tokens, tokens.cost(model, &limits.prices)));
        let total = usage.total();
        let cost = usage.cost(&limits.prices);
        let sum = (usage.0.len() > 1).then(|| row(&t!("cost.total"), &total, cost));
        let hint = match (total.uncounted, cost) {
            (0, Some(_)) => String::new(),
            (0, None) => t!("cost.no_prices"),
            (uncounted, _) => t!("cost.uncounted", uncounted),
        };
        let rows = table([head].into_iter().chain(models).chain(sum), "");
        t!("cost.context", rows, used = self.agent.context_used(), size = limits.context_tokens, hint)
    }

    pub(super) fn permissions(&self) -> Result<String> {
        let permissions = self.engine().conversation_permissions(self.conversation())?;
        let trust = match permissions.trust.state {
            TrustState::Trusted => t!("permissions.trusted"),
            TrustState::Untrusted => t!("permissions.untrusted"),
            TrustState::Changed => t!("permissions.changed"),
        };
        let rules = permissions.rules.into_iter().map(|rule| {
            let verdict = match rule.verdict {
                Verdict::Allow => t!("verdict.allow"),
                Verdict::Ask => t!("verdict.ask"),
                Verdict::Deny => t!("verdict.deny"),
            };
            let origin = origin_name(&rule.origin);
            [verdict, rule.rule, if rule.active { origin } else { t!("permissions.inactive", origin) }]
        });
        let rules = table(rules, &t!("permissions.no_rules"));
        let mut lines = vec![t!("permissions.summary", mode = mode_name(self.agent.mode()?), trust, rules)];
        let warnings = self.engine().config_warnings(self.project())?;
        lines.extend(warnings.iter().map(|warning| codedrop_words::config_warning(warning).text));
        Ok(lines.join("\n"))
    }

    pub(super) fn servers(&self) -> Result<String> {
        let rows = self.engine().mcp_servers(self.project())?.into_iter().map(|server| {
            let state = match server.state {
                ServerState::Idle => t!("mcp.idle"),
                ServerState::Starting => t!("mcp.starting"),
                ServerState::Running => t!("mcp.running", count = server.tools.len()),
                ServerState::Failed => t!("mcp.failed"),
                ServerState::Untrusted => t!("mcp.untrusted"),
            };
            [server.name, state, server.last_error.unwrap_or(server.target)]
        });
        Ok(table(rows, &t!("mcp.none")))
    }

    pub(super) fn skills(&self) -> Result<String> {
        let rows = self.engine().skills(self.project())?.into_iter().map(|skill| [skill.name, skill.description]);
        Ok(table(rows, &t!("skill.none")))
    }

    pub(super) fn subagents(&self) -> Result<String> {
        let rows = self.engine().subagents(self.project())?.into_iter().map(|agent| {
            let limits = agent.model.into_iter().chain(agent.tools.into_iter().flatten()).collect::<Vec<_>>();
            [agent.name, agent.description, limits.join(", ")]
        });
        Ok(table(rows, &t!("subagent.none")))
    }
}
