//! What a server has shown that it does not take. Each refusal costs one request, once in a run.

use codedrop_engine::model::Api;

/// Something in a request that the work can do without.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Feature {
    StreamOptions,
    /// The limit on output under its older name.
    MaxTokens,
    CacheKey,
    CacheMarks,
    EncryptedReasoning,
    ReasoningSummary,
}

/// The words by which a refusal names each.
const SIGNS: [(&str, Feature); 8] = [
    ("stream_options", Feature::StreamOptions),
    ("max_completion_tokens", Feature::MaxTokens),
    ("prompt_cache_key", Feature::CacheKey),
    ("cache_control", Feature::CacheMarks),
    ("encrypted content", Feature::EncryptedReasoning),
    ("encrypted_content", Feature::EncryptedReasoning),
    ("reasoning.summary", Feature::ReasoningSummary),
    ("reasoning summaries", Feature::ReasoningSummary),
];
const SIGNS_OF_RESPONSES: [&str; 2] = ["/responses", "responses api"];

#[derive(Clone)]
pub(super) struct Dialect {
    pub api: Api,
    /// The user named the API, so no refusal changes it.
    is_fixed: bool,
    refused: Vec<Feature>,
}

impl Dialect {
    pub fn new(api: Api, is_fixed: bool) -> Self {
        Self { api, is_fixed, refused: Vec::new() }
    }

    pub fn takes(&self, feature: Feature) -> bool {
        !self.refused.contains(&feature)
    }

    /// The dialect in which a request that met `refusal` in this one may go well.
    pub fn after(&self, refusal: &str) -> Option<Self> {
        let refusal = refusal.to_lowercase();
        let mut next = self.clone();
        if self.api == Api::Chat && !self.is_fixed && SIGNS_OF_RESPONSES.iter().any(|sign| refusal.contains(sign)) {
            next.api = Api::Responses;
        } else {
            next.refused.push(SIGNS.iter().find(|(sign, feature)| refusal.contains(sign) && self.takes(*feature))?.1);
        }
        Some(next)
    }
}
