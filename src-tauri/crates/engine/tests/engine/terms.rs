//! Each conversation runs under terms of its own, and owns its jobs.

use std::sync::Arc;

use codedrop_engine::model::{Assignment, Model};
use codedrop_engine::view::*;
use codedrop_engine::{Engine, bind};
use serde_json::{Value, json};

use crate::desk::*;

struct Named(&'static str);

impl Model for Named {
    fn perform(&self, _: &Engine, _: &Assignment, _: &(dyn Fn() -> bool + Sync)) -> Result<String, String> {
        Ok(self.0.into())
    }
}

fn open(desk: &Desk) -> String {
    let new = NewConversation { project: desk.project.clone(), ..Default::default() };
    desk.engine.open_conversation(Door::Terminal, &new).unwrap()
}

fn call(desk: &Desk, conversation: &str, name: &str, arguments: Value) -> CallResult {
    let turn = desk.engine.submit_calls(conversation, "", vec![bind(name, arguments)]).unwrap();
    desk.done(&turn.id).results.remove(0)
}

#[test]
fn two_agents_and_a_chat_share_a_process_without_touching_each_other() {
    let desk = Desk::with(&[]);
    let agent = |mode, model| {
        let conversation = open(&desk);
        let mut terms = desk.engine.terms(&conversation).unwrap().with_model(&desk.engine, Arc::new(Named(model)));
        terms.mode = Some(mode);
        terms.attended = false;
        (desk.engine.set_terms(&conversation, terms).unwrap(), conversation)
    };
    let (bold_terms, bold) = agent(Mode::Bypass, "bold");
    let (_terms, careful) = agent(Mode::Default, "careful");
    let chat = desk.send(&[json!({"tool": "mkdir", "path": "chat"}), json!({"tool": "task", "prompt": "x"})]);
    desk.asked();

    for (conversation, model, status) in [(&bold, "bold", Status::Ok), (&careful, "careful", Status::Denied)] {
        assert_eq!(call(&desk, conversation, "mkdir", json!({"path": model})).status, status);
        assert!(call(&desk, conversation, "task", json!({"prompt": "x"})).output.contains(model));
    }
    desk.approve(Choice::default());
    assert!(desk.done(&chat).results[1].output.contains("no model"));

    drop(bold_terms);
    assert_eq!(desk.engine.conversation(&bold).unwrap().project.mode, Mode::Default);
}

#[test]
fn a_subagent_only_reads_whatever_its_parent_may_do() {
    let desk = Desk::with(&[("a", "one\n")]);
    desk.engine.set_mode(&desk.project, Some(Mode::Bypass)).unwrap();
    let subagent = desk.engine.confine_under(&open(&desk), "helper", "Look", None).unwrap();
    let status = |name, arguments| call(&desk, &subagent.conversation, name, arguments).status;
    assert_eq!(status("read_file", json!({"path": "a"})), Status::Ok);
    desk.engine.set_planning(&subagent.conversation, false).unwrap();
    for (name, arguments) in
        [("mkdir", json!({"path": "b"})), ("exit_plan_mode", json!({"plan": "x"})), ("task", json!({"prompt": "x"}))]
    {
        assert_eq!(status(name, arguments), Status::Denied, "{name}");
    }
}

#[test]
fn a_job_belongs_to_its_conversation_and_no_later_run_uses_its_number() {
    let mut desk = Desk::with(&[]);
    desk.engine.set_mode(&desk.project, Some(Mode::Bypass)).unwrap();
    let (own, other) = (open(&desk), open(&desk));
    let start = |desk: &Desk| {
        call(desk, &own, "run_command", json!({"command": "echo private; sleep 100", "background": true})).output
    };
    assert!(start(&desk).contains("as job 1."));
    for tool in ["job_output", "job_stop"] {
        assert!(call(&desk, &other, tool, json!({"job": "1"})).output.contains("There is no job"));
    }
    assert!(desk.engine.jobs(&desk.project)[0].running);
    desk.restart();
    assert!(start(&desk).contains("as job 2."));
}

#[test]
fn what_the_user_orders_asks_nothing_but_obeys_deny_rules_and_leaves_secrets_out() {
    let desk = Desk::with(&[(".env", "KEY=private\n")]);
    let conversation = open(&desk);
    desk.engine.set_planning(&conversation, true).unwrap();
    desk.engine.add_rule(&desk.project, Verdict::Deny, "Edit(^closed)").unwrap();
    let order =
        |name, arguments| statuses(&desk.engine.order(&conversation, "", vec![bind(name, arguments)], |_| ()).unwrap());
    assert_eq!(order("mkdir", json!({"path": "open"})), "ok");
    assert_eq!(order("mkdir", json!({"path": "closed"})), "denied");
    assert_eq!(order("read_file", json!({"path": ".env"})), "denied");
    assert!(desk.engine.export(&desk.project, "closed.md", "text").is_err() && !desk.path("closed.md").exists());
}
