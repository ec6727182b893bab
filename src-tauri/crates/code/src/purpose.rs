//! What a file is for, going by its path alone.

const MEDIA: &[&str] = &[
    "png", "jpg", "jpeg", "gif", "ico", "icns", "bmp", "webp", "svg", "psd", "pdf", "woff", "woff2", "ttf", "otf",
    "eot", "mp3", "mp4", "wav", "ogg", "mov", "zip", "gz", "tgz", "xz", "bz2", "7z", "rar", "jar", "war", "class",
    "pyc", "o", "a", "so", "dll", "dylib", "exe", "bin", "wasm", "db", "sqlite", "xls", "xlsx", "doc", "docx",
];
const GENERATED: &[&str] = &["lock", "map", "sum", "snap", "log", "csv", "tsv", "ipynb", "pem", "crt"];
const GENERATED_NAMES: &[&str] = &[".min.", ".pb.", "_pb2.", "-lock.", ".generated.", ".g.dart", ".designer."];
const PROSE: &[&str] = &["md", "mdx", "markdown", "rst", "txt", "adoc", "org", "tex", "1", "po", "pot"];
const SETTINGS: &[&str] = &[
    "json",
    "jsonc",
    "json5",
    "yaml",
    "yml",
    "toml",
    "ini",
    "cfg",
    "conf",
    "xml",
    "properties",
    "plist",
    "resx",
    "csproj",
    "sln",
    "gradle",
    "mod",
    "in",
];
const TEST_FOLDERS: &[&str] = &["test", "tests", "testing", "spec", "specs", "e2e"];
const SIDE_FOLDERS: &[&str] = &[
    "example",
    "examples",
    "sample",
    "samples",
    "demo",
    "demos",
    "bench",
    "benches",
    "benchmark",
    "benchmarks",
    "fixture",
    "fixtures",
    "testdata",
    "mocks",
    "snapshots",
    "playground",
    "vendor",
    "vendored",
    "deps",
    "dist",
    "thirdparty",
];

/// What a file is for. The order is that of how likely a request is to be about it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Purpose {
    /// The project's own program, in any language. An extension that is not known counts as this.
    Source,
    /// Configuration, data, or a file with no extension.
    Settings,
    Test,
    Documentation,
    /// An example, a benchmark, a fixture or somebody else's code.
    Aside,
    /// A picture, an archive, or text that a program wrote.
    Artifact,
}

impl Purpose {
    /// Judges a file by its project-relative path.
    pub fn of(path: &str) -> Self {
        let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
        let lower = name.to_ascii_lowercase();
        let extension = lower.rsplit_once('.').filter(|(stem, _)| !stem.is_empty()).map_or("", |(_, end)| end);
        if MEDIA.contains(&extension)
            || GENERATED.contains(&extension)
            || GENERATED_NAMES.iter().any(|it| lower.contains(it))
        {
            return Self::Artifact;
        }
        match Self::of_folder(folder) {
            Self::Source if PROSE.contains(&extension) && lower != "cmakelists.txt" => Self::Documentation,
            Self::Source if is_test_name(name) => Self::Test,
            Self::Source if extension.is_empty() || SETTINGS.contains(&extension) => Self::Settings,
            purpose => purpose,
        }
    }

    /// Judges a folder by its project-relative path. An ordinary one is [`Purpose::Source`].
    pub fn of_folder(path: &str) -> Self {
        let mut purpose = Self::Source;
        // What follows `src/main` is a package's name, such as `com/example/demo`.
        let outer = path.split("src/main/").next().unwrap_or_default();
        for name in outer.to_ascii_lowercase().split('/') {
            let name = name.trim_matches('_');
            let last_word = name.rsplit(['-', '.']).next().unwrap_or_default();
            purpose = purpose.max(match name {
                _ if SIDE_FOLDERS.contains(&last_word) || name == "third_party" => Self::Aside,
                _ if TEST_FOLDERS.contains(&last_word) => Self::Test,
                "doc" | "docs" | "documentation" => Self::Documentation,
                "icons" | "images" | "img" | "fonts" => Self::Settings,
                _ if name.starts_with('.') => Self::Settings,
                _ => Self::Source,
            });
        }
        purpose
    }
}

fn is_test_name(name: &str) -> bool {
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    let is_marked = stem.split(['.', '_', '-']).any(|word| matches!(word, "test" | "tests" | "conftest"));
    is_marked || ["Test", "Tests", ".spec", "_spec"].iter().any(|end| stem.ends_with(end))
}
