//! Serves a folder on a loopback port of its own, and reloads its pages when a file that they used changes.

use std::collections::HashMap;
use std::net::{Ipv4Addr, TcpListener};
use std::sync::Arc;

use axum::Router;
use axum::extract::{Request, State};
use axum::http::{HeaderValue, Method, StatusCode, Uri, header};
use axum::response::{IntoResponse, Redirect, Response};
use codedrop_files::{Kind, Root, Stat, path};
use parking_lot::Mutex;
use percent_encoding::percent_decode_str;
use tokio::sync::watch;

use crate::{Error, runtime};

const MAX_FILE_BYTES: u64 = 100 << 20;
const MAX_FOLLOWED: usize = 5000;
const HEADERS: [(&str, &str); 3] = [
    ("cache-control", "no-store"),
    ("x-content-type-options", "nosniff"),
    ("cross-origin-resource-policy", "same-origin"),
];

/// What a preview serves. Paths are project-relative.
pub struct Site {
    pub root: Root,
    pub folder: String,
    /// The name of the file that `/` gives.
    pub start_page: String,
    /// Asked at every request, so that a new rule counts at once.
    pub visible: Box<dyn Fn(&str) -> bool + Send + Sync>,
}

/// A server for one [`Site`]. Dropping it stops the server.
pub struct Preview {
    port: u16,
    _running: watch::Sender<()>,
}

struct Served {
    site: Site,
    port: u16,
    running: watch::Receiver<()>,
    followed: Mutex<Followed>,
}

/// The files that were asked for, found or not, and a number that grows when one of them changes.
#[derive(Default)]
struct Followed {
    stats: HashMap<String, Option<Stat>>,
    version: u64,
}

impl Preview {
    pub fn start(site: Site) -> Result<Self, Error> {
        let runtime = runtime()?;
        let (sender, mut running) = watch::channel(());
        let _entered = runtime.enter();
        let bound = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).and_then(|listener| {
            listener.set_nonblocking(true)?;
            Ok((listener.local_addr()?.port(), tokio::net::TcpListener::from_std(listener)?))
        });
        let (port, listener) = bound.map_err(|error| Error::System(error.to_string()))?;
        let served = Served { site, port, running: running.clone(), followed: Mutex::default() };
        let server = axum::serve(listener, Router::new().fallback(answer).with_state(Arc::new(served)));
        runtime.spawn(server.with_graceful_shutdown(async move { drop(running.changed().await) }).into_future());
        Ok(Self { port, _running: sender })
    }

    pub fn url(&self) -> String {
        format!("http://127.0.0.1:{}/", self.port)
    }
}

async fn answer(State(served): State<Arc<Served>>, request: Request) -> Response {
    // A web page can point a name of its own at loopback, but cannot choose the `Host` header.
    let host = request.headers().get(header::HOST);
    let is_own = ["127.0.0.1", "localhost"]
        .iter()
        .any(|name| host.is_some_and(|host| *host == format!("{name}:{}", served.port)));
    let uri = request.uri().clone();
    let mut response = match *request.method() {
        _ if !is_own => StatusCode::FORBIDDEN.into_response(),
        _ if served.running.has_changed().is_err() => StatusCode::GONE.into_response(),
        Method::GET | Method::HEAD => {
            let response = tokio::task::spawn_blocking(move || served.get(&uri)).await;
            response.unwrap_or_else(|_| StatusCode::INTERNAL_SERVER_ERROR.into_response())
        }
        _ => StatusCode::METHOD_NOT_ALLOWED.into_response(),
    };
    for (name, value) in HEADERS {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}

impl Served {
    fn get(&self, uri: &Uri) -> Response {
        let wanted = percent_decode_str(uri.path()).decode_utf8_lossy();
        let name = match &*wanted {
            "/.codedrop/version" => return self.version().to_string().into_response(),
            "/.codedrop/reload.js" => return typed("text/javascript", include_bytes!("reload.js").into()),
            "/" => self.site.start_page.clone(),
            folder if folder.ends_with('/') => format!("{folder}index.html"),
            file => file.into(),
        };
        // The version is taken before the page is read, so that a change in between is not missed.
        let media = mime_guess::from_path(&name).first_raw().unwrap_or("application/octet-stream");
        let version = (media == "text/html").then(|| self.version());
        let found = self.locate(&name);
        let stat = found.as_deref().and_then(|path| self.follow(path));
        if stat.is_some_and(|stat| stat.kind == Some(Kind::Folder)) && !wanted.ends_with('/') {
            return Redirect::temporary(&format!("/{}/", uri.path().trim_start_matches('/'))).into_response();
        }
        let (status, media, mut bytes) = match found.and_then(|path| self.site.root.bytes(&path, MAX_FILE_BYTES).ok()) {
            Some(bytes) => (StatusCode::OK, media, bytes),
            None => {
                (StatusCode::NOT_FOUND, "text/html", b"<p>This file is missing, too large or not served.</p>".into())
            }
        };
        let is_wide = bytes.starts_with(b"\xff\xfe") || bytes.starts_with(b"\xfe\xff");
        if let Some(version) = version.filter(|_| !is_wide) {
            bytes.extend(format!("\n<script src=\"/.codedrop/reload.js?version={version}\"></script>\n").bytes());
        }
        (status, typed(media, bytes)).into_response()
    }

    /// The real path, if it may be served. Neither `..` nor a link leads out of the folder.
    fn locate(&self, name: &str) -> Option<String> {
        let Site { root, folder, visible, .. } = &self.site;
        let asked = format!("./{}", path::join(folder, name.trim_start_matches('/')));
        let is_hidden = |part: &str| part.starts_with('.') && part != ".well-known";
        if name.split('/').any(is_hidden) || name.contains(['\\', '\0']) {
            return None;
        }
        let real = root.resolve(&asked).ok()?.path;
        (!path::beneath(&real, folder)?.split('/').any(is_hidden) && visible(&asked)).then_some(real)
    }

    fn follow(&self, path: &str) -> Option<Stat> {
        let stat = self.site.root.stat(path).ok().flatten();
        let mut followed = self.followed.lock();
        if followed.stats.len() < MAX_FOLLOWED && stat.is_none_or(|stat| stat.kind != Some(Kind::Folder)) {
            followed.stats.entry(path.into()).or_insert(stat);
        }
        stat
    }

    fn version(&self) -> u64 {
        let Followed { stats, version } = &mut *self.followed.lock();
        for (path, known) in stats {
            let now = self.site.root.stat(path).ok().flatten();
            if *known != now {
                *known = now;
                *version += 1;
            }
        }
        *version
    }
}

/// Text in another encoding is left to its own `<meta charset>`.
fn typed(media: &str, bytes: Vec<u8>) -> Response {
    let charset = if media.starts_with("text/") && str::from_utf8(&bytes).is_ok() { "; charset=utf-8" } else { "" };
    ([(header::CONTENT_TYPE, format!("{media}{charset}"))], bytes).into_response()
}
