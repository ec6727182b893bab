//! Shows the policy the disk around a command.

use std::sync::LazyLock;

use codedrop_policy::{Access, Author, Mode, Place, Ruling, Surroundings};

use crate::workspace::Workspace;

/// The real path of the user's home. Empty if they have none.
pub(crate) fn home() -> &'static str {
    static HOME: LazyLock<String> = LazyLock::new(|| {
        let home = std::env::home_dir().unwrap_or_default();
        codedrop_files::canonical(&home).unwrap_or(home).display().to_string()
    });
    &HOME
}

struct Folder<'a> {
    workspace: &'a Workspace,
    path: &'a str,
}

impl Workspace {
    /// Judges one access of the tool that has these `names`.
    pub fn judge(&self, names: &[&str], access: &Access, author: Author) -> Ruling {
        let path = if let Access::Run(command) = access { command.folder.path.as_str() } else { "" };
        self.policy.judge(names).access(access, author, &Folder { workspace: self, path })
    }
}

impl Surroundings for Folder<'_> {
    fn folder_and_home(&self) -> (String, String) {
        (self.workspace.root.absolute(self.path).display().to_string(), home().to_owned())
    }

    fn place(&self, path: &str) -> Option<Place> {
        let mut resolved = self.workspace.root.resolve_operand(self.path, path).ok()?;
        resolved.aliases.extend(self.workspace.root.twins(&resolved.path));
        Some(self.workspace.place(resolved))
    }

    fn exists(&self, path: &str) -> bool {
        let root = &self.workspace.root;
        root.resolve_operand(self.path, path).is_ok_and(|resolved| matches!(root.stat(&resolved.path), Ok(Some(_))))
    }

    fn find_beneath(&self, path: &str, wanted: &dyn Fn(&Place) -> bool) -> Option<Place> {
        let Self { workspace, .. } = self;
        let found = workspace.root.find_any(&self.place(path)?.path, &|file| wanted(&workspace.place_at(file)))?;
        Some(workspace.place_at(&found))
    }

    fn links_beneath(&self, path: &str, depth: usize) -> Option<Vec<String>> {
        let mut links = Vec::new();
        let mut pending = vec![(self.workspace.root.absolute(&self.place(path)?.path), path.to_owned(), 1)];
        while let Some((folder, typed, level)) = pending.pop() {
            for entry in std::fs::read_dir(folder).into_iter().flatten().flatten() {
                let kind = entry.file_type().ok()?;
                let path = || format!("{}/{}", typed.trim_end_matches('/'), entry.file_name().to_string_lossy());
                if kind.is_symlink() {
                    links.push(path());
                } else if kind.is_dir() && level < depth {
                    pending.push((entry.path(), path(), level + 1));
                }
            }
        }
        Some(links)
    }

    fn diffed(&self, words: &[String]) -> Option<Vec<Place>> {
        // A sandboxed command may have made a repository there, whose settings git would obey.
        if self.workspace.policy.mode == Mode::Auto && !self.path.is_empty() {
            return None;
        }
        let root = &self.workspace.root;
        let folder = root.absolute(self.path);
        let top = codedrop_process::capture(&["git", "rev-parse", "--show-toplevel"], &folder)?;
        let top = codedrop_files::canonical(String::from_utf8(top).ok()?.trim_end_matches(['\r', '\n'])).ok()?;
        // Options that choose a format would clash with `--name-only`; only these choose what is compared.
        let args: Vec<&str> = words.iter().map(String::as_str).skip_while(|word| *word != "diff").skip(1).collect();
        let (options, paths) = args.split_at(args.iter().position(|word| *word == "--").unwrap_or(args.len()));
        let chosen = options
            .iter()
            .filter(|word| !word.starts_with('-') || ["--cached", "--staged"].contains(word))
            .chain(paths);
        let probe: Vec<&str> = ["git", "diff", "--name-only", "--no-renames", "--no-relative", "-z"]
            .into_iter()
            .chain(chosen.copied())
            .collect();
        let names = String::from_utf8(codedrop_process::capture(&probe, &folder)?).ok()?;
        let place = |name: &str| {
            Some(self.workspace.place_at(&top.join(name).strip_prefix(root.path()).ok()?.to_str()?.replace('\\', "/")))
        };
        names.split_terminator('\0').map(place).collect()
    }
}
