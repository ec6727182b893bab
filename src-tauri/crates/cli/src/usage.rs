//! Help and usage errors in the user's language. Clap words its own part of them in English alone.

use std::error::Error;
use std::io::Write;
use std::num::{IntErrorKind, ParseIntError};

use clap::builder::Styles;
use clap::error::{ContextKind, ErrorKind};
use codedrop_words::{is_chinese, t};

use crate::render::visible;

/// Shows the help, the version or the mistake that `error` stands for, and ends the process.
pub fn exit(error: &clap::Error) -> ! {
    if !is_chinese() {
        error.exit();
    }
    let text = match error.kind() {
        ErrorKind::DisplayHelp | ErrorKind::DisplayVersion | ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand => {
            translated(error.render().ansi().to_string())
        }
        _ => mistake(error).unwrap_or_else(|| translated(error.render().ansi().to_string())),
    };
    let _ =
        if error.use_stderr() { write!(anstream::stderr(), "{text}") } else { write!(anstream::stdout(), "{text}") };
    std::process::exit(error.exit_code())
}

/// `text` with clap's fixed phrases replaced. A phrase comes before any that is a part of it.
fn translated(text: String) -> String {
    let phrases = [
        ("error:", t!("usage.error")),
        ("Usage:", t!("usage.usage")),
        ("Commands:", t!("usage.commands")),
        ("Arguments:", t!("usage.arguments")),
        ("Options:", t!("usage.options")),
        ("[default: ", t!("usage.default")),
        ("[possible values: ", t!("usage.values")),
        ("Print this message or the help of the given subcommand(s)", t!("usage.help_command")),
        ("Print help for the subcommand(s)", t!("usage.help_command")),
        ("Print help (see more with '--help')", t!("usage.short_help")),
        ("Print help (see a summary with '-h')", t!("usage.long_help")),
        ("Print help", t!("usage.help")),
        ("Print version", t!("usage.version")),
    ];
    let text = match text.split_once("For more information, try") {
        Some((before, _)) => format!("{before}{}\n", t!("usage.more")),
        None => text,
    };
    phrases.iter().fold(text, |text, (english, own)| text.replace(english, own))
}

/// `None` for an error that brings its own sentence.
fn mistake(error: &clap::Error) -> Option<String> {
    let part = |kind| error.get(kind).map(|part| visible(&part.to_string())).filter(|part| !part.is_empty());
    let argument = part(ContextKind::InvalidArg);
    let value = part(ContextKind::InvalidValue);
    let what = match (error.kind(), argument, value) {
        (ErrorKind::InvalidSubcommand, ..) => t!("usage.unknown_command", name = part(ContextKind::InvalidSubcommand)?),
        (ErrorKind::InvalidUtf8, ..) => t!("usage.not_unicode"),
        (ErrorKind::UnknownArgument, Some(argument), _) => t!("usage.unknown_argument", argument),
        (ErrorKind::MissingRequiredArgument, Some(argument), _) => t!("usage.missing_argument", argument),
        (ErrorKind::InvalidValue, Some(argument), None) => t!("usage.missing_value", argument),
        (ErrorKind::TooManyValues, Some(argument), Some(value)) => t!("usage.extra_value", argument, value),
        (ErrorKind::InvalidValue | ErrorKind::ValueValidation, Some(argument), value) => {
            t!("usage.invalid_value", argument, value = value.unwrap_or_default())
        }
        (ErrorKind::ArgumentConflict, Some(argument), _) => match part(ContextKind::PriorArg)? {
            other if other == argument => t!("usage.repeated", argument),
            other => t!("usage.conflict", argument, other),
        },
        _ => return None,
    };
    // Only numbers are validated beyond a list of values.
    let number = error.source().map(|detail| match detail.downcast_ref().map(ParseIntError::kind) {
        Some(IntErrorKind::Zero) => t!("usage.above_zero"),
        Some(IntErrorKind::Empty | IntErrorKind::InvalidDigit) => t!("usage.number"),
        _ => t!("usage.out_of_range", detail),
    });
    let values = part(ContextKind::ValidValue).map(|values| t!("usage.valid_values", values));
    let similar = [ContextKind::SuggestedSubcommand, ContextKind::SuggestedArg, ContextKind::SuggestedValue];
    let similar = similar.into_iter().find_map(part).map(|similar| t!("usage.similar", similar));
    let request = (error.kind() == ErrorKind::InvalidSubcommand && error.get(ContextKind::Suggested).is_some())
        .then(|| t!("usage.lone_word"));
    let hints: String =
        [number, values, similar, request].into_iter().flatten().map(|hint| format!("  {hint}\n")).collect();
    let usage = part(ContextKind::Usage).map(|usage| translated(usage) + "\n\n").unwrap_or_default();
    let red = *Styles::default().get_error();
    Some(format!("{red}{}{red:#} {what}\n{hints}\n{usage}{}\n", t!("usage.error"), t!("usage.more")))
}
