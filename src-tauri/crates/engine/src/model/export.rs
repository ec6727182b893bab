//! Writes a file that the user asked for by name.

use codedrop_policy::{Kind, Rule};
use serde_json::json;

use crate::view::{Door, Error, ErrorCode, NewConversation, Reply, Status, Verdict};
use crate::{Engine, Result};

impl Engine {
    /// Creates `path` as a change of its own, which can be undone. It never overwrites, and `deny` rules hold.
    pub fn export(&self, project: &str, path: &str, content: &str) -> Result<()> {
        let path = self.workspace(project)?.root.resolve(path)?.path;
        let new = NewConversation { project: project.into(), request: format!("/export {path}"), ..Default::default() };
        let conversation = self.open_conversation(Door::Terminal, &new)?;
        self.set_planning(&conversation, false)?;
        self.save_rule(project, &conversation, Verdict::Allow, &Rule::exact(Kind::Change, &path))?;
        let call = json!({ "tool": "create_file", "arguments": { "path": path, "content": content } });
        let reply = Reply { reply_id: "export".into(), text: format!("```codedrop\n{call}\n```"), ..Reply::default() };
        match self.run(&conversation, reply)?.results.into_iter().find(|result| result.status != Status::Ok) {
            Some(failed) => Err(Error::new(ErrorCode::Invalid, failed.output)),
            None => Ok(()),
        }
    }
}
