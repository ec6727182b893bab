//! The files whose text goes into the prompt.

use codedrop_files::{decode, path};
use codedrop_protocol::prompt::Guidance;

use super::places_of;
use super::settings::read_text;
use crate::workspace::Workspace;
use codedrop_policy::Verdict;

const MAX_BYTES: u64 = 1 << 20;
const AGENTS: &str = "AGENTS.md";

impl Workspace {
    /// For each kind of guidance, the user's own and then the project's.
    pub fn guidance(&self) -> Vec<Guidance> {
        let each = ["Rules.md", "instructions.md", AGENTS, "Memory.md"].into_iter().flat_map(|name| {
            let text = read_text(&self.config_dir.join(name), name).ok().flatten();
            let own = if name == AGENTS {
                Some(name.to_owned())
            } else {
                places_of(self.root.path(), name).next().map(|(path, _)| path)
            };
            [
                text.map(|text| Guidance { file: format!("my own {name}"), text }),
                own.and_then(|path| self.guidance_at(&path)),
            ]
        });
        each.flatten().filter(|guidance| !guidance.text.trim().is_empty()).collect()
    }

    /// The `AGENTS.md` of each subfolder above `path`.
    pub fn guidance_above(&self, path: &str) -> Vec<Guidance> {
        let files = path::ancestors(path).map(|folder| path::join(folder, AGENTS)).filter(|file| file != path);
        files.filter_map(|file| self.guidance_at(&file)).collect()
    }

    /// It goes to the model, so a link must not lead it to a secret or out of the project.
    pub fn guidance_at(&self, file: &str) -> Option<Guidance> {
        let resolved = self.root.resolve(file).ok()?;
        let bytes = self.root.bytes(&resolved.path, MAX_BYTES).ok()?;
        let place = self.place(resolved);
        let allowed = self.policy.judge(&[]).read(&place).verdict == Verdict::Allow && !place.is_secret();
        allowed.then(|| Guidance { file: file.into(), text: plain(&bytes) })
    }
}

fn plain(bytes: &[u8]) -> String {
    decode(bytes, None).trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n")
}
