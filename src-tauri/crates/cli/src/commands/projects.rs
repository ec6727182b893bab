//! `projects`: which folders browsers are offered, and which are trusted.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use codedrop_engine::view::Project;
use serde_json::json;

use crate::arguments::ProjectAction;
use crate::render::visible;
use crate::session::Session;

pub fn projects(session: &Session, action: Option<ProjectAction>) -> Result<()> {
    let engine = &session.engine;
    let (project, done) = match action.unwrap_or(ProjectAction::List) {
        ProjectAction::List => return list(session),
        ProjectAction::Add { dir } => {
            (engine.add_project(&dir.unwrap_or_else(|| session.folder()))?, "Browsers are now offered")
        }
        ProjectAction::Remove { dir } => {
            let project = named(session, dir)?;
            ensure!(
                engine.projects()?.iter().any(|known| known.id == project.id),
                "{} is not in the list; see `codedrop projects`",
                project.root
            );
            engine.remove_project(&project.id)?;
            (project, "Its backups stay, but browsers are no longer offered")
        }
        ProjectAction::Trust { dir } => (trust(session, named(session, dir)?)?, "Trusted"),
        ProjectAction::Distrust { dir } => {
            let project = named(session, dir)?;
            engine.distrust(&project.id)?;
            (project, "No longer trusted:")
        }
    };
    session.report(&json!({ "project": engine.project(&project.id)? }), || format!("{done} {}", project.root))
}

fn list(session: &Session) -> Result<()> {
    let projects: Vec<_> = session.engine.projects()?.into_iter().filter(|project| project.added).collect();
    if projects.is_empty() {
        eprintln!("There are no projects yet. Add one with `codedrop projects add DIR`.");
    }
    let line = |project: &Project| {
        format!(
            "{}  {:<11}  {}{}\n",
            project.id,
            project.mode.as_str(),
            project.root,
            if project.missing { "  (missing)" } else { "" }
        )
    };
    session.report(&json!({ "projects": projects }), || projects.iter().map(line).collect())
}

/// By its id or its folder, which may be gone.
fn named(session: &Session, dir: Option<PathBuf>) -> Result<Project> {
    let dir = dir.unwrap_or_else(|| session.folder());
    let absolute = std::path::absolute(&dir)?;
    let known = session
        .engine
        .projects()?
        .into_iter()
        .find(|project| dir.as_os_str() == project.id.as_str() || absolute == std::path::Path::new(&project.root));
    Ok(known.map_or_else(|| session.engine.project_at(&dir), Ok)?)
}

fn trust(session: &Session, project: Project) -> Result<Project> {
    let trust = session.engine.permissions(&project.id)?.trust;
    eprintln!("Trust lets read-only git and pip commands run by themselves, and these settings count:");
    for request in &trust.requests {
        eprintln!("{}", visible(&format!("  {}: {} = {}", request.file, request.key, request.value)));
    }
    if trust.requests.is_empty() {
        eprintln!("  (the project asks for nothing)");
    } else if session.engine.is_attended() {
        eprint!("Trust {}? [y/n] ", visible(&project.root));
        let answer = std::io::stdin().lines().next().transpose()?.unwrap_or_default();
        ensure!(["y", "yes"].contains(&answer.trim().to_lowercase().as_str()), "the project stays as it was");
    }
    session.engine.trust(&project.id, &trust.fingerprint)?;
    Ok(project)
}
