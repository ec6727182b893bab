//! `run_tests`.

use codedrop_files::path;
use codedrop_protocol::{Call, one_line};

use super::toolchain::{self, Package, Toolchain, ending, folder_of, is_manifest, java_builder};
use super::{node, python};
use crate::command::{LONG_SECONDS, dotted, no_option, operand, require, words};
use crate::{Planned, Program, Refusal, Run, View, Words};

const MAX_LISTING_BYTES: usize = 4096;

/// The option with which each JavaScript test runner picks tests by name.
const NAME_OPTIONS: [(&str, &str); 8] = [
    ("vitest", "--testNamePattern"),
    ("jest", "--testNamePattern"),
    ("react-scripts", "--testNamePattern"),
    ("mocha", "--grep"),
    ("playwright", "--grep"),
    ("ava", "--match"),
    ("jasmine", "--filter"),
    ("--test", "--test-name-pattern"),
];

const HINTS: &[(&str, &str)] = &[
    ("No module named pytest", "pytest is not installed. Add it with install_deps, `packages: pytest`, `dev: true`."),
    (": not found", "If the dependencies are not installed yet, call install_deps."),
];

/// Which of a package's tests to run.
struct Choice<'a> {
    /// A file or folder beneath the package's own.
    part: Option<&'a str>,
    filter: Option<&'a str>,
}

pub(super) fn run_tests(call: &Call, view: &dyn View) -> Planned<Run> {
    let run = plan(view, call.text("path").unwrap_or("."), call.text("filter"))?;
    Ok(Run {
        timeout: call.integer("timeout").filter(|seconds| *seconds > 0).or(run.timeout),
        outside_sandbox: call.flag(super::OUTSIDE_SANDBOX),
        ..run
    })
}

/// How a project's tests are run on this computer.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct TestCommand {
    pub folder: String,
    pub commands: Vec<Words>,
    /// The test runner or the dependencies are not installed.
    pub needs_install: bool,
}

/// Finds what `run_tests` would run for the project, or else for a package just beneath it. It walks no large tree.
pub fn test_command(view: &dyn View) -> Option<TestCommand> {
    let listing = |folder| view.tree(folder, 1, None, MAX_LISTING_BYTES).map(|(names, _)| names).unwrap_or_default();
    let outermost = listing(".");
    let has_python_tests = [&outermost, &listing("tests")].iter().any(|names| names.lines().any(is_python_test));
    let folders = std::iter::once("").chain(outermost.lines().filter_map(|name| name.strip_suffix('/')));
    let mut packages = folders.filter(|it| it.is_empty() && has_python_tests || !toolchain::above(view, it).is_empty());
    let folder = packages.next()?;
    let Run { program: Program::Words(commands), .. } = plan(view, &format!("./{folder}"), None).ok()? else {
        return None;
    };
    let lacks_pytest = commands.concat().iter().any(|word| word == "pytest") && !python::has_pytest(view, folder);
    let manifest = view.text(&path::join(folder, "package.json")).unwrap_or_default();
    let lacks_modules = commands.concat().first().is_some_and(|program| program == node::manager(view, folder))
        && manifest.to_lowercase().contains("dependencies")
        && toolchain::find_above(view, folder, &["node_modules", ".pnp.cjs"]).is_none();
    Some(TestCommand { folder: folder.into(), commands, needs_install: lacks_pytest || lacks_modules })
}

fn is_python_test(file: &str) -> bool {
    file.ends_with("_test.py") || path::name(file).starts_with("test_") && file.ends_with(".py")
}

fn plan(view: &dyn View, typed: &str, filter: Option<&str>) -> Planned<Run> {
    // Pytest prints a failure as `file::test`, and models send that back.
    let (typed, case) = typed.split_once("::").map_or((typed, None), |(file, case)| (file, case.rsplit("::").next()));
    let path = view.resolve(typed)?;
    let testable =
        |package: &Package| package.toolchain != Toolchain::Node || node::test_script(view, &package.folder).is_some();
    let mut packages = toolchain::nearest(view, &path, testable)?;
    if packages.is_empty() {
        packages.push(bare_python(view, &path)?);
    }
    let package = packages.remove(0);
    let part = path::beneath(&path, &package.folder).filter(|rest| !rest.is_empty() && !is_manifest(rest));
    let filter = filter.map(str::trim).filter(|filter| !filter.is_empty()).or(case);
    let choice = Choice { part: part.map(|_| path.as_str()), filter };
    let command = match package.toolchain {
        Toolchain::Python => pytest(view, &package, &choice),
        Toolchain::Node => npm(view, &package, &choice),
        Toolchain::Cargo => cargo(view, &package, &choice),
        Toolchain::Go => go(view, &package, &choice),
        Toolchain::Maven | Toolchain::Gradle => java(view, &package, &choice),
    }?;
    let others = (!packages.is_empty())
        .then(|| format!("For the other tests, set `path` to {}.", toolchain::manifests(&packages)));
    Ok(Run {
        timeout: Some(LONG_SECONDS),
        // Test runners would otherwise wait for files to change.
        variables: &[("CI", "true")],
        reads: Vec::from_iter(choice.part.map(String::from)),
        notes: Vec::from_iter(others),
        hints: HINTS,
        ..Run::programs(&package.folder, vec![command])
    })
}

