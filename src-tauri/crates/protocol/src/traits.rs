//! What a tool says of itself. Outside the `tools` crate, code reads these and never a tool's name.

/// Who is told of a tool.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Audience {
    /// A web chat, which writes its calls as text.
    Chat,
    /// An API model.
    Agent,
    /// An API model's read-only helper. It cannot call a tool that it is not told of.
    Subagent,
    McpClient,
}

impl Audience {
    pub const ALL: &'static [Self] = &[Self::Chat, Self::Agent, Self::Subagent, Self::McpClient];
    /// For a tool that would let a subagent leave its bounds, or start other subagents without end.
    pub const NO_SUBAGENT: &'static [Self] = &[Self::Chat, Self::Agent, Self::McpClient];
}

/// A fact about a tool, beyond its [`Class`](crate::Class).
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Trait {
    /// Nearly every request needs it, so the prompt describes it in full.
    Core,
    /// It changes something, but loses nothing.
    Additive,
    /// It may reach beyond the project: the network, or whatever a program does.
    OpenWorld,
    /// It is listed in plan mode although it is no read, since some of its calls only read.
    ListedInPlanMode,
    /// It is not listed in plan mode although it is a read.
    UnlistedInPlanMode,
    /// It keeps the model's notes, whose file it changes like an ordinary one.
    KeepsMemory,
    /// It is work for a model, and is listed only where there is one. Such calls in one reply run at once.
    Delegates,
    /// A patch that comes with no call is its content.
    AppliesPatches,
    /// A section that comes with no call and has nothing to search for is its content.
    CreatesFiles,
    /// It names a job, which only the process that started it has.
    NamesJob,
    /// Its result holds an address for the user to open.
    GivesAddress,
    /// With its main argument alone it takes no longer than handing it to another thread would.
    Quick,
    /// It runs the project's tests, so its status says whether they pass.
    RunsTests,
}
