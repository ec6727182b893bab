//! Finds the project that a folder is. [`FolderIdentity`] says what a folder is known by.

use std::path::Path;

use codedrop_files::Root;
use codedrop_history::project_id;
use codedrop_project::{FolderIdentity, Kinship, SavedProject};

use crate::Result;
use crate::store::Database;
use crate::view::{Error, ErrorCode};

/// The project in the folder at this canonical path. It is made if there is none.
pub(crate) fn project_at(database: &Database, root: &Path) -> Result<SavedProject> {
    let found = FolderIdentity::of(root);
    if let Some(found) = &found
        && let Some(known) = find(database, root, found)?
    {
        return Ok(known);
    }
    let all = database.read(|tables| tables.all_projects())?;
    // Two processes may make the project at once, so its id is not random. The first at a path is named after it.
    let mut ids = std::iter::once(project_id(root))
        .chain((1..).map(|number: u64| project_id(&root.join(number.to_string()).join(".."))));
    let is_made_meanwhile = |saved: &SavedProject| saved.root == root && saved.identity == found;
    let id = ids.find(|id| all.iter().all(|saved| saved.id != *id || is_made_meanwhile(saved))).unwrap_or_default();
    database.write(|tables| tables.insert_project(&id, root, found.as_ref()))?;
    database.project(&id)
}

/// Brings the record of `saved` up to date with its folder, and gives whether that may have changed it.
///
/// It fails if another folder has taken its path, so that nothing of it counts there.
pub(crate) fn refresh(database: &Database, saved: &SavedProject) -> Result<bool> {
    let found = FolderIdentity::of(&saved.root);
    // A folder that is gone, or has become a link, is reported when it is opened.
    let Some(found) = found.filter(|found| saved.identity.as_ref() != Some(found) && !saved.root.is_symlink()) else {
        return Ok(false);
    };
    if find(database, &saved.root, &found)?.is_some_and(|known| known.id == saved.id) {
        return Ok(true);
    }
    let folder = saved.root.display();
    let remedy = "Add it as a new project, or add this one again where it now lies.";
    Err(Error::new(ErrorCode::ProjectMissing, format!("{folder} is now another folder or repository. {remedy}")))
}

/// Notes the folders of the projects that were stored without one, so that they can be renamed from now on.
pub(crate) fn identify_all(database: &Database) -> Result<()> {
    for saved in database.read(|tables| tables.all_projects())? {
        if saved.identity.is_some() {
            continue;
        }
        match FolderIdentity::of(&saved.root) {
            Some(found) => drop(find(database, &saved.root, &found)?),
            // Nothing will tell whether the next folder at that path is the one that was trusted.
            None => database.write(|tables| tables.forget_trust(&saved.id))?,
        }
    }
    Ok(())
}

/// The known project that the folder at `root` is or continues. Its record is brought up to date.
fn find(database: &Database, root: &Path, found: &FolderIdentity) -> Result<Option<SavedProject>> {
    let at_path = database.read(|tables| tables.projects_at(root))?;
    let mut best = closest(database, at_path, root, found)?;
    if best.as_ref().is_none_or(|(kinship, _)| *kinship != Kinship::Same) {
        best = closest(database, database.read(|tables| tables.all_projects())?, root, found)?;
    }
    let Some((kinship, saved)) = best else { return Ok(None) };
    let identity = match &saved.identity {
        Some(earlier) if kinship == Kinship::Same => found.clone().after(earlier),
        _ => found.clone(),
    };
    if saved.root == root && saved.identity.as_ref() == Some(&identity) {
        return Ok(Some(saved));
    }
    database.move_project(&saved, root, &identity, kinship)?;
    database.project(&saved.id).map(Some)
}

fn closest(
    database: &Database,
    candidates: Vec<SavedProject>,
    root: &Path,
    found: &FolderIdentity,
) -> Result<Option<(Kinship, SavedProject)>> {
    let mut kin = Vec::new();
    for saved in candidates {
        let at_same_path = saved.root == root;
        let kinship = match &saved.identity {
            Some(identity) => identity.kinship(found, at_same_path),
            None if at_same_path => Kinship::Same,
            None => Kinship::Other,
        };
        let continues = match kinship {
            Kinship::Same | Kinship::Copy => at_same_path || !is_still_in_place(&saved),
            Kinship::Probable => holds_its_work(database, &saved, root)? != Some(false),
            Kinship::Possible => holds_its_work(database, &saved, root)? == Some(true),
            Kinship::Other => false,
        };
        if continues {
            kin.push((kinship, saved));
        }
    }
    // Of equals, one whose folder is known comes before one that has only its path.
    Ok(kin.into_iter().min_by_key(|(kinship, saved)| (*kinship, saved.identity.is_none(), saved.root != root)))
}

/// A copy of a project that is still where it was, or a second mount of it, is a project of its own.
fn is_still_in_place(saved: &SavedProject) -> bool {
    let there = FolderIdentity::of(&saved.root)
        .filter(|_| codedrop_files::canonical(&saved.root).is_ok_and(|real| real == saved.root));
    saved.identity.as_ref().zip(there).is_some_and(|(identity, there)| identity.kinship(&there, true) <= Kinship::Copy)
}

/// Whether a file at `root` is as the project's history left it. `None` if the history left none.
fn holds_its_work(database: &Database, saved: &SavedProject, root: &Path) -> Result<Option<bool>> {
    let Ok(root) = Root::open(root) else { return Ok(None) };
    Ok(database.store.history_of(&saved.id, &root).matches_disk()?)
}
