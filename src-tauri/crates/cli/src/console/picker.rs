//! A list to choose from, by the arrow keys or by typing a part of an entry.

use std::time::Duration;

use anyhow::Result;
use codedrop_words::t;

use super::Screen;
use super::keys::{self, Key, Raw};
use super::style::{BOLD, CYAN, DIM, PLAIN, paint, size};

const MAX_SHOWN: usize = 10;
/// The heading, the count of the entries that are not shown, the line to type in, and one to spare.
const OTHER_ROWS: usize = 4;

/// Gives the index of the chosen entry, or `None` after Esc.
pub fn pick(screen: &mut Screen, heading: &str, entries: &[&str]) -> Result<Option<usize>> {
    let _raw = Raw::enter()?;
    let mut typed = String::new();
    let mut at = 0;
    let chosen = loop {
        let wanted = typed.to_lowercase();
        let found: Vec<_> =
            (0..entries.len()).filter(|index| entries[*index].to_lowercase().contains(&wanted)).collect();
        at = found.len().saturating_sub(1).min(at);
        let room = size().1.saturating_sub(OTHER_ROWS).clamp(1, MAX_SHOWN);
        let mut rows = vec![paint(BOLD, heading) + &paint(DIM, &t!("picker.keys"))];
        for (place, index) in found.iter().enumerate().skip((at + 1).saturating_sub(room)).take(room) {
            let (style, mark) = if place == at { (CYAN, '›') } else { (PLAIN, ' ') };
            rows.push(paint(style, &format!("{mark} {}", entries[*index])));
        }
        if found.len() > room {
            rows.push(paint(DIM, &format!("  {}/{}", at + 1, found.len())));
        }
        rows.extend(keys::rows(&t!("picker.find"), &typed));
        screen.draw(&rows);
        let length = typed.len();
        match keys::read(&mut typed, Duration::from_secs(60))? {
            Some(Key::Enter) if !found.is_empty() => break Some(found[at]),
            Some(Key::Escape | Key::Interrupt) => break None,
            Some(Key::Up) => at = at.saturating_sub(1),
            Some(Key::Down) => at += 1,
            _ if typed.len() != length => at = 0,
            _ => {}
        }
    };
    screen.draw(&[]);
    Ok(chosen)
}
