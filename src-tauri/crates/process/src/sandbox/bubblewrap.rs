//! The sandbox on Linux: bubblewrap's command line, and a filter for what namespaces leave open.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use codedrop_files::hash_of;
use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter, SeccompRule,
};

use super::{Grant, Layout};

/// Closes what this process inherited, which may be sockets, and opens the filter, which is `$0`. Only bash can close a
/// descriptor above 9.
const OPENING: &str = r#"for open in /proc/self/fd/*; do
  open=${open##*/}
  case $open$BASH in [012]|[012]/*) ;; ?|*/*) eval "exec $open>&-" ;; esac
done
exec "$@" 3<"$0""#;
/// On x86-64 each call has a second number, with this bit set.
const X32_BIT: i64 = 0x4000_0000;

/// Bubblewrap with its options, less the folder and the command.
pub(super) fn launcher(bwrap: &Path, layout: &Layout, store: &Path) -> io::Result<Vec<OsString>> {
    let mut words: Vec<OsString> = Vec::new();
    let mut add = |options: &str, paths: &[&Path]| {
        words.extend(options.split_whitespace().map(OsString::from));
        words.extend(paths.iter().map(|path| path.as_os_str().to_owned()));
    };
    // With `-p`, bash reads no file that the environment names.
    let shell = if Path::new("/bin/bash").exists() { "/bin/bash -p -c" } else { "/bin/sh -c" };
    let filter = stored(store, &filter().map_err(io::Error::other)?)?;
    add(shell, &[Path::new(OPENING), &filter, bwrap]);
    add("--unshare-all --die-with-parent --new-session --as-pid-1 --cap-drop ALL --seccomp 3", &[]);
    add("--dev /dev --proc /proc", &[]);

    // A folder with a mount on it cannot be moved, even where a later mount covers that one. So these pin their folders,
    // and files can still be renamed in and out of them, which a mount in plain sight would prevent.
    let pinned = layout.pinned();
    if !pinned.is_empty() {
        add("--ro-bind", &[&layout.root, &layout.root]);
    }
    for folder in pinned.into_iter().rev() {
        add("--tmpfs", &[folder]);
    }

    for (path, grant) in &layout.grants {
        match grant {
            Grant::Read => add("--ro-bind", &[path, path]),
            Grant::Write => add("--bind", &[path, path]),
            Grant::Scratch | Grant::HiddenFolder => add("--tmpfs", &[path]),
            Grant::HiddenFile => add("--ro-bind /dev/null", &[path]),
            Grant::Text(text) => add("--ro-bind", &[&stored(store, text.as_bytes())?, path]),
            Grant::Link(target) => add("--symlink", &[target, path]),
        }
    }
    for (folder, _) in layout.grants.iter().filter(|(_, grant)| **grant == Grant::HiddenFolder) {
        add("--remount-ro", &[folder]);
    }
    // Root needs no capability to write to the kernel's settings.
    add("--remount-ro /proc --remount-ro /", &[]);
    Ok(words)
}

/// Refuses the kernel's keyrings, sockets to a virtual machine's host, and shedding the mounts that pin folders. An
/// `io_uring` could open such a socket unseen.
fn filter() -> Result<Vec<u8>, seccompiler::BackendError> {
    let refused = [
        libc::SYS_add_key,
        libc::SYS_keyctl,
        libc::SYS_request_key,
        libc::SYS_io_uring_setup,
        libc::SYS_pivot_root,
        libc::SYS_umount2,
    ];
    let to_host = SeccompCondition::new(0, SeccompCmpArgLen::Dword, SeccompCmpOp::Eq, libc::AF_VSOCK as u64)?;
    let calls = refused.map(|call| (call, Vec::new())).into_iter();
    let mut rules = BTreeMap::new();
    for (call, conditions) in calls.chain([(libc::SYS_socket, vec![SeccompRule::new(vec![to_host])?])]) {
        #[allow(clippy::useless_conversion, reason = "a call's number has 32 bits on some processors")]
        let call = i64::from(call);
        rules.insert(call | X32_BIT, conditions.clone());
        rules.insert(call, conditions);
    }
    let refusal = SeccompAction::Errno(libc::EPERM as u32);
    let program: BpfProgram =
        SeccompFilter::new(rules, SeccompAction::Allow, refusal, std::env::consts::ARCH.try_into()?)?.try_into()?;
    let bytes =
        program.iter().map(|step| [&step.code.to_ne_bytes()[..], &[step.jt, step.jf], &step.k.to_ne_bytes()].concat());
    Ok(bytes.flatten().collect())
}

/// The file in `store` that has these bytes.
#[expect(clippy::disallowed_methods, reason = "the store is in the data folder")]
fn stored(store: &Path, bytes: &[u8]) -> io::Result<PathBuf> {
    let path = store.join(&hash_of(bytes)[..24]);
    if !std::fs::read(&path).is_ok_and(|found| found == bytes) {
        std::fs::create_dir_all(store)?;
        let mut file = tempfile::NamedTempFile::new_in(store)?;
        file.write_all(bytes)?;
        file.persist(&path)?;
    }
    Ok(path)
}
