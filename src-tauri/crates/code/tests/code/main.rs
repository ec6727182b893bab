#![allow(clippy::unwrap_used)]

mod index;
mod outlines;
mod problems;
mod ranking;
mod servers;

use codedrop_files::Root;
use tempfile::TempDir;

struct Project {
    root: Root,
    _folder: TempDir,
}

impl Project {
    fn with(files: &[(&str, &str)]) -> Self {
        let folder = tempfile::Builder::new().prefix("项目 #1 ").tempdir().unwrap();
        let project = Self { root: Root::open(folder.path()).unwrap(), _folder: folder };
        files.iter().for_each(|(path, text)| project.write(path, text));
        project
    }

    fn write(&self, path: &str, bytes: impl AsRef<[u8]>) {
        let file = self.root.absolute(path);
        std::fs::create_dir_all(file.parent().unwrap()).unwrap();
        std::fs::write(file, bytes).unwrap();
    }

    fn index(&self) -> codedrop_code::Index {
        let mut index = codedrop_code::Index::default();
        index.refresh(&self.root, &|_, _| {}, &|| false);
        index
    }
}
