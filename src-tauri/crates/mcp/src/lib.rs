//! The client for the user's MCP servers.
