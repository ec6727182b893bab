//! Calls that take longer than their client waits.

use codedrop_engine::view::{Answer, Mode};
use serde_json::{Value, json};

use crate::bench::{Bench, eventually};
use crate::sdk::{App, Client, ERAS, stdio};

/// A command that leaves one mark for each time that it runs.
pub fn marking() -> Value {
    json!({ "command": "node -e \"fs.appendFileSync('marks', 'x')\"" })
}

/// A command that starts with a mark, and ends once the file `go` exists.
pub fn lingering(bench: &Bench) -> Value {
    let script = "const fs = require('fs'); fs.appendFileSync('marks', 'x');
        setInterval(() => fs.existsSync('go') && (console.log('over'), process.exit()), 20);";
    bench.write("linger.js", script);
    json!({ "command": "node linger.js" })
}

/// A later answer on the same connection shows that the server has had all that went before.
fn flush(client: &mut Client) {
    client.begin("list_dir", json!({}));
    client.expect(false, "");
}

fn keeps_the_question(era: &str, over_http: bool) {
    let bench = Bench::new();
    let app = App::start(&bench);
    let mut client = Client::connect(&bench, era, &if over_http { app.entry.clone() } else { stdio(&[]) });
    assert_eq!(client.tool("await_result"), None);

    client.begin("run_command", marking());
    let asked = bench.question().head;
    client.cancel();
    flush(&mut client);
    client.begin("run_command", marking());
    eventually(|| (client.next("progress") == "Waiting for the user's approval in CodeDrop").then_some(()));
    assert_eq!(bench.engine.approvals(), [asked]);
    bench.approve();
    client.expect(false, "");
    assert_eq!(bench.read("marks").unwrap(), "x");

    // The result has been given, so this is a new call. The user approves it while nobody waits.
    client.begin("run_command", marking());
    let turn = bench.question().head.turn.unwrap();
    if over_http {
        drop(client);
        client = Client::connect(&bench, era, &app.entry);
    } else {
        client.cancel();
    }
    flush(&mut client);
    bench.approve();
    bench.result(&turn);
    client.begin("run_command", marking());
    client.expect(false, "");
    assert_eq!((bench.read("marks").unwrap().as_str(), bench.engine.approvals()), ("xx", Vec::new()));
}

#[test]
fn over_http_the_question_stays_and_the_same_call_joins_it_or_gets_its_result() {
    ERAS.iter().for_each(|era| keeps_the_question(era, true));
}

#[test]
fn over_stdio_the_question_stays_and_the_same_call_joins_it_or_gets_its_result() {
    ERAS.iter().for_each(|era| keeps_the_question(era, false));
}

#[test]
fn cancelling_a_running_command_ends_it_and_equal_calls_side_by_side_are_two() {
    let bench = Bench::new();
    bench.engine.set_mode(&bench.project, Some(Mode::Bypass)).unwrap();
    let _app = App::start(&bench);
    let mut client = Client::connect(&bench, "2025", &stdio(&[]));
    client.begin("run_command", lingering(&bench));
    eventually(|| bench.read("marks").filter(|marks| marks == "x"));
    client.cancel();
    eventually(|| bench.engine.jobs(&bench.project).iter().all(|job| !job.running).then_some(()));

    client.begin("run_command", lingering(&bench));
    client.begin("run_command", lingering(&bench));
    eventually(|| bench.read("marks").filter(|marks| marks.len() > 1));
    bench.write("go", "");
    client.expect(false, "over");
    client.expect(false, "over");
    assert_eq!(bench.read("marks").unwrap(), "xxx");
}

#[test]
fn with_patience_a_slow_call_is_answered_with_an_id_and_collected_later() {
    let bench = Bench::new();
    let _app = App::start(&bench);
    let mut client = Client::connect(&bench, "2025", &stdio(&["--patience", "1"]));
    assert_eq!(client.tool("await_result").unwrap()["annotations"]["readOnlyHint"], true);
    client.begin("run_command", lingering(&bench));
    let handle = client.handle("Not finished");
    bench.question();
    client.begin("await_result", handle.clone());
    assert_eq!(client.handle("waiting for the user's approval"), handle);
    bench.approve();
    eventually(|| bench.read("marks"));
    client.begin("run_command", lingering(&bench));
    assert_eq!(client.handle("still running"), handle);
    bench.write("go", "");
    // The answer may be lost on its way, so it can be had again.
    for _ in 0..2 {
        assert!(client.collect(&handle).contains("over"));
    }
    assert_eq!(bench.read("marks").unwrap(), "x");

    client.begin_writing("a.txt");
    let handle = client.handle("Not finished");
    bench.answer(Answer::Reject { note: "use b.txt".into() });
    eventually(|| {
        client.begin("await_result", handle.clone());
        Some(client.next("result"))
            .filter(|result| result["isError"] == true && result.to_string().contains("use b.txt"))
    });
    client.begin("await_result", json!({ "id": "r0" }));
    client.expect(true, "No call has the id `r0`");
}
