//! The user's edits to the files of a step: kept in the turn's record, laid over each plan, and told to the model.
//!
//! An edit is kept with the model's text that it was made of. When the disk changes that text, the two changes are
//! merged. If they overlap, the edit is set aside and the user is told so: neither overwrites the other.

use std::collections::BTreeMap;
use std::time::Duration;

use codedrop_files::{ChangeSet, Draft, Hash, Node, Root, hash_of, merge};
use codedrop_project::{GuardedView, Workspace};
use codedrop_protocol::{Output, Rest};
use codedrop_tools::View;
use similar::TextDiff;

use crate::Result;
use crate::services::approvals::{ProposedTexts, not_editable};
use crate::store::EditedText;
use crate::turn::RunningTurn;
use crate::view::{Error, ErrorCode, ProposedText, Step, Warning};

const MAX_TEXT_BYTES: usize = 2 << 20;
/// A question keeps no more text than this while it waits.
const MAX_KEPT_BYTES: usize = 32 << 20;
const DIFF_TIMEOUT: Duration = Duration::from_secs(2);

/// What became of the user's edits in one plan, by path.
#[derive(Default)]
pub(super) struct Overlay {
    laid: BTreeMap<String, LaidEdit>,
    /// The user's texts that no longer fit.
    set_aside: BTreeMap<String, String>,
}

struct LaidEdit {
    text: EditedText,
    /// Of the bytes that the model's calls alone would write.
    proposed_hash: Hash,
}

/// `theirs` with what `ours` changes of `base`. `None` if both change the same lines.
fn merged(root: &Root, path: &str, base: &str, ours: &str, theirs: &str) -> Option<String> {
    if base == theirs {
        return Some(ours.into());
    }
    let merged = merge(root, path, base.as_bytes(), ours.as_bytes(), theirs.as_bytes())?;
    String::from_utf8(merged.ours).ok().filter(|ours| ours.as_bytes() == merged.theirs)
}

/// A resolved path as one that is typed, whatever it starts with.
fn literal(path: &str) -> String {
    format!("./{path}")
}

/// Whether writing `text` back would leave every byte as it is.
fn is_editable(text: &str) -> bool {
    text.len() <= MAX_TEXT_BYTES && !text.contains("\r\n") && !text.starts_with('\u{feff}')
}

impl Overlay {
    /// Lays the turn's edits over `draft`, on the paths that the model's calls change and the rules have judged.
    pub fn lay(turn: &RunningTurn, root: &Root, draft: &mut Draft<'_>, is_changed: impl Fn(&str) -> bool) -> Self {
        let edits = turn.state.lock().record.progress.edits.files.clone();
        let mut overlay = Self::default();
        for (path, edit) in edits {
            match is_changed(&path).then(|| lay_one(root, draft, &path, &edit)).flatten() {
                Some(laid) => drop(overlay.laid.insert(path, laid)),
                None => drop(overlay.set_aside.insert(path, edit.edited)),
            }
        }
        overlay
    }

    pub fn is_empty(&self) -> bool {
        self.laid.is_empty() && self.set_aside.is_empty()
    }

    /// What the model believes that it wrote to `path`, if the user made something else of it.
    pub fn proposed_hash(&self, path: &str) -> Option<&Hash> {
        self.laid.get(path).map(|laid| &laid.proposed_hash)
    }

    pub fn show(&self, step: &mut Step) {
        step.edited = self.laid.keys().cloned().collect();
        step.warnings.extend(self.set_aside.keys().map(|path| Warning::EditSetAside { path: path.clone() }));
    }

    /// The text that `set` leaves at `path`, if the user may edit it.
    fn shown_text(&self, workspace: &Workspace, set: &ChangeSet, path: &str) -> Option<String> {
        if let Some(laid) = self.laid.get(path) {
            return Some(laid.text.edited.clone());
        }
        // No encoding takes more than two bytes for one of UTF-8's.
        set.entry(path)?.after.as_ref().and_then(Node::size).filter(|size| *size <= 2 * MAX_TEXT_BYTES as u64)?;
        set.text(&workspace.root, path).filter(|text| is_editable(text))
    }

