//! The API-model loop.