/// Python needs no manifest.
fn bare_python(view: &dyn View, path: &str) -> Planned<Package> {
    if ending(path) == "py" || view.is_folder(path) && view.files(path).shown.iter().any(|file| is_python_test(file)) {
        return Ok(Package { toolchain: Toolchain::Python, folder: String::new(), manifest: String::new() });
    }
    Err(Refusal::error(format!(
        "No tests were found for `{}`: no Cargo.toml, go.mod, pom.xml, build.gradle, Python tests, or readable \
         package.json with a `test` script. Use run_command.",
        one_line(path::shown(path), 300)
    )))
}

fn pytest(view: &dyn View, package: &Package, choice: &Choice<'_>) -> Planned<Words> {
    let filter = choice.filter.map(|filter| no_option("filter", filter)).transpose()?;
    if filter.is_some_and(|filter| filter.starts_with('@')) {
        return Err(Refusal::error("`filter` cannot start with `@`. Send a part of a test's name."));
    }
    let mut command = python::pytest(view, &package.folder)?;
    command.extend(choice.part.map(|part| operand(&package.folder, part)));
    command.extend(filter.into_iter().flat_map(|filter| ["-k".into(), filter.into()]));
    Ok(command)
}

fn npm(view: &dyn View, package: &Package, choice: &Choice<'_>) -> Planned<Words> {
    let manager = require(view, &[node::manager(view, &package.folder)])?;
    let script = node::test_script(view, &package.folder).unwrap_or_default();
    let script: Vec<_> = script.split_whitespace().collect();
    let option = NAME_OPTIONS.iter().find(|(runner, _)| script.contains(runner)).map(|(_, option)| *option);
    let by_node = option == Some("--test-name-pattern");
    let filter = match (choice.filter, option) {
        (None, _) => None,
        // Node takes no option after a file.
        (Some(_), Some(_)) if by_node && script.last().is_some_and(|last| !last.starts_with('-')) => {
            return Err(Refusal::error(
                "The `test` script names its files, so a filter cannot follow it. Run `node --test --test-name-pattern=…` with run_command.",
            ));
        }
        (Some(filter), Some(option)) => Some(format!("{option}={filter}")),
        (Some(filter), None) => Some(no_option("filter", filter)?.into()),
    };
    let more: Vec<_> = filter.into_iter().chain(choice.part.map(|part| operand(&package.folder, part))).collect();
    let verb = match manager.as_str() {
        "npm" if !more.is_empty() => "test --",
        // `pnpm test` takes the options for its own, and `bun test` is not the script.
        "pnpm" | "bun" => "run test",
        _ => "test",
    };
    Ok(words(&format!("{manager} {verb}"), more))
}

fn cargo(view: &dyn View, package: &Package, choice: &Choice<'_>) -> Planned<Words> {
    require(view, &["cargo"])?;
    let inner = choice.part.and_then(|part| path::beneath(part, &package.folder)).unwrap_or_default();
    let is_workspace =
        || toolchain::toml(view, &package.manifest).is_some_and(|manifest| manifest.contains_key("workspace"));
    let target = match inner.trim_end_matches(".rs").split('/').collect::<Vec<_>>()[..] {
        ["tests", name] | ["tests", name, "main"] => Some(format!("--test={name}")),
        [""] if is_workspace() => Some("--workspace".into()),
        _ => None,
    };
    let filter = choice.filter.map(|filter| no_option("filter", filter)).transpose()?;
    Ok(words("cargo test", target.as_deref().into_iter().chain(filter)))
}

fn go(view: &dyn View, package: &Package, choice: &Choice<'_>) -> Planned<Words> {
    require(view, &["go"])?;
    let packages = match choice.part {
        Some(part) if !view.is_folder(part) => dotted(&package.folder, folder_of(view, part)),
        part => format!("{}/...", dotted(&package.folder, part.unwrap_or(&package.folder))),
    };
    Ok(words("go test", choice.filter.map(|filter| format!("-run={filter}")).into_iter().chain([packages])))
}

fn java(view: &dyn View, package: &Package, choice: &Choice<'_>) -> Planned<Words> {
    let class =
        choice.part.filter(|part| toolchain::is_source(part)).and_then(|part| path::name(part).split('.').next());
    let (option, joint) = if package.toolchain == Toolchain::Maven { ("-Dtest", "#") } else { ("--tests", ".") };
    let pattern =
        Some(class.into_iter().chain(choice.filter).collect::<Vec<_>>().join(joint)).filter(|all| !all.is_empty());
    Ok([java_builder(view, package)?, words("test", pattern.map(|pattern| format!("{option}={pattern}")))].concat())
}
