//! The slash commands that only show something.

use anyhow::Result;
use codedrop_agent::Tokens;
use codedrop_engine::view::{ServerState, TrustState, Verdict};
use textwrap::core::display_width;

use super::desk::{COMMANDS, Desk};
use crate::render;

const KEYS: [(&str, &str); 6] = [
    ("@path", "Put a file in the message; Tab completes"),
    ("![](path)", "Put an image in the message"),
    ("Alt+Enter", "A new line; so is \\ before Enter"),
    ("Up, Ctrl+R", "Earlier requests"),
    ("Esc, Ctrl+C", "Stop the model or the command"),
    ("Ctrl+D", "Leave"),
];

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

pub fn dollars(cost: Option<f64>) -> String {
    cost.map_or("unknown".into(), |cost| format!("${cost:.4}"))
}

impl Desk {
    pub fn help(&self) -> Result<String> {
        let built_in = COMMANDS.map(|(name, arguments, about)| [format!("/{name} {arguments}"), about.into()]);
        let own = self.own_commands()?.into_iter().map(|(name, about)| [format!("/{name}"), about]);
        let keys = [("", "")].into_iter().chain(KEYS).map(|(key, about)| [key.into(), about.into()]);
        Ok(table(built_in.into_iter().chain(own).chain(keys), ""))
    }

    pub fn history(&self) -> Result<String> {
        let changes = self.engine.changes(&self.project.id, None, 30)?;
        Ok(table(
            changes.iter().map(|change| [render::change(change)]),
            "CodeDrop has changed nothing in this project.",
        ))
    }

    pub fn usage(&self) -> String {
        let (ledger, limits) = (&self.agent.session().usage, self.agent.limits());
        if ledger.0.is_empty() {
            return "The model has not been asked anything in this session.".into();
        }
        let row = |name: &str, tokens: &Tokens, cost| {
            let [requests, input, cached, output] =
                [tokens.requests, tokens.input, tokens.cached, tokens.output].map(|count| count.to_string());
            [name.into(), requests, input, cached, output, dollars(cost)]
        };
        let head = ["Model", "Requests", "Input", "Cached", "Output", "Cost"].map(String::from);
        let models = ledger.0.iter().map(|(model, tokens)| row(model, tokens, tokens.cost(model, &limits.prices)));
        let (total, cost) = (ledger.total(), ledger.cost(&limits.prices));
        let sum = (ledger.0.len() > 1).then(|| row("In all", &total, cost));
        let hint = match (total.uncounted, cost) {
            (0, Some(_)) => String::new(),
            (0, None) => "\nFor the cost, give the model's prices under run.prices in settings.json.".into(),
            (uncounted, _) => format!("\nThe server gave no count for {uncounted} of the requests."),
        };
        let rows = table([head].into_iter().chain(models).chain(sum), "");
        format!("{rows}\n\nContext: {} of {} tokens.{hint}", self.agent.context_used(), limits.context_tokens)
    }

    pub fn permissions(&self) -> Result<String> {
        let permissions = self.engine.conversation_permissions(&self.agent.session().conversation)?;
        let trust = match permissions.trust.state {
            TrustState::Trusted => "is trusted",
            TrustState::Untrusted => "is not trusted; see `codedrop projects trust`",
            TrustState::Changed => "has changed since it was trusted; see `codedrop projects trust`",
        };
        let rules = permissions.rules.into_iter().map(|rule| {
            let verdict = match rule.verdict {
                Verdict::Allow => "allow",
                Verdict::Ask => "ask",
                Verdict::Deny => "deny",
            };
            [verdict.into(), rule.rule, format!("{}{}", rule.origin, if rule.active { "" } else { " (ignored)" })]
        });
        let rules = table(rules, "There are no rules. They go under `permissions` in .codedrop/settings.json.");
        Ok(format!("The mode is {}. The project {trust}.\n{rules}", self.agent.mode()?.as_str()))
    }

    pub fn servers(&self) -> Result<String> {
        let rows = self.engine.mcp_servers(&self.project.id)?.into_iter().map(|server| {
            let state = match server.state {
                ServerState::Idle => "not started".into(),
                ServerState::Starting => "starting".into(),
                ServerState::Running => format!("{} tools", server.tools.len()),
                ServerState::Failed => "failed".into(),
                ServerState::Untrusted => "not trusted".into(),
            };
            [server.name, state, server.last_error.unwrap_or(server.target)]
        });
        Ok(table(rows, "There are no MCP servers. They go in .codedrop/mcp.json."))
    }

    pub fn skills(&self) -> Result<String> {
        let rows = self.engine.skills(&self.project.id)?.into_iter().map(|skill| [skill.name, skill.description]);
        Ok(table(rows, "There are no skills. Each goes in .codedrop/skills/NAME/SKILL.md."))
    }

    pub fn subagents(&self) -> Result<String> {
        let rows = self.engine.subagents(&self.project.id)?.into_iter().map(|agent| {
            let limits = agent.model.into_iter().chain(agent.tools.into_iter().flatten()).collect::<Vec<_>>();
            [agent.name, agent.description, limits.join(", ")]
        });
        Ok(table(rows, "There are no subagents but the general one. Each goes in .codedrop/agents/NAME.md."))
    }
}
