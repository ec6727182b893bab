//! Words for what the doctor finds. The app shows these too, so that both say the same.

use std::path::MAIN_SEPARATOR;

use codedrop_engine::VERSION;
use codedrop_engine::view::{Check, CheckState, Checkup, Finding, Fit, ModelSource, Topic};

use crate::{local_time, sandbox};

/// What was found, and what to do about it.
type Words = (String, Option<String>);

/// The findings in words, one by one and as a text that can be pasted into a bug report.
pub fn checkup(findings: Vec<Finding>) -> Checkup {
    let check = |finding: Finding| {
        let (topic, state) = finding.standing();
        let (summary, remedy) = words(&finding);
        let summary = shareable(&summary);
        let remedy = remedy.as_deref().map(shareable);
        Check { topic, state, title: title(topic), summary, remedy, finding }
    };
    let checks: Vec<_> = findings.into_iter().map(check).collect();
    let count = checks.iter().filter(|check| check.state == CheckState::Failed).count();
    let conclusion = match count {
        0 => t!("doctor.failures.none"),
        1 => t!("doctor.failures.one"),
        _ => t!("doctor.failures.many", count),
    };
    let lines = checks.iter().map(|Check { state, title, summary, remedy, .. }| {
        let remedy = remedy.as_ref().map(|remedy| format!("        {remedy}\n")).unwrap_or_default();
        format!("{}{}\n{remedy}", label(*state), t!("error.caused", what = title, cause = summary))
    });
    let system = format!("{} {}", std::env::consts::OS, std::env::consts::ARCH);
    let text = format!("CodeDrop {VERSION} ({system})\n\n{}\n{conclusion}", lines.collect::<String>());
    Checkup { version: VERSION, system, ok: count == 0, conclusion, checks, text }
}

/// On one line, and without the user's name, which is in their home folder's.
fn shareable(text: &str) -> String {
    let home = std::env::home_dir().filter(|home| home.parent().is_some());
    let text = home.map_or(text.into(), |home| {
        text.replace(&format!("{}{MAIN_SEPARATOR}", home.display()), &format!("~{MAIN_SEPARATOR}"))
    });
    codedrop_protocol::one_line(&text, 1000)
}

/// Each is eight columns wide.
fn label(state: CheckState) -> String {
    match state {
        CheckState::Ok => t!("doctor.state.ok"),
        CheckState::Note => t!("doctor.state.note"),
        CheckState::Failed => t!("doctor.state.failed"),
    }
}

fn title(topic: Topic) -> String {
    match topic {
        Topic::Data => t!("doctor.topic.data"),
        Topic::Settings => t!("doctor.topic.settings"),
        Topic::Port => t!("doctor.topic.port"),
        Topic::Extension => t!("doctor.topic.extension"),
        Topic::Keychain => t!("doctor.topic.keychain"),
        Topic::Tray => t!("doctor.topic.tray"),
        Topic::Git => "Git".into(),
        Topic::Sandbox => t!("doctor.topic.sandbox"),
        Topic::Model => t!("doctor.topic.model"),
        Topic::LanguageServer => t!("doctor.topic.language_server"),
    }
}

fn place(source: &ModelSource) -> String {
    match source {
        ModelSource::Environment => t!("doctor.source.environment"),
        ModelSource::Project => t!("doctor.source.project"),
        ModelSource::User => t!("doctor.source.user"),
        ModelSource::Settings => t!("doctor.source.settings"),
    }
}

