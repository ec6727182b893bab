//! The images that calls gave, from the call until its door takes them. They are in no turn's record.

use std::collections::HashMap;

use base64::prelude::*;
use parking_lot::Mutex;

/// The largest image that goes to a model.
pub const MAX_IMAGE_BYTES: u64 = 5 << 20;
/// The most images in one request, or in the results of one turn.
pub const MAX_IMAGES: usize = 10;
const KINDS: [&str; 4] = ["image/png", "image/jpeg", "image/gif", "image/webp"];

/// `bytes` as a `data:` address, if they are an image that models take.
pub fn image_address(bytes: &[u8]) -> Option<String> {
    let kind = infer::get(bytes)?.mime_type();
    let is_taken = KINDS.contains(&kind) && bytes.len() as u64 <= MAX_IMAGE_BYTES;
    is_taken.then(|| format!("data:{kind};base64,{}", BASE64_STANDARD.encode(bytes)))
}

#[derive(Default)]
pub(crate) struct Images {
    by_turn: Mutex<HashMap<String, Vec<String>>>,
}

impl Images {
    /// Gives whether `bytes` will go with the turn's results.
    pub fn add(&self, turn: &str, bytes: &[u8]) -> bool {
        let Some(address) = image_address(bytes) else { return false };
        let mut by_turn = self.by_turn.lock();
        let images = by_turn.entry(turn.into()).or_default();
        let has_room = images.len() < MAX_IMAGES;
        images.extend(has_room.then_some(address));
        has_room
    }

    pub fn take(&self, turn: &str) -> Vec<String> {
        self.by_turn.lock().remove(turn).unwrap_or_default()
    }
}
