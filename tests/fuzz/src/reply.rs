//! Any text is a reply: its calls are found in order, and content in a fence of ours comes back as it was.
#![no_main]

use codedrop_protocol::{fenced, parse};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    let tools: Vec<_> = codedrop_tools::all().iter().map(|tool| &tool.declaration).collect();
    let calls = parse(&text, &tools).calls;
    assert!(calls.is_sorted_by_key(|found| found.block));
    for call in calls.into_iter().filter_map(|found| found.call.ok()) {
        call.summary();
    }

    let content = format!("{text}\n");
    let reply = format!("```codedrop\ntool: create_file\npath: a.txt\n```\n{}\n", fenced(&content));
    let calls = parse(&reply, &tools).calls;
    assert_eq!(calls.len(), 1);
    assert_eq!(calls[0].call.as_ref().map(|call| call.required("content")), Ok(content.as_str()));
});
