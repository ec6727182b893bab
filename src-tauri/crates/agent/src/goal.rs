//! Goal mode: rounds of work, each checked by a verifier that has seen none of it.

use codedrop_engine::view::{self, Mode, Trial};
use codedrop_protocol::prompt::fill;
use codedrop_protocol::{fenced, without_middle};
use codedrop_words::{phrase, t, why};
use serde::Deserialize;

use crate::agent_loop::AgentLoop;
use crate::git::Git;
use crate::model_client::Role;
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
        let git = match (self.mode(), self.git(stop)) {
            (Ok(Mode::Plan), _) => {
                return Err(Error::Failed(phrase!("goal.planning"))).into();
            }
            (Err(error), _) | (_, Err(error)) => return Err(error).into(),
            (_, Ok(git)) => Some(git).filter(Git::is_repository),
        };
        let project = self.project.clone();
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
                if let Some(Err(error)) = git.as_ref().map(|git| agent_loop.checkpoint(git, &project, round)) {
                    (agent_loop.emit)(Event::Warning(t!("goal.uncommitted", error)));
                }
                (agent_loop.emit)(Event::Busy(t!("busy.verifying")));
                let verdict =
                    verdict_in(&agent_loop.client.delegate(agent_loop.engine, &project, &VERIFIER, &goal, stop)?);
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
    fn checkpoint(&self, git: &Git<'_>, project: &str, round: u32) -> Result<()> {
        let present: Vec<_> = PROGRESS_FILES.into_iter().filter(|file| git.root.join(file).is_file()).collect();
        let on = |command: &[&str], files: &[&str]| {
            git.run(&[&["-c", "core.hooksPath=/dev/null"], command, &["--"], files].concat())
        };
        let status = on(&["status", "--porcelain", "--untracked-files=all"], &present)?;
        let changed: Vec<_> =
            present.into_iter().filter(|file| status.lines().any(|line| line.ends_with(file))).collect();
        if changed.is_empty() {
            return Ok(());
        }
        let decision = self.engine.explain(project, &Trial::Command { line: "git commit -m goal".into() })?;
        if decision.verdict == view::Verdict::Deny {
            return Err(Error::Failed(phrase!("goal.denied", decision = why(&decision))));
        }
        on(&["add"], &changed)?;
        on(&["commit", "--quiet", "--only", "--message", &format!("goal: progress of round {round}")], &changed)
            .map(drop)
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
