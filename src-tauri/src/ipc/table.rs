// Every command that a window may call. `mod.rs` includes this file to make the dispatch, and
// `crates/bridge/tests/typescript.rs` includes it to write `ui/src/ipc/commands.ts` and the types that go with it.
//
// A row is `name(arguments) -> Output = body;`. The body gives a `Result<Output>`, and runs on a thread that may wait.

/// A folder of the app's own that a window can have shown in the file manager.
#[derive(serde::Deserialize, ts_rs::TS)]
#[serde(rename_all = "lowercase")]
pub enum Folder {
    Extension,
    Data,
    Logs,
}

/// One of the user's programs, in which a window can have a project's path opened.
#[derive(Clone, Copy, serde::Deserialize, ts_rs::TS)]
#[serde(rename_all = "lowercase")]
pub enum Opener {
    Editor,
    Files,
    Terminal,
}

/// What the user has ticked and typed on a question. Only the dialog knows its form.
#[derive(serde::Serialize, serde::Deserialize, ts_rs::TS)]
#[ts(type = "unknown")]
pub struct StoredDraft(serde_json::Value);

commands! {
    |engine, app, window|

    // The app
    status() -> AppStatus = Ok(shell::status(app, engine));
    set_bridge(on: bool) -> () = block_on(switch::turn(app, on));
    preferences() -> Preferences = engine.preferences();
    set_preferences(preferences: Preferences) -> () = shell::set_preferences(app, engine, preferences);
    starts_at_login() -> bool = login::is_on(app);
    set_start_at_login(on: bool) -> () = login::turn(app, on);
    checkup() -> Checkup = Ok(shell::checkup(app, engine));
    clients() -> Vec<Client> = engine.clients();
    revoke_client(id: String) -> () = engine.revoke_client(&id);
    reveal(folder: Folder) -> () = shell::reveal(app, engine, folder);
    quit() -> () = { app.exit(0); Ok(()) };

    // Questions
    approvals() -> Vec<ApprovalHead> = Ok(engine.approvals());
    approval(id: String) -> Approval = engine.approval(&id);
    answer(id: String, revision: u64, answer: Answer) -> () = engine.answer(&id, revision, answer);
    proposed_text(id: String, path: String) -> ProposedText = engine.proposed_text(&id, &path);
    draft(id: String) -> Option<StoredDraft> = Ok(engine.draft(&id)?.map(StoredDraft));
    keep_draft(id: String, draft: StoredDraft) -> () = engine.keep_draft(&id, draft.0);
    show_approval(id: String) -> () = { block_on(dialog::focus(app, id)); Ok(()) };
    /// Gives the approval that the user last asked to see, once.
    wanted_approval() -> Option<String> = Ok(block_on(dialog::take_wanted(app)));
    /// Closes the dialog and leaves its questions waiting.
    postpone() -> () = window.close().map_err(unexpected);

    // Tasks
    tasks(project: String, search: String, before: Option<i64>, limit: usize) -> Vec<Task> =
        engine.tasks(&project, &search, before, limit);
    task_detail(id: String) -> TaskDetail = engine.task_detail(&id);
    task_activity(id: String, before: Option<i64>, limit: usize) -> Vec<Activity> =
        engine.task_activity(&id, before, limit);
    task_of_change(change: ChangeId) -> Option<String> = engine.task_of_change(change);
    /// Gives the task that the user last asked to see, once.
    wanted_task() -> Option<Task> = crate::tasks::take_wanted(app).map(|id| engine.task(&id)).transpose();
    open_chat(task: String) -> () = shell::open_chat(app, engine, &task);
    preview_take_back(task: String, request: TakeBack) -> TakeBackPreview<ChangedBy> =
        engine.preview_take_back(&task, &request);
    take_back(task: String, request: TakeBack) -> ChangeSummary = engine.take_back(&task, &request);
    propose_task_commit(task: String) -> TaskCommit = engine.propose_task_commit(&task);
    commit_task(task: String, message: String, fingerprint: String) -> String =
        engine.commit_task(&task, &message, &fingerprint);

    // Conversations
    jobs(project: String) -> Vec<Job> = Ok(engine.jobs(&project));
    stop_job(id: String) -> () = engine.stop_job(&id);
    cancel_turn(id: String) -> Turn = engine.cancel_turn(&id);
    conversation(id: String) -> ConversationInfo = engine.conversation(&id);
    start_conversation(start: NewConversation) -> Opening = engine.start_conversation(Door::Paste, start);
    turns(conversation: String) -> Vec<Turn> = engine.turns(&conversation);
    withdraw_request(conversation: String, id: i64) -> String = engine.withdraw_request(&conversation, id);
    delivered(turn: String) -> Turn = engine.delivered(&turn);

    // Copy and paste
    paste_chat(project: String) -> Option<PasteChat> = engine.paste_chat(&project);
    start_paste(start: NewConversation) -> () = engine.start_paste(start);
    adopt_paste(conversation: String, made: Option<PasteMessage>) -> () = engine.adopt_paste(&conversation, made);
    write_paste(project: String, request: String) -> () = engine.write_paste(&project, &request);
    paste_copied(project: String, message: PasteMessage) -> () = engine.paste_copied(&project, message);
    paste_reply(project: String, text: String, again: bool) -> Pasted = engine.paste_reply(&project, text, again);
    end_paste(project: String) -> () = engine.end_paste(&project);

    // Backups and the trash
    changes(project: String, before: Option<ChangeId>, limit: usize) -> Vec<ChangeSummary> =
        engine.changes(&project, before, limit);
    change(project: String, id: ChangeId) -> ChangeDetail = engine.change(&project, id);
    preview_rewind(project: String, rewind: Rewind) -> RewindPreview = engine.preview_rewind(&project, &rewind);
    rewind(project: String, rewind: Rewind, choice: RewindChoice) -> Vec<ChangeSummary> =
        engine.rewind(&project, &rewind, &choice);
    versions(project: String, path: String) -> Vec<FileVersion> = engine.versions(&project, &path);
    backed_up_paths(project: String, containing: String, limit: usize) -> Vec<String> =
        engine.backed_up_paths(&project, &containing, limit);
    preview_version(project: String, path: String, hash: String) -> Vec<FileDiff> =
        engine.preview_version(&project, &path, &hash);
    restore_version(project: String, path: String, hash: String) -> () = engine.restore_version(&project, &path, &hash);
    usage(project: String) -> Usage = engine.usage(&project);
    trash(project: String) -> Vec<TrashItem> = engine.trash(&project);
    preview_trash(project: String, item: String) -> Vec<FileDiff> = engine.preview_trash(&project, &item);
    restore_trash(project: String, item: String, to: Option<String>) -> () =
        engine.restore_trash(&project, &item, to.as_deref());
    empty_trash(project: String, item: Option<String>) -> () = engine.empty_trash(&project, item.as_deref());

    // Permissions
    permissions(project: String) -> Permissions = engine.permissions(&project);
    set_mode(project: String, mode: Option<Mode>) -> () = engine.set_mode(&project, mode);
    sandbox_obstacle(project: String) -> Option<SandboxObstacle> = engine.sandbox_obstacle(&project);
    add_rule(project: String, verdict: Verdict, rule: String) -> () = engine.add_rule(&project, verdict, &rule);
    remove_rule(project: String, id: i64) -> () = engine.remove_rule(&project, id);
    config_warnings(project: String) -> Vec<WordedWarning> = shell::config_warnings(engine, &project);
    confirm_rule(project: String, rule: String) -> () = engine.confirm_rule(&project, &rule);
    check_command(project: String) -> CheckCommand = engine.check_command(&project);
    set_check_command(project: String, line: Option<String>) -> () = engine.set_check_command(&project, line.as_deref());
    trust(project: String, fingerprint: String) -> () = engine.trust(&project, &fingerprint);
    distrust(project: String) -> () = engine.distrust(&project);
    explain(project: String, trial: Trial) -> Decision = engine.explain(&project, &trial);

    // Projects
    projects() -> Vec<Project> = engine.projects();
    /// Adds the folder that the user picks. A window never names the path of a new project.
    pick_project() -> Option<Project> = shell::pick_project(window, engine);
    /// Adds a project in which only the terminal has worked.
    offer_project(id: String) -> Project = engine.add_project(Path::new(&engine.project(&id)?.root));
    remove_project(id: String) -> () = engine.remove_project(&id);
    try_sample() -> Project = engine.try_sample();
    open_in(program: Opener, project: String, path: String) -> () =
        launcher::open(app, program, &engine.locate(&project, &path)?, &engine.preferences()?.editor);

    // The connector
    connector_status() -> Option<ConnectorStatus> = Ok(connector::status(app));
    start_connector(project: String) -> () = connector::start(app, engine, project);
    stop_connector() -> () = { connector::stop(app); Ok(()) };
    set_connector_address(address: String) -> () = connector::set_address(app, &address);
    has_cloudflared() -> bool = Ok(cloudflared::is_installed(engine.data_dir()));
    start_cloudflared() -> () = connector::start_tunnel(app, engine);
    revoke_connector_client(name: String) -> () = connector::revoke(app, &name);

    // MCP servers, previews and the terminal agent's model
    mcp_servers(project: String) -> Vec<McpServer> = engine.mcp_servers(&project);
    restart_mcp_server(project: String, name: String) -> () = engine.restart_mcp_server(&project, &name).map(drop);
    /// Opens the server's page in the browser, and ends when the user has signed in there.
    sign_in_to_mcp_server(project: String, name: String) -> () = shell::sign_in(app, engine, &project, &name);
    sign_out_of_mcp_server(project: String, name: String) -> () = engine.sign_out_of_mcp_server(&project, &name);
    mcp_snippet(project: String) -> String = engine.mcp_snippet(&project);
    previews(project: String) -> Vec<Preview> = Ok(engine.previews(&project));
    stop_preview(project: String) -> () = { engine.stop_preview(&project); Ok(()) };
    open_preview(project: String, url: String) -> () = shell::open_preview(app, engine, &project, &url);
    model_settings() -> ModelSettings = engine.model_settings();
    set_model_settings(settings: ModelSettings, key: Option<String>) -> () =
        engine.set_model_settings(&settings, key.as_deref()).map(drop);
}
