//! The app's command line.

/// The CodeDrop app: runs the bridge for the extension, asks about each change, and keeps the backups.
#[derive(clap::Parser)]
#[command(name = "codedrop-desktop", version)]
pub struct Arguments {
    /// Start in the tray, with no window, unless the desktop has no tray
    #[arg(long)]
    pub hidden: bool,
    /// Have the running app do what its global shortcut does: run the reply on the clipboard, and put the result there
    #[arg(long)]
    pub run_clipboard: bool,
}
