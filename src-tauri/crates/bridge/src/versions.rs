//! Each side tells its version in a header, which a release that knows nothing of it passes over.

use axum::http::{HeaderMap, HeaderValue};
use axum::response::Response;
use codedrop_engine::VERSION;
use codedrop_engine::view::{ErrorCode, Fit};

use crate::failure::Failure;

pub(crate) async fn stamp(mut response: Response) -> Response {
    response.headers_mut().insert("codedrop-version", HeaderValue::from_static(VERSION));
    response
}

pub(crate) fn of_extension(headers: &HeaderMap) -> Option<String> {
    headers.get("codedrop-extension")?.to_str().ok().map(String::from)
}

/// A caller that tells no version is served.
pub(crate) fn admit(extension: Option<&str>) -> Result<(), Failure> {
    match extension.filter(|version| Fit::of(version) == Some(Fit::TooOld)) {
        Some(version) => Err(Failure::new(
            ErrorCode::ExtensionOutdated,
            format!("Version {version} of the extension is too old for CodeDrop {VERSION}. Update the extension."),
        )),
        None => Ok(()),
    }
}
