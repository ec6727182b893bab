//! The log, as real runs leave it.

use std::io::{Read, Write};
use std::net::TcpListener;

use serde_json::json;

use crate::scratch::{BINARY, Ran, Scratch, call};
use crate::serve::{Server, TOKEN};

const MEGABYTE: usize = 1 << 20;

fn log(scratch: &Scratch, name: &str) -> String {
    std::fs::read_to_string(scratch.data().join("logs").join(name)).unwrap()
}

#[test]
fn work_that_goes_well_opens_no_log() {
    let scratch = Scratch::with(&[]);
    assert_eq!(scratch.apply("acceptEdits", &call(json!({"tool": "mkdir", "path": "src"}))).status, 0);
    let client =
        json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "a", "version": "1"}});
    let hello = json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": client});
    assert_eq!(scratch.run(&["mcp"], format!("{hello}\n")).json()["id"], 1);
    assert!(!scratch.data().join("logs").exists());
}

#[test]
fn a_failure_of_the_mcp_server_is_logged_and_leaves_its_output_clean() {
    let scratch = Scratch::with(&[]);
    let ran = scratch.run(&["mcp", "--cwd", "no-such-folder"], "");
    assert_eq!((ran.status, ran.out.as_str()), (1, ""));
    assert!(log(&scratch, "codedrop.log").contains("no-such-folder cannot be a project"));
}

#[test]
fn a_server_logs_its_start_and_nothing_of_a_chat() {
    let scratch = Scratch::with(&[("a.txt", "file text")]);
    let server = Server::start(&scratch, &["--cwd", "."]);
    let reply = format!("chat text\n{}", call(json!({"tool": "read_file", "path": "a.txt"})));
    assert_eq!(server.done(&server.submit(&server.converse(), "1", &reply))["results"][0]["status"], "ok");
    let log = log(&scratch, "codedrop.log");
    assert!(log.ends_with(&format!("is listening on port {}\n", server.port)), "{log}");
    assert_eq!((log.lines().count(), log.contains(TOKEN)), (1, false));
}

#[test]
fn a_refusal_by_the_api_is_logged_without_the_key_or_the_echo() {
    let (scratch, api) = (Scratch::with(&[]), TcpListener::bind("127.0.0.1:0").unwrap());
    let host = api.local_addr().unwrap();
    let mut command = scratch.command(BINARY);
    command.env("OPENAI_BASE_URL", format!("http://me:PRIVATE1@{host}/PRIVATE2/v1")).env("OPENAI_API_KEY", "PRIVATE3");
    std::thread::spawn(move || {
        let (mut stream, body) = (api.accept().unwrap().0, r#"{"error": "Wrong key PRIVATE3 for PRIVATE4"}"#);
        stream.read_exact(&mut [0]).unwrap();
        write!(stream, "HTTP/1.1 401 Unauthorized\r\nContent-Length: {}\r\n\r\n{body}", body.len()).unwrap();
        std::io::copy(&mut stream, &mut std::io::sink()).is_ok()
    });
    let ran = Ran::from(command.args(["--model", "small", "-p", "PRIVATE4"]).output().unwrap());
    assert!(ran.status == 1 && ran.err.contains("for PRIVATE4"), "{}", ran.err);
    let log = log(&scratch, "codedrop.log");
    assert!(log.contains(&format!("the model at http://{host}/… answered 401")), "{log}");
    assert!(!log.contains("PRIVATE"), "{log}");
}

#[test]
fn processes_that_find_the_log_full_rotate_it_once_and_lose_no_line() {
    let scratch = Scratch::with(&[]);
    let folder = scratch.data().join("logs");
    std::fs::create_dir(&folder).unwrap();
    let names = ["codedrop.log", "codedrop.1.log", "codedrop.2.log", "codedrop.3.log"];
    for (age, name) in names.iter().enumerate() {
        std::fs::write(folder.join(name), age.to_string().repeat(MEGABYTE)).unwrap();
    }
    let servers = std::thread::scope(|scope| {
        [(); 4].map(|()| scope.spawn(|| Server::start(&scratch, &[]))).map(|starting| starting.join().unwrap())
    });
    let texts = names.map(|name| log(&scratch, name));
    assert!(servers.iter().all(|server| texts[0].contains(&format!("port {}\n", server.port))), "{}", texts[0]);
    let older: Vec<_> = texts[1..].iter().map(|text| (&text[..1], text.len())).collect();
    assert_eq!(older, [("0", MEGABYTE), ("1", MEGABYTE), ("2", MEGABYTE)]);
    assert!(!folder.join("codedrop.4.log").exists());
}
