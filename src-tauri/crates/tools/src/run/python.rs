//! The Python that a project means.

use codedrop_files::path;

use super::toolchain::find_above;
use crate::command::{dotted, require, upwards, words};
use crate::{Planned, View, Words};

const ENVIRONMENTS: [&str; 4] = [".venv", "venv", "env", ".env"];
/// On Windows, `python3` is usually a link to the shop.
const NAMES: &[&str] = if cfg!(windows) { &["python", "py"] } else { &["python3", "python"] };

/// The nearest virtual environment in or above `folder`.
pub(super) fn environment(view: &dyn View, folder: &str) -> Option<String> {
    let candidates = upwards(folder).flat_map(|folder| ENVIRONMENTS.map(|name| path::join(folder, name)));
    candidates.into_iter().find(|environment| view.exists(&program_in(environment, "python")))
}

pub(super) fn program_in(environment: &str, name: &str) -> String {
    if cfg!(windows) { format!("{environment}/Scripts/{name}.exe") } else { format!("{environment}/bin/{name}") }
}

/// The path of a program that is installed in the virtual environment.
pub(super) fn installed(view: &dyn View, folder: &str, name: &str) -> Option<String> {
    Some(program_in(&environment(view, folder)?, name)).filter(|program| view.exists(program))
}

/// `uv` or `poetry`, if its lock file is there.
pub(super) fn manager(view: &dyn View, folder: &str) -> Option<&'static str> {
    find_above(view, folder, &["uv.lock", "poetry.lock"])
        .map(|lock| if lock.ends_with("uv.lock") { "uv" } else { "poetry" })
}

pub(super) fn system(view: &dyn View) -> Planned<String> {
    require(view, NAMES)
}

/// The interpreter for the code in `home`, as it is started from `folder`.
pub(super) fn interpreter(view: &dyn View, home: &str, folder: &str) -> Planned<Words> {
    match (installed(view, home, "python"), manager(view, home)) {
        (Some(python), _) => Ok(vec![dotted(folder, &python)]),
        (None, Some(manager)) if view.program(manager).is_some() => Ok(words(manager, ["run", "python"])),
        _ => Ok(vec![system(view)?]),
    }
}

/// As a module it also finds the project's own packages, but the `pytest` on the PATH may belong to another Python.
pub(super) fn pytest(view: &dyn View, folder: &str) -> Planned<Words> {
    let python = interpreter(view, folder, folder)?;
    let home = |name: &str| Some(view.program(name)?.parent()?.to_owned());
    let apart = |pytest: std::path::PathBuf| home(&python[0]).is_some_and(|python| !pytest.starts_with(python));
    if NAMES.contains(&python[0].as_str()) && home("pytest").is_some_and(apart) {
        return Ok(vec!["pytest".into()]);
    }
    Ok([python, vec!["-m".into(), "pytest".into()]].concat())
}

/// Whether [`pytest`] will find it. `uv` installs what it lacks, and Poetry's environment cannot be seen from here.
pub(super) fn has_pytest(view: &dyn View, folder: &str) -> bool {
    match environment(view, folder) {
        Some(_) => installed(view, folder, "pytest").is_some(),
        None => manager(view, folder).is_some() || view.program("pytest").is_some(),
    }
}
