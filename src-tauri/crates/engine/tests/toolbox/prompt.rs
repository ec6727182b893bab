use codedrop_engine::Options;
use codedrop_engine::view::Mode;
use codedrop_protocol::prompt::{Briefing, Context, Request, first_message};
use codedrop_protocol::{Class, Declaration};

use crate::bench::{Bench, holds, repository_file};

fn before_the_tree(message: &str) -> usize {
    message.find("Its files:").unwrap()
}

#[test]
fn the_first_message_lists_every_tool_in_under_8_kb() {
    let bench = Bench::new(&[]);
    let message = bench.engine.prompt(&bench.project, "").unwrap();
    let size = before_the_tree(&message);
    println!("{size} bytes before the tree");
    assert!(size < 8000, "{size}");
    for tool in codedrop_tools::listed(Mode::Default) {
        let is_listed = message.contains(&format!("\n- {}(", tool.name));
        assert_eq!(is_listed, !["task", "mcp_help"].contains(&tool.name.as_str()), "{}", tool.name);
    }
}

#[test]
fn many_skills_and_mcp_tools_keep_it_under_12_kb() {
    let skills = (0..300).map(|number| (format!("skill-{number}"), "很长的描述".repeat(200))).collect();
    let mcp =
        |number: usize| Declaration::new(&format!("mcp__server{}__tool_{number}", number % 9), Class::Action, "SCHEMA");
    let briefing = Briefing {
        context: &Context { skills, ..Context::default() },
        tools: &codedrop_tools::listed(Mode::Default),
        mcp_tools: &(0..900).map(mcp).collect::<Vec<_>>(),
        plan_mode: false,
        handover: None,
        request: &Request::default(),
        conversation: None,
    };
    let message = first_message(&briefing, usize::MAX);
    let size = before_the_tree(&message);
    println!("{size} bytes before the tree");
    assert!(size < 12_000, "{size}");
    holds(&message, &["- server8: tool_8, ", "- skill-0: ", " more"], &["SCHEMA"]);
}

#[test]
fn plan_mode_keeps_the_reads() {
    let bench = Bench::with(Options { mode: Some(Mode::Plan), ..Options::default() }, &[("AGENTS.md", "Use tabs.")]);
    let names: Vec<_> =
        bench.engine.tools_for(&bench.conversation).unwrap().into_iter().map(|tool| tool.name).collect();
    holds(
        &names.join(" "),
        &["git_status", "git_diff", "git_log", "review_changes"],
        &["git_commit", "run_tests", "write_file"],
    );
    holds(&bench.engine.project_context(&bench.conversation).unwrap(), &["Use tabs.", "项目 one"], &["```codedrop"]);
}

#[test]
fn the_manual_has_the_current_tool_table() {
    let row = |tool: &codedrop_tools::Tool| {
        let tool = &tool.declaration;
        let aliases: String = tool.aliases.iter().map(|alias| format!(" Also answers to `{alias}`.")).collect();
        let arguments = if tool.args.is_empty() { String::new() } else { format!("`{}`", tool.signature()) };
        let kind = match tool.class {
            Class::Read => "read",
            Class::Change => "change",
            Class::Command => "command",
            Class::Action => "action",
        };
        format!("| `{}` | {arguments} | {kind} | {}{aliases} |\n", tool.name, tool.about.replace('|', "\\|"))
    };
    let heading = "| Tool | Arguments | Kind | Does |\n|---|---|---|---|\n";
    let path = repository_file("docs/tools.md");
    let page = std::fs::read_to_string(&path).unwrap().replace("\r\n", "\n");
    let (before, rest) = page.split_once(heading).unwrap();
    let after: String = rest.split_inclusive('\n').skip_while(|line| line.starts_with('|')).collect();
    let current = format!("{before}{heading}{}{after}", codedrop_tools::all().iter().map(row).collect::<String>());
    if std::env::var_os("CODEDROP_UPDATE").is_some() {
        std::fs::write(&path, &current).unwrap();
    } else {
        assert!(page == current, "docs/tools.md is out of date: set CODEDROP_UPDATE=1");
    }
}
