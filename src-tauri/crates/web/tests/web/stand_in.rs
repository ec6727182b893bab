//! A web site on loopback, and a plain client.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

pub struct StandIn {
    pub port: u16,
    heads: Arc<Mutex<Vec<String>>>,
}

impl StandIn {
    /// `answer` turns a request's target into the response. With an empty one the connection stays open and silent.
    pub fn start(answer: impl Fn(&str) -> Vec<u8> + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let site = Self { port: listener.local_addr().unwrap().port(), heads: Arc::default() };
        let heads = site.heads.clone();
        std::thread::spawn(move || {
            let mut silent = Vec::new();
            for mut stream in listener.incoming().flatten() {
                let lines = BufReader::new(&stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty());
                let head = lines.collect::<Vec<_>>().join("\n");
                heads.lock().unwrap().push(head.clone());
                match answer(head.split(' ').nth(1).unwrap_or_default()) {
                    bytes if bytes.is_empty() => silent.push(stream),
                    bytes => drop(stream.write_all(&bytes)),
                }
            }
        });
        site
    }

    pub fn url(&self, path: &str) -> String {
        format!("http://127.0.0.1:{}{path}", self.port)
    }

    /// The request line and the headers of each request so far.
    pub fn requests(&self) -> Vec<String> {
        self.heads.lock().unwrap().clone()
    }
}

pub fn response(status: u16, headers: &str, body: impl AsRef<[u8]>) -> Vec<u8> {
    let head = format!(
        "HTTP/1.1 {status} X\r\n{headers}\r\nConnection: close\r\nContent-Length: {}\r\n\r\n",
        body.as_ref().len()
    );
    [head.as_bytes(), body.as_ref()].concat()
}

pub fn html(body: impl AsRef<[u8]>) -> Vec<u8> {
    response(200, "Content-Type: text/html", body)
}

pub fn redirect(to: &str) -> Vec<u8> {
    response(302, &format!("Location: {to}\r\nSet-Cookie: id=1"), "")
}

/// The whole response to a target that is sent as it is. Empty if nothing listens.
pub fn get(site: &str, target: &str, host: Option<&str>) -> String {
    let (address, mut bytes) = (site.trim_start_matches("http://").trim_end_matches('/'), Vec::new());
    let request = format!("GET {target} HTTP/1.1\r\nHost: {}\r\nConnection: close\r\n\r\n", host.unwrap_or(address));
    let _ = TcpStream::connect(address).and_then(|mut stream| {
        stream.write_all(request.as_bytes())?;
        stream.read_to_end(&mut bytes)
    });
    String::from_utf8_lossy(&bytes).into_owned()
}
