//! Plays the simple shell lines of these tests on Windows, which has no `sh`.

use std::fs;
use std::io::Write;
use std::path::Path;

pub fn play(line: &str, folder: &Path) {
    let at = |path: &str| folder.join(path);
    for command in line.split([';', '&']).map(str::trim).filter(|command| !command.is_empty()) {
        match command.split(' ').collect::<Vec<_>>()[..] {
            ["true"] | ["chmod", "750", _] => Ok(()),
            ["mv", from, to] => fs::rename(at(from), at(to)),
            ["ln", file, name] => fs::hard_link(at(file), at(name)),
            ["rm", path] => fs::remove_file(at(path)),
            ["mkdir", "-p", path] => fs::create_dir_all(at(path)),
            ["printf", text, ">", path] => fs::write(at(path), text),
            ["echo", text, ">", path] => fs::write(at(path), format!("{text}\n")),
            ["echo", text, ">>", path] => writeln!(fs::File::options().append(true).open(at(path)).unwrap(), "{text}"),
            _ => panic!("`{command}` needs a real shell"),
        }
        .unwrap_or_else(|error| panic!("{command}: {error}"));
    }
}
