//! Skills, subagents and slash commands.
