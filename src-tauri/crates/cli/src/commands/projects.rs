//! `projects`: which folders browsers are offered, and which are trusted.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use codedrop_engine::view::{ConfigWarning, Mode, Project};
use codedrop_words::{mode_name, t};
use serde_json::json;
use textwrap::core::display_width;

use crate::arguments::ProjectAction;
use crate::console::{Screen, keys};
use crate::render::visible;
use crate::session::Session;

pub fn projects(session: &Session, action: Option<ProjectAction>) -> Result<()> {
    let engine = &session.engine;
    let (project, done): (_, fn(&str) -> String) = match action.unwrap_or(ProjectAction::List) {
        ProjectAction::List => return list(session),
        ProjectAction::Add { dir } => {
            let project = session.project_at(&dir.unwrap_or_else(|| session.folder()))?;
            (engine.add_project(project.root.as_ref())?, |root| t!("projects.added", root))
        }
        ProjectAction::Remove { dir } => {
            let project = named(session, dir)?;
            ensure!(
                engine.projects()?.iter().any(|known| known.id == project.id),
                t!("projects.unlisted", root = project.root)
            );
            engine.remove_project(&project.id)?;
            (project, |root| t!("projects.removed", root))
        }
        ProjectAction::Trust { dir } => (trust(session, named(session, dir)?)?, |root| t!("projects.trusted", root)),
        ProjectAction::Confirm { dir } => {
            (confirm(session, named(session, dir)?)?, |root| t!("projects.confirmed", root))
        }
        ProjectAction::Distrust { dir } => {
            let project = named(session, dir)?;
            engine.distrust(&project.id)?;
            (project, |root| t!("projects.distrusted", root))
        }
    };
    session.report(&json!({ "project": engine.project(&project.id)? }), || done(&project.root))
}

fn list(session: &Session) -> Result<()> {
    let projects: Vec<_> = session.engine.projects()?.into_iter().filter(|project| project.added).collect();
    if projects.is_empty() {
        eprintln!("{}", t!("projects.none"));
    }
    let widest = Mode::EVERY.map(|mode| display_width(&mode_name(mode))).into_iter().max().unwrap_or(0);
    let line = |project: &Project| {
        let mode = mode_name(project.mode);
        let missing = project.missing.then(|| t!("projects.missing"));
        let padding = " ".repeat(widest - display_width(&mode));
        format!("{}  {mode}{padding}  {}{}\n", project.id, project.root, missing.unwrap_or_default())
    };
    session.report(&json!({ "projects": projects }), || projects.iter().map(line).collect())
}

/// By its id or its folder, which may be gone.
fn named(session: &Session, dir: Option<PathBuf>) -> Result<Project> {
    let dir = dir.unwrap_or_else(|| session.folder());
    let absolute = std::path::absolute(&dir)?;
    // A folder that is there says for itself which project it is: it may have taken another's path.
    let was_here = |project: &Project| !absolute.is_dir() && absolute == std::path::Path::new(&project.root);
    let mut projects = session.engine.projects()?.into_iter();
    let known = projects.find(|project| dir.as_os_str() == project.id.as_str() || was_here(project));
    known.map_or_else(|| session.project_at(&dir), Ok)
}

/// Shows what the project asks for, and trusts it after a yes.
pub fn trust(session: &Session, project: Project) -> Result<Project> {
    let trust = session.engine.permissions(&project.id)?.trust;
    eprintln!("{}", t!("trust.effect"));
    for request in &trust.requests {
        eprintln!("{}", visible(&format!("  {}: {} = {}", request.file, request.key, request.value)));
    }
    if trust.requests.is_empty() {
        eprintln!("{}", t!("trust.no_requests"));
    } else if session.engine.is_attended() {
        ensure!(agrees(&t!("trust.question", root = visible(&project.root)))?, t!("trust.declined"));
    }
    session.engine.trust(&project.id, &trust.fingerprint)?;
    Ok(project)
}

fn confirm(session: &Session, project: Project) -> Result<Project> {
    let warnings = session.engine.config_warnings(&project.id)?;
    let rules: BTreeSet<_> = warnings.iter().filter_map(ConfigWarning::rule_to_confirm).collect();
    eprintln!("{}", if rules.is_empty() { t!("confirm.none") } else { t!("confirm.effect") });
    for rule in &rules {
        eprintln!("  {}", visible(rule));
    }
    if !rules.is_empty() && session.engine.is_attended() {
        ensure!(agrees(&t!("confirm.question"))?, t!("confirm.declined"));
    }
    for rule in rules {
        session.engine.confirm_rule(&project.id, rule)?;
    }
    Ok(project)
}

fn agrees(question: &str) -> Result<bool> {
    keys::confirm(&mut Screen::default(), question)
}
