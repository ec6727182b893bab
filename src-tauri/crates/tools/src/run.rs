//! Commands and background jobs.

use codedrop_protocol::{Arg, ArgKind, Call, Class, Declaration};

use crate::{Effect, Plan, Planned, Refusal, Run, Tool, folder_arg};

const MOST_LINE_BYTES: usize = 64 * 1024;

pub(crate) fn tools() -> Vec<Tool> {
    let job = || Arg::required("job", ArgKind::Path).also(&["id", "job_id"]);
    vec![
        Tool {
            declaration: Declaration::new(
                "run_command",
                Class::Command,
                "Runs a shell command in the folder `path`. `timeout` is in seconds: 30 by default, 600 at most. \
                 Use `background: true` for a server. Errors are in the output already; plain commands need less approval.",
            )
            .alias("run_shell")
            .arg(Arg::required("command", ArgKind::Text).also(&["cmd"]))
            .arg(folder_arg())
            .arg(Arg::optional("timeout", ArgKind::Integer))
            .arg(Arg::optional("background", ArgKind::Flag)),
            plan: Plan::Command(run_command),
        },
        Tool {
            declaration: Declaration::new("job_output", Class::Read, "Reads on in the output of a background job or a long command.")
                .arg(job())
                .arg(Arg::optional("offset", ArgKind::Integer)),
            plan: Plan::Effect(|call| Ok(Effect::ReadJob { job: call.required("job").into(), offset: call.integer("offset") })),
        },
        Tool {
            declaration: Declaration::new("job_stop", Class::Action, "Ends a background job.").arg(job()),
            plan: Plan::Effect(|call| Ok(Effect::StopJob { job: call.required("job").into() })),
        },
    ]
}

fn run_command(call: &Call) -> Planned<Run> {
    let line = call.required("command").replace("\r\n", "\n").trim_matches([' ', '\t', '\n']).to_owned();
    if line.is_empty() || line.contains('\0') {
        return Err(Refusal::error(
            "`command` is empty or holds a NUL character. Send the command line as plain text.",
        ));
    } else if line.len() > MOST_LINE_BYTES {
        return Err(Refusal::error("`command` has more than 64 KB. Write it to a script, and run that."));
    }
    Ok(Run {
        line,
        folder: call.text("path").unwrap_or(".").into(),
        timeout: call.integer("timeout"),
        background: call.flag("background"),
    })
}
