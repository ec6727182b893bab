//! `codedrop paste`, with the clipboard of a real X server and with none.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};

use base64::Engine;
use serde_json::{Value, json};

use crate::pty::{Pty, QUESTION};
use crate::scene::{Scene, holds, holds_in_order};

struct Desktop {
    server: Child,
    display: String,
}

impl Desktop {
    fn start() -> Self {
        let mut command = Command::new("Xvfb");
        command.args(["-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0", "64x64x8"]);
        let mut server = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let number = BufReader::new(server.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
        Self { server, display: format!(":{number}") }
    }

    fn xclip(&self) -> Command {
        let mut command = Command::new("xclip");
        command.args(["-selection", "clipboard", "-display", &self.display]).stderr(Stdio::null());
        command
    }

    fn copy(&self, text: &str) {
        let mut xclip = self.xclip().stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap();
        xclip.stdin.take().unwrap().write_all(text.as_bytes()).unwrap();
        assert!(xclip.wait().unwrap().success());
        // The copy is served by a child that xclip leaves behind, and which may not have it yet.
        while self.clipboard() != text {
            std::thread::yield_now();
        }
    }

    fn clipboard(&self) -> String {
        String::from_utf8(self.xclip().arg("-out").output().unwrap().stdout).unwrap()
    }
}

impl Drop for Desktop {
    /// Each xclip ends with its server.
    fn drop(&mut self) {
        let server = rustix::process::Pid::from_child(&self.server);
        let _ = rustix::process::kill_process(server, rustix::process::Signal::TERM);
        let _ = self.server.wait();
    }
}

fn reply(said: &str, call: Value) -> String {
    format!("{said}\n\n```codedrop\n{call}\n```\n")
}

#[test]
fn a_round_is_one_key_and_all_rounds_are_one_conversation() {
    let desktop = Desktop::start();
    let mut scene = Scene::playing([]);
    scene.set("DISPLAY", &desktop.display);
    let mut pty = Pty::open(&scene, &["paste", "把 alpha 改掉", "--no-code"]);
    holds_in_order(desktop.clipboard(), &["edit_file", "把 alpha 改掉"]);
    holds(pty.run(""), "CodeDrop's own message");
    desktop.copy("hunter2");
    let shown = pty.run("");
    assert!(shown.contains("no calls") && !shown.contains("hunter2"), "{shown}");

    desktop.copy(&reply("I will look.", json!({ "tool": "read_file", "path": "a.txt" })));
    holds_in_order(pty.run(""), &["I will look.", "✓ read_file", "Copied the result"]);
    holds_in_order(desktop.clipboard(), &["[Tool Result]", "alpha"]);
    scene.write("a.txt", "alpha\nmine\n");
    desktop.copy(&reply("", json!({ "tool": "write_file", "path": "a.txt", "content": "beta\n" })));
    pty.run("");
    holds(desktop.clipboard(), "has changed since you last read it");

    let edit = reply("", json!({ "tool": "edit_file", "path": "a.txt", "search": "alpha", "replace": "贝塔" }));
    desktop.copy(&edit);
    holds(pty.enter("").asks(QUESTION), "+贝塔");
    pty.run("y and be brief");
    holds(desktop.clipboard(), "and be brief");
    desktop.copy(&edit);
    pty.enter("").asks("Run it again? [y/n]");
    pty.run("n");

    desktop.copy(&reply("", json!({ "tool": "finish", "summary": "Renamed it." })));
    holds_in_order(pty.run(""), &["Renamed it.", "1 file, +1 −1", "nothing need go back"]);
    pty.enter("/undo task").asks(QUESTION);
    pty.run("y");
    assert_eq!(scene.read("a.txt").unwrap(), "alpha\nmine\n");
    pty.run("try another name");
    holds_in_order(desktop.clipboard(), &["undid", "try another name"]);
}

#[test]
fn with_no_clipboard_the_terminal_copies_and_the_reply_is_pasted() {
    let scene = Scene::playing([]);
    let mut pty = Pty::open(&scene, &["paste"]);
    let copied = |pty: &Pty| {
        let bytes = pty.bytes();
        let encoded = bytes.rsplit_once("\x1b]52;c;").unwrap().1.split_once('\x07').unwrap().0;
        String::from_utf8(base64::engine::general_purpose::STANDARD.decode(encoded).unwrap()).unwrap()
    };
    holds(pty.run(""), "Type your request first.");
    pty.run("/mode acceptEdits");
    holds(pty.run("write a script"), "Asked the terminal to copy");
    holds(copied(&pty), "write a script");
    holds(pty.run(""), "Paste the reply into this line");

    let content = "make \\\n\tall\n";
    pty.paste(&format!("```codedrop\ntool: write_file\npath: b.sh\n```\n````\n{content}````\n"));
    pty.asks("lines]");
    holds(pty.run(""), "✓ write_file");
    assert_eq!(scene.read("b.sh").unwrap(), content);
    holds(pty.run("/show"), "[Tool Result]");
    holds(pty.run("and test it"), "/copy all has both");
    pty.run("/copy all");
    holds_in_order(copied(&pty), &["[Tool Result]", "and test it"]);
    holds(String::from_utf8_lossy(&scene.run(&["paste"], b"").stderr), "needs a terminal");
}
