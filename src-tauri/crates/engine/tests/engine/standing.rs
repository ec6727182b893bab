//! What the user saves counts for the very next call, whichever process saved it.

use codedrop_engine::view::*;
use codedrop_engine::{Engine, Options, bind};
use serde_json::{Value, json};

use crate::desk::*;

fn connect(desk: &Desk) -> String {
    let new = NewConversation { project: desk.project.clone(), ..Default::default() };
    desk.engine.open_conversation(Door::Mcp, &new).unwrap()
}

fn status(desk: &Desk, client: &str, tool: &str, arguments: Value) -> Status {
    desk.engine.guest().run_bound(client, bind(tool, arguments), |_| ()).unwrap().result.unwrap().status
}

/// Runs `scenario` with the calls' own engine as the user's, and then with another on the same data.
fn saved_here_and_elsewhere(scenario: impl Fn(&Desk, &Engine)) {
    for is_elsewhere in [false, true] {
        let desk = Desk::under(Options::default(), &[("a.txt", "a\n")]);
        let options = Options { home: Some(desk.engine.data_dir().into()), ..Options::default() };
        scenario(&desk, &if is_elsewhere { Engine::open(options).unwrap() } else { desk.engine.clone() });
    }
}

#[test]
fn a_rule_counts_from_when_it_is_added_until_it_is_removed() {
    saved_here_and_elsewhere(|desk, user| {
        let client = connect(desk);
        let read = || status(desk, &client, "read_file", json!({"path": "a.txt"}));
        assert_eq!([read(), read()], [Status::Ok; 2]);
        user.add_rule(&desk.project, Verdict::Deny, "Read(a.txt)").unwrap();
        assert_eq!([read(), read()], [Status::Denied; 2]);
        let rule = user.permissions(&desk.project).unwrap().rules.iter().find_map(|rule| rule.id).unwrap();
        user.remove_rule(&desk.project, rule).unwrap();
        assert_eq!(read(), Status::Ok);
    });
}

#[test]
fn the_projects_mode_and_a_conversations_own_count_at_once() {
    saved_here_and_elsewhere(|desk, user| {
        let (client, other) = (connect(desk), connect(desk));
        let append = |client| status(desk, client, "append_file", json!({"path": "a.txt", "content": "b\n"}));
        user.set_mode(&desk.project, Some(Mode::AcceptEdits)).unwrap();
        assert_eq!([append(&client), append(&client)], [Status::Ok; 2]);
        user.set_planning(&client, true).unwrap();
        assert_eq!([append(&client), append(&other), append(&other)], [Status::Denied, Status::Ok, Status::Ok]);
        user.set_mode(&desk.project, Some(Mode::Default)).unwrap();
        assert_eq!(append(&other), Status::Denied);
        assert_eq!(desk.read("a.txt"), "a\nb\nb\nb\nb\n");
    });
}

#[test]
fn a_conversation_is_not_judged_as_the_one_that_called_before_it() {
    let desk = Desk::under(Options::default(), &[("a.txt", "a\n")]);
    let (planning, other) = (connect(&desk), connect(&desk));
    desk.engine.set_planning(&planning, true).unwrap();
    let read = || bind("read_file", json!({"path": "a.txt"}));
    let modes = [&other, &planning, &other].map(|client| desk.engine.run_bound(client, read(), |_| ()).unwrap().mode);
    assert_eq!(modes, [Mode::Default, Mode::Plan, Mode::Default]);
}