    /// The editable texts of `set`.
    pub fn texts(&self, workspace: &Workspace, set: &ChangeSet, is_changed: impl Fn(&str) -> bool) -> ProposedTexts {
        let mut texts = ProposedTexts::new();
        let mut kept_bytes = 0;
        for path in self.laid.keys().chain(set.entries.iter().map(|entry| &entry.path)) {
            if kept_bytes < MAX_KEPT_BYTES
                && is_changed(path)
                && let Some(text) = self.shown_text(workspace, set, path)
            {
                kept_bytes += text.len();
                texts.insert(path.clone(), ProposedText { text, set_aside: self.set_aside.get(path).cloned() });
            }
        }
        texts
    }

    /// The edit to keep once the user has made `to` of `from`. `None` if that is the model's own text.
    pub fn amended(
        &self,
        workspace: &Workspace,
        set: &ChangeSet,
        path: &str,
        from: &str,
        to: &str,
    ) -> Result<Option<EditedText>> {
        let shown = self.shown_text(workspace, set, path).ok_or_else(|| not_editable(path))?;
        // Another editor may have added a BOM and CRLF. The file keeps its own.
        let to = to.strip_prefix('\u{feff}').unwrap_or(to).replace("\r\n", "\n");
        if to.len() > MAX_TEXT_BYTES {
            return Err(Error::new(
                ErrorCode::TooLarge,
                "The text has more than 2 MB. Edit the file once it is written.",
            ));
        } else if to.contains('\0') || !is_editable(&to) {
            let message =
                "The text holds a NUL, a BOM or a stray CR, which cannot be written as it is shown. Remove it.";
            return Err(Error::new(ErrorCode::Invalid, message));
        }
        let edited = merged(&workspace.root, path, from, &to, &shown).ok_or_else(|| {
            let message = format!("`{path}` has changed on disk in the lines that you edited. Look at it again.");
            Error::new(ErrorCode::Conflict, message)
        })?;
        let proposed = self.laid.get(path).map_or(shown, |laid| laid.text.proposed.clone());
        Ok((edited != proposed).then_some(EditedText { proposed, edited }))
    }

    /// Tells the model how the user changed its text of each of the paths that `wanted` holds for.
    pub fn told(&self, workspace: &Workspace, wanted: impl Fn(&str) -> bool) -> Output {
        let edits = self.laid.iter().filter(|(path, _)| wanted(path));
        edits.fold(Output::default(), |output, (path, laid)| output.then(difference(workspace, path, &laid.text)))
    }
}

fn lay_one(root: &Root, draft: &mut Draft<'_>, path: &str, edit: &EditedText) -> Option<LaidEdit> {
    let proposed = draft.text(path).ok().filter(|text| is_editable(text))?;
    let proposed_hash = hash_of(&draft.bytes(path).ok()?);
    let edited = merged(root, path, &edit.proposed, &edit.edited, &proposed)?;
    draft.write(&literal(path), &edited).ok()?;
    Some(LaidEdit { text: EditedText { proposed, edited }, proposed_hash })
}

/// Refuses a text that cannot be written over the model's in `draft`, as when the file's encoding cannot hold it.
pub(super) fn check_fit(draft: &mut Draft<'_>, path: &str, edit: &EditedText) -> Result<()> {
    draft.write(&literal(path), &edit.edited)?;
    Ok(())
}

/// The diff quotes the file and what the user typed, which may well be a key, so it is only for one who may read it.
pub(super) fn difference(workspace: &Workspace, path: &str, EditedText { proposed, edited }: &EditedText) -> Output {
    if !GuardedView::new(workspace, &[]).shows(path) {
        return format!(
            "The user edited your text of `{path}`. You are not shown how, as you may not read it unasked."
        )
        .into();
    }
    let diff = TextDiff::configure().timeout(DIFF_TIMEOUT).diff_lines(proposed.as_str(), edited.as_str());
    let said = format!("The user edited your text of `{path}`. Keep their change, which is:");
    let rest = Rest::Start { advice: "read the file to see how it stands".into() };
    Output::from(said).quote(diff.unified_diff().context_radius(2).to_string(), rest)
}
