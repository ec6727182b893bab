//! The running previews, and the pages that were fetched last.

mod pages;

use std::sync::{Arc, Mutex};

use codedrop_files::{Kind, Root, path};
use codedrop_tools::{Planned, Refusal};
use codedrop_web::Site;
pub(crate) use pages::Page;

use crate::guarded::Guarded;
use crate::view::{Event, Preview, Verdict};
use crate::workspace::Workspace;
use crate::{Engine, locked};

const MOST_PREVIEWS: usize = 8;

#[derive(Default)]
pub(crate) struct Services {
    previews: Mutex<Vec<Running>>,
    pub pages: pages::Recent,
}

struct Running {
    project: String,
    path: String,
    server: codedrop_web::Preview,
}

impl Services {
    pub fn close(&self) {
        locked(&self.previews).clear();
    }
}

/// The folder to serve for a resolved `path`, and the name of its first page.
pub(crate) fn site_at(root: &Root, at: &str) -> Planned<(String, String)> {
    match root.stat(at)?.map(|stat| stat.kind) {
        Some(Some(Kind::Folder)) => Ok((at.into(), "index.html".into())),
        Some(_) => Ok((path::parent(at).into(), path::name(at).into())),
        None => Err(codedrop_files::Error::NotFound(at.into()).into()),
    }
}

impl Engine {
    /// The project's previews that this process serves, oldest first.
    pub fn previews(&self, project: &str) -> Vec<Preview> {
        let previews = locked(&self.0.web.previews);
        let own = previews.iter().filter(|running| running.project == project);
        own.map(|running| Preview { path: path::shown(&running.path).into(), url: running.server.url() }).collect()
    }

    /// Stops all of the project's previews.
    pub fn stop_preview(&self, project: &str) {
        if locked(&self.0.web.previews).extract_if(.., |running| running.project == project).count() > 0 {
            self.emit(Event::Services { project: project.into() });
        }
    }

    /// Gives the address. A path that is served already keeps its own.
    pub(crate) fn start_preview(&self, workspace: &Workspace, conversation: &str, at: &str) -> Planned<String> {
        let (project, mut previews) = (&workspace.project.id, locked(&self.0.web.previews));
        let own = || previews.iter().filter(|running| running.project == *project);
        if let Some(running) = own().find(|running| running.path == at) {
            return Ok(running.server.url());
        } else if own().count() >= MOST_PREVIEWS {
            return Err(Refusal::error(format!(
                "The project has {MOST_PREVIEWS} previews already. Call stop_preview first."
            )));
        }
        let (engine, conversation) = (Arc::downgrade(&self.0), conversation.to_owned());
        let visible = move |path: &str| {
            let workspace = engine.upgrade().and_then(|shared| Self(shared).conversation_workspace(&conversation).ok());
            workspace.and_then(|workspace| workspace.sound().ok()).is_some_and(|workspace| {
                let ruling = Guarded::new(&workspace, &[]).decide(path);
                ruling.is_ok_and(|(place, decision)| decision.verdict == Verdict::Allow && !place.is_secret())
            })
        };
        let (folder, start_page) = site_at(&workspace.root, at)?;
        let root = self.workspace(project)?.root;
        let server = codedrop_web::Preview::start(Site { root, folder, start_page, visible: Box::new(visible) })
            .map_err(|error| Refusal::error(error.to_string()))?;
        let url = server.url();
        previews.push(Running { project: project.clone(), path: at.into(), server });
        self.emit(Event::Services { project: project.clone() });
        Ok(url)
    }
}
