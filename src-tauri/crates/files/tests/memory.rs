//! A large file is streamed. This test has a process to itself, so the peak is its own.
#![cfg(target_os = "linux")]

use std::io::Write;

use codedrop_files::{Query, Root};

#[test]
fn reading_and_searching_a_large_file_stay_under_100_mib() {
    let folder = tempfile::tempdir().unwrap();
    let mut file = std::fs::File::create(folder.path().join("big.log")).unwrap();
    let block = format!("{:0255}\n", 0).repeat(4096);
    for _ in 0..160 {
        file.write_all(block.as_bytes()).unwrap();
    }
    file.write_all(b"the needle\n").unwrap();
    let root = Root::open(folder.path()).unwrap();
    let last = 160 * 4096 + 1;

    assert_eq!(root.read("big.log", last, None).unwrap().text, "the needle\n");
    let hits = root.search("", &Query { pattern: "needle", glob: None, visible: &|_| true }).unwrap();
    assert_eq!(hits.lines, [format!("big.log:{last}: the needle")]);

    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let peak: u64 = status.split("VmHWM:").nth(1).unwrap().split_whitespace().next().unwrap().parse().unwrap();
    assert!(peak < 100 * 1024, "{peak} KiB");
}
