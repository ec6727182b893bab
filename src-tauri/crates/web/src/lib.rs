//! Fetching, address rules and previews.
