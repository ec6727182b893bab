//! Goal mode: rounds of work, each checked by a verifier that has seen none of it.

use codedrop_engine::view::Mode;
use codedrop_protocol::prompt::fill;
use codedrop_protocol::{fenced, without_middle};
use codedrop_tools::ordered::{self, Uncommitted};
use codedrop_words::{phrase, t};
use serde::Deserialize;

use crate::agent_loop::AgentLoop;
use crate::model_client::Role;
use crate::orders::order;
use crate::{Agent, Error, Event, Outcome, Result, Stop};

const PROGRESS_FILES: [&str; 3] = ["goal.md", "plan.md", "todo.md"];
const MAX_FILE_BYTES: usize = 8 * 1024;
const VERIFIER: Role<'static> =
    Role { name: "verifier", prompt: include_str!("../prompts/verifier.md"), model: None, tools: None };

#[derive(Debug, PartialEq, Eq, Deserialize)]
struct Verdict {
    passed: bool,
    #[serde(default)]
    feedback: String,
}

impl Agent {
    /// Another name for [`run_goal`](Self::run_goal).
    pub fn pursue(&mut self, goal: &str, context: &str, stop: Stop<'_>) -> Outcome {
        self.run_goal(goal, context, stop)
    }

    /// Works until the verifier finds `goal` met. Running out of rounds is a failure.
    pub fn run_goal(&mut self, goal: &str, context: &str, stop: Stop<'_>) -> Outcome {
        let in_repository = match (self.mode(), self.is_in_repository()) {
            (Ok(Mode::Plan), _) => return Err(Error::Failed(phrase!("goal.planning"))).into(),
            (Err(error), _) | (_, Err(error)) => return Err(error).into(),
            (_, Ok(in_repository)) => in_repository,
        };
        self.working(stop, |agent_loop| {
            let (goal, mut images) = agent_loop.open(goal, context)?;
            let rounds = agent_loop.client.limits.goal_rounds;
            let mut feedback = String::new();
            for round in 1..=rounds {
                (agent_loop.emit)(Event::Progress(t!("goal.round", round, rounds)));
                let values = [("goal", &*goal), ("files", &agent_loop.progress()), ("feedback", &feedback)];
                let brief = if round == 1 { "" } else { include_str!("../prompts/goal-again.md") };
                let text = fill(&[include_str!("../prompts/goal.md"), brief].join("\n"), &values);
                agent_loop.say((text, std::mem::take(&mut images)))?;
                let said = agent_loop.work()?;
                if in_repository && let Err(error) = agent_loop.checkpoint(round) {
                    (agent_loop.emit)(Event::Warning(t!("goal.uncommitted", error)));
                }
                (agent_loop.emit)(Event::Busy(t!("busy.verifying")));
                let verdict = verdict_in(&agent_loop.client.delegate(
                    agent_loop.engine,
                    &agent_loop.session.conversation,
                    &VERIFIER,
                    &goal,
                    stop,
                )?);
                if verdict.passed {
                    (agent_loop.emit)(Event::Progress(t!("goal.met", round, feedback = verdict.feedback)));
                    return Ok(said);
                }
                feedback = verdict.feedback;
                (agent_loop.emit)(Event::Warning(t!("goal.not_yet", feedback)));
            }
            Err(Error::Failed(phrase!("goal.unmet", rounds, feedback)))
        })
    }
}

impl AgentLoop<'_> {
    /// The progress files as they are on the disk.
    fn progress(&self) -> String {
        let each = PROGRESS_FILES.map(|file| match self.engine.read_bytes(&self.session.conversation, file, 1 << 20) {
            Ok(bytes) => {
                let text = without_middle(
                    &codedrop_engine::decode(&bytes, None),
                    MAX_FILE_BYTES,
                    "read the file for the rest",
                );
                format!("{file}:\n{}", fenced(&text))
            }
            Err(error) => format!("{file}: {error}"),
        });
        each.join("\n\n")
    }

    /// Commits the progress files alone. What the user has staged stays staged, and no hook runs.
    fn checkpoint(&self, round: u32) -> Result<()> {
        let order = |call| order(self.engine, &self.session.conversation, "/goal", call, self.stop);
        let uncommitted = Uncommitted::from_output(&order(ordered::list_uncommitted())?);
        let changed: Vec<_> = PROGRESS_FILES.into_iter().filter(|file| uncommitted.includes(file)).collect();
        if !changed.is_empty() {
            order(ordered::checkpoint(&format!("goal: progress of round {round}"), &changed))?;
        }
        Ok(())
    }
}

/// It is a pass only if there is a verdict, and every verdict in `text` is one.
fn verdict_in(text: &str) -> Verdict {
    let objects = text.match_indices('{').take(1000).map(|(at, _)| serde_json::Deserializer::from_str(&text[at..]));
    let verdicts = objects.filter_map(|object| object.into_iter::<Verdict>().next()?.ok());
    verdicts.reduce(|first, next| if first.passed { next } else { first }).unwrap_or_else(|| Verdict {
        passed: false,
        feedback: format!(
            "The verifier's verdict could not be read. It said: {}",
            without_middle(text, 2000, "it was longer")
        ),
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_a_clear_verdict_passes() {
        let passed = |text| super::verdict_in(text).passed;
        assert!(passed("I looked at {x}.\n```json\n{\"passed\": true, \"feedback\": \"ok\"}\n```"));
        for text in ["PASS", "", r#"{"passed": "true"}"#, r#"{"passed": true"#, r#"{"passed": false} {"passed": true}"#]
        {
            assert!(!passed(text), "{text}");
        }
    }
}
