//! Describes on demand the tools that a chat's first message only names.

use codedrop_protocol::{Arg, ArgKind, Audience, Call, Class, Declaration, Output, Trait, one_line};

use crate::read::reading;
use crate::{Effect, Plan, Planned, Refusal, Tool};

pub(crate) fn tools() -> Vec<Tool> {
    let about = "Describes a tool that is listed without a description. Most need none.";
    let declaration = Declaration::new("tool_help", Class::Read, about)
        .with(Trait::Core)
        .only_for(&[Audience::Chat])
        .arg(Arg::required("name", ArgKind::Path));
    vec![Tool { declaration, plan: Plan::Effect(describe) }]
}

fn describe(call: &Call) -> Planned<Effect> {
    let name = call.required("name");
    let Some(Tool { declaration: tool, .. }) = crate::find(name) else {
        return Err(Refusal::error(format!("No tool is named `{}`. Use a name from the list.", one_line(name, 80))));
    };
    let said = format!("{}({}): {}\n{}", tool.name, tool.signature(), tool.about, tool.example());
    reading(Vec::new(), |_| Ok(Output::from(said)))
}
