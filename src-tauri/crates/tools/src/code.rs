//! Symbols and language servers.

use codedrop_protocol::{Arg, ArgKind, Call, Class, Declaration};

use crate::{Effect, Plan, Planned, Refusal, Tool, path_arg};

const MAX_NAME_BYTES: usize = 400;

pub enum Query {
    Index,
    Search {
        query: String,
    },
    /// The source of each definition of a name, in one file if `path` is given.
    Context {
        name: String,
        path: Option<String>,
    },
    At {
        about: About,
        spot: Spot,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum About {
    Definition,
    References,
    Type,
    Documentation,
}

/// A name in a file, as the model gave it. It has a `symbol`, or a `line` and a `column`.
pub struct Spot {
    pub path: String,
    pub line: Option<usize>,
    pub column: Option<usize>,
    pub symbol: Option<String>,
}

pub(crate) fn tools() -> Vec<Tool> {
    let tool = |declaration, plan| Tool { declaration, plan: Plan::Effect(plan) };
    let read = |name, about: &str| Declaration::new(name, Class::Read, about);
    let pointed = |name, about| {
        read(name, &format!("{about} Give `line` with `symbol` (the name) or `column`; both count from 1."))
            .arg(path_arg())
            .arg(Arg::optional("line", ArgKind::Integer))
            .arg(Arg::optional("column", ArgKind::Integer).also(&["col", "character"]))
            .arg(Arg::optional("symbol", ArgKind::Path).also(&["name"]))
    };
    vec![
        tool(read("index_codebase", "Counts the symbols by language. The index builds and updates by itself."), |_| {
            Ok(Effect::Code(Query::Index))
        }),
        tool(
            read(
                "search_symbols",
                "Finds classes, functions and the like by name. A part will do; `Cart.add` looks in `Cart`.",
            )
            .arg(Arg::required("query", ArgKind::Path).also(&["name", "symbol", "pattern"])),
            |call| Ok(Effect::Code(Query::Search { query: name(call, "query")? })),
        ),
        tool(
            read("get_symbol_context", "Shows the source of a symbol's definition. `name` may be `Cart.add`.")
                .arg(Arg::required("name", ArgKind::Path).also(&["symbol", "symbol_name", "query"]))
                .arg(Arg { required: false, ..path_arg() }),
            |call| {
                Ok(Effect::Code(Query::Context { name: name(call, "name")?, path: call.text("path").map(Into::into) }))
            },
        ),
        tool(pointed("go_to_definition", "Finds where a name is defined."), |call| at(call, About::Definition)),
        tool(pointed("find_references", "Finds where a name is used."), |call| at(call, About::References)),
        tool(pointed("get_type_info", "Gives a name's type or signature."), |call| at(call, About::Type)),
        tool(pointed("get_docstring", "Gives a name's documentation."), |call| at(call, About::Documentation)),
    ]
}

fn name(call: &Call, key: &str) -> Planned<String> {
    match call.required(key).trim() {
        name if name.is_empty() || name.len() > MAX_NAME_BYTES || name.contains(char::is_control) => {
            Err(Refusal::error(format!(
                "`{key}` must be one name, such as `total` or `Cart.total`. For text, use search_files."
            )))
        }
        name => Ok(name.into()),
    }
}

fn at(call: &Call, about: About) -> Planned<Effect> {
    let [line, column] = ["line", "column"].map(|key| call.integer(key).map(|number| number as usize));
    let symbol = call.text("symbol").map(|_| name(call, "symbol")).transpose()?;
    if line == Some(0) || column == Some(0) && symbol.is_none() {
        return Err(Refusal::error("`line` and `column` count from 1."));
    } else if symbol.is_none() && (line.is_none() || column.is_none()) {
        return Err(Refusal::error("Give `line`, and either `symbol` (the name as it is written there) or `column`."));
    }
    Ok(Effect::Code(Query::At { about, spot: Spot { path: call.required("path").into(), line, column, symbol } }))
}