fn words(finding: &Finding) -> Words {
    use Finding::*;
    match finding {
        DataUsable { path } => (t!("doctor.data_usable", path), None),
        DataRebuilt { set_aside } => (t!("doctor.data_rebuilt"), Some(t!("doctor.data_rebuilt.remedy", set_aside))),
        DataNewer { cause } => (t!("doctor.data_newer", cause), Some(t!("doctor.data_newer.remedy"))),
        DataUnusable { cause } => (t!("doctor.data_unusable", cause), Some(t!("doctor.data_unusable.remedy"))),
        SettingsSound => (t!("doctor.settings_sound"), None),
        SettingsFaulty { cause } => (t!("doctor.settings_faulty", cause), Some(t!("doctor.settings_faulty.remedy"))),
        SettingsWarning { warning } => {
            (crate::config_warning(warning).text, warning.rule_to_confirm().map(|_| t!("confirm.remedy")))
        }
        PortFree { port } => (t!("doctor.port_free", port), Some(t!("doctor.port_free.remedy"))),
        PortServing { port, version } => (t!("doctor.port_serving", version, port), None),
        PortRival { port, version } => (t!("doctor.port_rival", version, port), Some(t!("doctor.port_rival.remedy"))),
        PortForeign { port } => (t!("doctor.port_foreign", port), Some(t!("doctor.port_foreign.remedy"))),
        PortUnusable { cause } => (t!("doctor.port_unusable", cause), Some(t!("doctor.port_unusable.remedy"))),
        ExtensionUnpaired => (t!("doctor.extension_unpaired"), Some(t!("doctor.extension_unpaired.remedy"))),
        ExtensionPaired { name, seen_at, version, fit } => {
            let name = name.clone().unwrap_or_else(|| t!("doctor.extension_unnamed"));
            let (standing, remedy) = extension(&name, version.as_deref().unwrap_or_default(), *fit);
            (
                seen_at.map_or(standing.clone(), |at| t!("doctor.extension_seen", standing, when = local_time(at))),
                remedy,
            )
        }
        KeychainOpen => (t!("doctor.keychain_open"), None),
        KeychainAbsent => (t!("doctor.keychain_absent"), Some(t!("doctor.keychain_absent.remedy"))),
        KeychainLocked => (t!("doctor.keychain_locked"), Some(t!("doctor.keychain_locked.remedy"))),
        KeychainSilent => (t!("doctor.keychain_silent"), Some(t!("doctor.keychain_silent.remedy"))),
        TrayAvailable => (t!("doctor.tray_available"), None),
        TrayNoDesktop => (t!("doctor.tray_no_desktop"), Some(t!("doctor.tray_no_desktop.remedy"))),
        TrayNoLibrary => (t!("doctor.tray_no_library"), Some(t!("doctor.tray_no_library.remedy"))),
        TrayNoHost => (t!("doctor.tray_no_host"), Some(t!("doctor.tray_no_host.remedy"))),
        GitFound { version } => (t!("doctor.git_found", version), None),
        GitMissing => (t!("doctor.git_missing"), Some(t!("doctor.git_missing.remedy"))),
        SandboxProven { program } => (t!("doctor.sandbox_proven", program), None),
        SandboxAbsent { obstacle, cause: printed } => {
            let absent = t!("doctor.sandbox_absent", cause = sandbox::cause(*obstacle));
            (format!("{absent} {printed}").trim_end().into(), Some(sandbox::remedy(*obstacle)))
        }
        ModelSet { model, address, source, key } => {
            let key =
                key.map_or_else(|| t!("doctor.model_no_key"), |source| t!("doctor.model_key", source = place(&source)));
            (t!("doctor.model_set", model, address, source = place(source), key), None)
        }
        ModelUnnamed { address, source } => {
            (t!("doctor.model_unnamed", address, source = place(source)), Some(t!("doctor.model_unnamed.remedy")))
        }
        ModelUnset => (t!("doctor.model_unset"), Some(t!("doctor.model_unset.remedy"))),
        ModelFaulty { cause } => (t!("doctor.model_faulty", cause), Some(t!("doctor.model_faulty.remedy"))),
        ServerFound { language, name } => (t!("doctor.server_found", language, name), None),
        ServerMissing { language, install } => {
            // This one comes from the system's packages, so there is no one command for it.
            let remedy = if install.contains("clangd") {
                t!("doctor.server_missing.clangd")
            } else {
                t!("doctor.server_missing.remedy", install)
            };
            (t!("doctor.server_missing", language), Some(remedy))
        }
        ServerUntrusted { language, name } => {
            (t!("doctor.server_untrusted", language, name), Some(t!("doctor.server_untrusted.remedy")))
        }
        ServerOff { language } => (t!("doctor.server_off", language), None),
        ServerFaulty { language, cause } => {
            (t!("doctor.server_faulty", language, cause), Some(t!("doctor.server_faulty.remedy")))
        }
    }
}

fn extension(name: &str, version: &str, fit: Option<Fit>) -> Words {
    match fit {
        None => (t!("doctor.extension_untold", name), Some(t!("doctor.extension_untold.remedy"))),
        Some(Fit::Same) => (t!("doctor.extension_same", name, version), None),
        Some(Fit::Older) => {
            (t!("doctor.extension_older", name, version, ours = VERSION), Some(t!("doctor.extension_update")))
        }
        Some(Fit::TooOld) => {
            (t!("doctor.extension_too_old", name, version, ours = VERSION), Some(t!("doctor.extension_update")))
        }
        Some(Fit::Newer) => {
            (t!("doctor.extension_newer", name, version, ours = VERSION), Some(t!("doctor.extension_newer.remedy")))
        }
    }
}
