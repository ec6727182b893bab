//! The running previews, and the pages that were fetched last.

mod pages;

use std::sync::Arc;

use codedrop_files::{Kind, Root, path};
use codedrop_tools::{Planned, Refusal};
use codedrop_web::Site;
pub(crate) use pages::Page;

use super::workspaces::Workspaces;
use crate::store::Events;
use crate::view::{Event, Preview};
use codedrop_project::GuardedView;
use codedrop_project::Workspace;
use parking_lot::Mutex;

const MAX_PREVIEWS: usize = 8;

pub(crate) struct Web {
    previews: Mutex<Vec<Running>>,
    pub pages: pages::Recent,
    workspaces: Arc<Workspaces>,
    events: Events,
}

struct Running {
    project: String,
    path: String,
    server: codedrop_web::Preview,
}

/// The folder to serve for a resolved `path`, and the name of its first page.
pub(crate) fn site_at(root: &Root, at: &str) -> Planned<(String, String)> {
    match root.stat(at)?.map(|stat| stat.kind) {
        Some(Some(Kind::Folder)) => Ok((at.into(), "index.html".into())),
        Some(_) => Ok((path::parent(at).into(), path::name(at).into())),
        None => Err(codedrop_files::Error::NotFound(at.into()).into()),
    }
}

impl Web {
    pub fn new(workspaces: Arc<Workspaces>, events: Events) -> Self {
        Self { previews: Mutex::default(), pages: pages::Recent::default(), workspaces, events }
    }

    pub fn close(&self) {
        self.previews.lock().clear();
    }

    /// The project's previews that this process serves, oldest first.
    pub fn previews(&self, project: &str) -> Vec<Preview> {
        let previews = self.previews.lock();
        let own = previews.iter().filter(|running| running.project == project);
        own.map(|running| Preview { path: path::shown(&running.path).into(), url: running.server.url() }).collect()
    }

    /// Stops all of the project's previews, and gives whether there were any.
    pub fn stop_previews(&self, project: &str) -> bool {
        let were_running = self.previews.lock().extract_if(.., |running| running.project == project).count() > 0;
        if were_running {
            self.events.emit(Event::Services { project: project.into() });
        }
        were_running
    }

    /// Gives the address. A path that is served already keeps its own.
    pub fn start_preview(&self, workspace: &Workspace, conversation: &str, at: &str) -> Planned<String> {
        let project = &workspace.project.id;
        let mut previews = self.previews.lock();
        let own = || previews.iter().filter(|running| running.project == *project);
        if let Some(running) = own().find(|running| running.path == at) {
            return Ok(running.server.url());
        } else if own().count() >= MAX_PREVIEWS {
            return Err(Refusal::error(format!(
                "The project has {MAX_PREVIEWS} previews already. Call stop_preview first."
            )));
        }
        let workspaces = self.workspaces.clone();
        let conversation = conversation.to_owned();
        // Each request is judged by the rules of its moment.
        let visible = move |path: &str| {
            let workspace =
                workspaces.of_conversation(&conversation).ok().and_then(|now| now.require_valid_settings().ok());
            workspace.is_some_and(|workspace| GuardedView::new(&workspace, &[]).withheld(path).is_none())
        };
        let (folder, start_page) = site_at(&workspace.root, at)?;
        let root = self.workspaces.of_project(project)?.root;
        let server = codedrop_web::Preview::start(Site { root, folder, start_page, visible: Box::new(visible) })
            .map_err(|error| Refusal::error(error.to_string()))?;
        let url = server.url();
        previews.push(Running { project: project.clone(), path: at.into(), server });
        self.events.emit(Event::Services { project: project.clone() });
        Ok(url)
    }
}
