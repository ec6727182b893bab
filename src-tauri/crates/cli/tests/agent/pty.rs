//! The binary in a pseudo-terminal, read through a terminal emulator.

use std::io::{Read, Write};
use std::sync::{Arc, Condvar, Mutex};
use std::time::Duration;

use portable_pty::{Child, CommandBuilder, MasterPty, PtySize, native_pty_system};

use crate::scene::{BINARY, Scene};

/// So tall that nothing scrolls away.
const SIZE: PtySize = PtySize { rows: 400, cols: 110, pixel_width: 0, pixel_height: 0 };
pub const QUESTION: &str = "[y/n]";
const TIMEOUT: Duration = Duration::from_secs(60);

struct Shown {
    parser: vt100::Parser,
    bytes: Vec<u8>,
    keyboard: Box<dyn Write + Send>,
}

pub struct Pty {
    shown: Arc<(Mutex<Shown>, Condvar)>,
    child: Box<dyn Child + Send + Sync>,
    _master: Box<dyn MasterPty + Send>,
    /// The row on which the last line was sent.
    mark: u16,
}

impl Pty {
    /// Starts it, and waits for the prompt.
    pub fn open(scene: &Scene, flags: &[&str]) -> Self {
        let pty = Self::start(scene, flags);
        pty.idle();
        pty
    }

    pub fn start(scene: &Scene, flags: &[&str]) -> Self {
        Self::start_program(scene, BINARY, flags)
    }

    pub fn start_program(scene: &Scene, program: &str, flags: &[&str]) -> Self {
        let (pair, mut command) = (native_pty_system().openpty(SIZE).unwrap(), CommandBuilder::new(program));
        command.args(flags);
        command.cwd(scene.root());
        command.env_clear();
        scene.variables.iter().for_each(|(name, value)| command.env(name, value));
        let (child, mut reader) = (pair.slave.spawn_command(command).unwrap(), pair.master.try_clone_reader().unwrap());
        let parser = vt100::Parser::new(SIZE.rows.try_into().unwrap(), SIZE.cols.try_into().unwrap(), 0);
        let shown = Shown { parser, bytes: Vec::new(), keyboard: pair.master.take_writer().unwrap() };
        let shown = Arc::new((Mutex::new(shown), Condvar::new()));
        let shared = shown.clone();
        std::thread::spawn(move || {
            let mut buffer = [0; 8192];
            while let Ok(length @ 1..) = reader.read(&mut buffer) {
                let mut shown = shared.0.lock().unwrap();
                buffer[..length].iter().for_each(|byte| shown.take(*byte));
                shared.1.notify_all();
            }
        });
        Self { shown, child, _master: pair.master, mark: 0 }
    }

    /// Gives the rows below the last line sent, once `ready` likes them and the cursor's row up to the cursor.
    #[track_caller]
    fn wait(&self, what: &str, ready: impl Fn(&str, &str) -> bool) -> String {
        let look = |shown: &Shown| {
            let screen = shown.parser.screen();
            let (row, column) = screen.cursor_position();
            let below = screen.contents_between(self.mark + 1, 0, row.max(self.mark) + 12, 0);
            (below, if row > self.mark { screen.contents_between(row, 0, row, column) } else { String::new() })
        };
        let waiting = |shown: &mut Shown| {
            let (below, at_cursor) = look(shown);
            !ready(&below, &at_cursor)
        };
        let (shown, waited) = self.shown.1.wait_timeout_while(self.shown.0.lock().unwrap(), TIMEOUT, waiting).unwrap();
        assert!(!waited.timed_out(), "{what} did not come:\n{}", shown.parser.screen().contents());
        look(&shown).0
    }

    #[track_caller]
    pub fn sees(&self, text: &str) -> String {
        self.wait(text, |below, _| below.contains(text))
    }

    #[track_caller]
    pub fn asks(&self, end: &str) -> String {
        self.wait(end, |_, at_cursor| at_cursor.trim_end().ends_with(end))
    }

    #[track_caller]
    pub fn idle(&self) -> String {
        self.asks("›")
    }

    pub fn press(&self, keys: &str) {
        self.shown.0.lock().unwrap().keyboard.write_all(keys.as_bytes()).unwrap();
    }

    /// Pastes as a terminal does.
    pub fn paste(&self, text: &str) {
        // The program may draw while it reads, and what it draws is taken under the same lock.
        for piece in format!("\x1b[200~{}\x1b[201~", text.replace('\n', "\r")).as_bytes().chunks(512) {
            self.shown.0.lock().unwrap().keyboard.write_all(piece).unwrap();
        }
    }

    /// Presses keys after which only the rows further down count.
    pub fn send(&mut self, keys: &str) -> &mut Self {
        self.mark = self.shown.0.lock().unwrap().parser.screen().cursor_position().0;
        self.press(keys);
        self
    }

    pub fn enter(&mut self, line: &str) -> &mut Self {
        self.send(&format!("{line}\r"))
    }

    /// Enters a line, and gives what is shown before the next prompt.
    #[track_caller]
    pub fn run(&mut self, line: &str) -> String {
        self.enter(line).idle()
    }

    /// Counts every row again, the cursor's own among them.
    pub fn whole(&mut self) -> &mut Self {
        self.mark = 0;
        self
    }

    pub fn until_gone(&mut self, text: &str) {
        self.whole().wait("an empty screen", |below, _| !below.contains(text));
    }

    pub fn bytes(&self) -> String {
        String::from_utf8_lossy(&self.shown.0.lock().unwrap().bytes).into()
    }

    pub fn exit_code(mut self) -> u32 {
        self.child.wait().unwrap().exit_code()
    }
}

impl Shown {
    fn take(&mut self, byte: u8) {
        self.bytes.push(byte);
        self.parser.process(&[byte]);
        if self.bytes.ends_with(b"\x1b[6n") {
            let (row, column) = self.parser.screen().cursor_position();
            let _ = self.keyboard.write_all(format!("\x1b[{};{}R", row + 1, column + 1).as_bytes());
        }
    }
}

impl Drop for Pty {
    /// With no chance to save anything.
    fn drop(&mut self) {
        if let (Ok(None), Some(id)) = (self.child.try_wait(), self.child.process_id()) {
            let _ = rustix::process::kill_process(
                rustix::process::Pid::from_raw(id as i32).unwrap(),
                rustix::process::Signal::KILL,
            );
            let _ = self.child.wait();
        }
    }
}
