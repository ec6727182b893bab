//! The git commands that only read. Their output goes to the tool, which leaves out what the rules hide.

use std::time::Duration;

use codedrop_tools::{GitCommands, GitLook, Printed, Refusal, Then, Words};

use super::Halt;
use super::runner::{Ended, Runner};
use crate::guarded::Guarded;
use crate::view::{Coverage, Question, Step, StepCommand, Verdict};
use crate::workspace::Workspace;

const SECONDS: u64 = 60;
const MOST_BYTES: usize = 16 << 20;

impl Runner {
    pub fn take_git(
        &mut self,
        workspace: &Workspace,
        index: usize,
        names: &[&str],
        commands: GitCommands,
        look: GitLook,
    ) -> Result<Ended, Ended> {
        let view = Guarded::new(workspace, names);
        let commands = commands(&view)?;
        let (line, ruling) = workspace.judge_programs(workspace.policy.judge(names), &commands, "", true)?;
        let decision = ruling.decision;
        match decision.verdict {
            Verdict::Allow => {}
            Verdict::Deny => return Err(Ended::denied_by(&decision)),
            Verdict::Ask => {
                let shown = StepCommand {
                    line: line.clone(),
                    folder: ".".into(),
                    timeout_seconds: SECONDS,
                    background: false,
                    coverage: Coverage::ReadOnly,
                };
                let blank = self.blank_step(workspace, index);
                let step =
                    Step { commands: vec![shown], reasons: vec![decision.clone()], rules: ruling.rules, ..blank };
                self.confirm(workspace, &line, Question::Step { step })
                    .map_err(|refusal| Ended::from(refusal).because(&decision))?;
            }
        }
        match look(&self.ask_git(workspace, &commands)?, &view)? {
            Then::Say(output) => Ok(Ended::ok(output).because(&decision)),
            Then::Ask(errand) => self.take_model(workspace, index, names, errand),
        }
    }

    /// What each of `commands` prints in the project's root.
    pub fn ask_git(&self, workspace: &Workspace, commands: &[Words]) -> Result<Vec<Printed>, Refusal> {
        let stopped = || self.halt() > Some(Halt::Superseded);
        let ask = |words: &Words| {
            let (folder, timeout) = (workspace.root.path(), Duration::from_secs(SECONDS));
            let answer =
                codedrop_process::ask_git(&words[1..], folder, MOST_BYTES, timeout, &stopped).map_err(|error| {
                    let remedy = if error.kind() == std::io::ErrorKind::NotFound {
                        " Get it from https://git-scm.com."
                    } else {
                        ""
                    };
                    Refusal::error(format!("Git gave no answer: {error}.{remedy}"))
                })?;
            Ok(Printed {
                bytes: answer.output,
                cut: answer.cut,
                failure: (!answer.succeeded).then_some(answer.complaints),
            })
        };
        commands.iter().map(ask).collect()
    }
}
