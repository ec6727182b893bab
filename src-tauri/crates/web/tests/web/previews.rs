use codedrop_files::Root;
use codedrop_web::{Preview, Site};
use tempfile::TempDir;

use crate::stand_in::get;

fn serve() -> (TempDir, Preview) {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir_all(folder.path().join("site/文档")).unwrap();
    for path in
        ["site/index.html", "site/a.css", "site/文档/index.html", "site/.hidden", "site/denied.txt", "beside.txt"]
    {
        std::fs::write(folder.path().join(path), format!("text of {path}")).unwrap();
    }
    let (root, visible) = (Root::open(folder.path()).unwrap(), Box::new(|path: &str| !path.contains("denied")));
    let preview =
        Preview::start(Site { root, folder: "site".into(), start_page: "index.html".into(), visible }).unwrap();
    (folder, preview)
}

#[test]
fn it_serves_pages_folders_and_types() {
    let (_folder, preview) = serve();
    for (target, expected) in [
        ("/?a=b", "text of site/index.html\n<script src=\"/.codedrop/reload.js?version=0\">"),
        ("/a.css", "content-type: text/css; charset=utf-8"),
        ("/%E6%96%87%E6%A1%A3", "location: /%E6%96%87%E6%A1%A3/"),
        ("/%E6%96%87%E6%A1%A3/", "text of site/文档/index.html"),
        ("/.codedrop/reload.js", "location.reload()"),
    ] {
        let answer = get(&preview.url(), target, None);
        assert!(answer.contains(expected), "{answer}");
    }
}

#[test]
fn it_serves_nothing_hidden_or_beyond_its_folder_and_no_foreign_host() {
    let (folder, preview) = serve();
    #[cfg(unix)]
    for (target, link) in [("../beside.txt", "site/out.txt"), (".hidden", "site/in.txt")] {
        std::os::unix::fs::symlink(target, folder.path().join(link)).unwrap();
    }
    for target in [
        "/../beside.txt",
        "/%2e%2e%2fbeside.txt",
        "/..%5cbeside.txt",
        "/.hidden",
        "/denied.txt",
        "/out.txt",
        "/in.txt",
        "/%00",
    ] {
        assert!(get(&preview.url(), target, None).starts_with("HTTP/1.1 404"), "{target}");
    }
    assert!(get(&preview.url(), "/", Some("other.test")).starts_with("HTTP/1.1 403"));
    drop(folder);
}

#[test]
fn the_version_grows_when_a_file_that_was_asked_for_changes_or_appears() {
    let (folder, preview) = serve();
    let version = || get(&preview.url(), "/.codedrop/version", None).rsplit('\n').next().unwrap().to_owned();
    for target in ["/a.css", "/new.js"] {
        get(&preview.url(), target, None);
    }
    for (path, expected) in [("site/unused.css", "0"), ("site/a.css", "1"), ("site/new.js", "2")] {
        std::fs::write(folder.path().join(path), "new").unwrap();
        assert_eq!(version(), expected, "{path}");
    }
}
