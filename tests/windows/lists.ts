// What `npm run check:windows` leaves out, and why. A Rust test is named by its suite and the start of its name.

interface Unsupported {
  reason: string;
  tests?: string[];
  /** By their names in `tests/cases`. */
  cases?: string[];
}

/** On a real Windows, `npm test` includes them all. */
export const UNSUPPORTED: Unsupported[] = [
  {
    reason: "Wine 8 makes no symbolic link and no junction.",
    tests: [
      "cli/cli configuration::the_first_message_has_the_guidance",
      "cli/cli windows::a_junction_leads",
      "engine/toolbox run::installs_go_through",
    ],
    cases: [
      "Rules.md through a linked folder",
      "a copied folder has the edit before it",
      "a dangling link out of the project",
      "a folder is deleted whole",
      "a folder link out of the project",
      "a link moved so that it leads out",
      "a link out of the project",
      "a link that leaves and comes back",
      "a link to .git asks",
      "a loop of links",
      "a secret under another name",
      "a skill linked from outside the project is listed or named",
      "a symlink stays a symlink",
      "deleting a link leaves its target",
      "the folder above linked rules is not moved",
      "what a secret's link leads to is secret",
    ],
  },
  {
    reason: "Wine has no alternate streams and no access lists.",
    tests: ["cli/cli windows::an_edited_file_keeps_its_streams"],
  },
  {
    reason: "Wine 8 cannot give the real path of a folder if that has over 260 characters.",
    tests: ["cli/cli windows::a_project_at_a_long_path"],
  },
  {
    reason: "Wine keeps no time of birth, by which an empty folder is told from the one that it replaced.",
    tests: ["engine/engine configuration::an_open_chat_does_nothing"],
  },
  {
    reason: "Node's `fetch` cannot connect under Wine 8, so no SDK reaches an HTTP server.",
    tests: [
      "cli/agent vendors::the_vendors_sdks_read",
      "cli/mcp as_server::an_approval_sends_progress",
      "cli/mcp as_server::the_conformance_scenarios",
      "cli/mcp as_server::the_sdk_uses_the_tools_over_http",
      "cli/mcp connector::",
      "cli/mcp giving_up::over_http",
      "cli/mcp login::the_conformance_scenarios",
      "cli/mcp relay::the_snippet_connects",
    ],
  },
  {
    reason:
      "In code page 437, Wine 8's own server often dies when the TypeScript server starts. The cause is not known.",
    tests: [
      "code/code servers::a_running_typescript_server",
      "code/code servers::only_a_trusted_projects_own_typescript",
      "code/code servers::typescript_has_right_columns",
      "engine/code_and_web code::a_servers_answers_leave_out",
      "engine/code_and_web code::a_type_error_that_an_edit_adds",
    ],
  },
  {
    reason: "They need git, and the check installs none for Windows.",
    tests: [
      "cli/agent acp::the_editors_mcp_servers",
      "cli/agent headless::commit_makes",
      "cli/agent headless::commit_needs",
      "cli/agent headless::commit_obeys",
      "cli/agent long_work::a_review_is_made",
      "cli/cli commands::git_diff_runs",
      "cli/cli doctor::a_data_folder_that_cannot",
      "cli/cli doctor::optional_things",
      "engine/engine every_tool::a_deny_rule_that_is_added",
      "engine/engine tasks::a_commit_holds",
      "engine/engine tasks::each_request_is_a_task",
      "engine/toolbox first_message::it_gives_the_branch",
      "engine/toolbox git::",
      "engine/toolbox project::a_review_hands_over",
      "engine/toolbox project::a_sound_project",
    ],
  },
  {
    reason: "They need Cargo or bash, and the check installs neither for Windows.",
    tests: [
      "engine/toolbox first_message::it_gives_the_test_command",
      "engine/toolbox run::a_command_that_an_earlier_change",
      "engine/toolbox run::a_monorepo",
      "engine/toolbox run::files_run_with",
    ],
  },
];

/** These run again in code page 936: those that read a program's output or guess an encoding, and one through every door. */
export const CODE_PAGE_TESTS = [
  "cli/cli cases::encodings",
  "cli/cli doors::one_scenario",
  "cli/cli powershell::",
  "cli/cli windows::a_failure_has_its_status",
  "cli/cli windows::an_old_program",
  "cli/cli windows::output_is_read",
  "cli/mcp as_client::server_everything_works_over_stdio",
  "engine/toolbox nearby::",
  "engine/toolbox run::",
  "files/src ",
  "process/src ",
];
