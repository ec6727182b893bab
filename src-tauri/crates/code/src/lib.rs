//! The symbol index and language servers.
