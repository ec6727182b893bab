//! MCP in both roles, against the official servers and clients, and against servers that misbehave.

#![allow(clippy::unwrap_used)]

mod as_client;
mod as_server;
mod bench;
mod configuration;
mod connector;
mod giving_up;
mod login;
mod relay;
mod sdk;
mod unruly;
