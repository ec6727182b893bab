//! Commands that are refused in every mode.

use crate::Block;
use crate::shell::cmdlet_named;

const REMOVERS: [&str; 8] = ["del", "erase", "rd", "remove-item", "ri", "rm", "rmdir", "shred"];
const FORMATTERS: [&str; 15] = [
    "blkdiscard",
    "clear-disk",
    "diskpart",
    "format-volume",
    "initialize-disk",
    "mkdosfs",
    "mke2fs",
    "mkntfs",
    "mkswap",
    "newfs",
    "remove-partition",
    "remove-storagepool",
    "remove-virtualdisk",
    "reset-physicaldisk",
    "wipefs",
];
const PARTITIONERS: [&str; 6] = ["cfdisk", "fdisk", "gdisk", "parted", "sfdisk", "sgdisk"];
/// Environment variables of Windows that name a folder, each with its path from the root.
const FOLDER_VARIABLES: [(&str, &str); 6] = [
    ("homedrive", ""),
    ("programdata", "programdata"),
    ("programfiles", "program files"),
    ("systemdrive", ""),
    ("systemroot", "windows"),
    ("windir", "windows"),
];
/// What PowerShell and Windows allow before a drive.
const PATH_PREFIXES: [&str; 4] = ["microsoft.powershell.core/", "filesystem::", "//?/", "//./"];
/// Wiping one of these is as good as wiping the root.
const SYSTEM_FOLDERS: [&str; 14] = [
    "bin",
    "boot",
    "etc",
    "home",
    "lib",
    "program files",
    "program files (x86)",
    "programdata",
    "root",
    "users",
    "usr",
    "var",
    "windows",
    "windows/system32",
];
const DISKS: [&str; 12] = ["sd", "hd", "vd", "xvd", "nvme", "mmcblk", "disk", "rdisk", "mapper/", "md", "dm-", "loop"];

/// The first block that `commands` run into. They start in the absolute path `folder`.
pub(crate) fn blocked<'a>(
    commands: &[Vec<String>],
    mut written: impl Iterator<Item = &'a str>,
    folder: &str,
    home: &str,
) -> Option<Block> {
    if written.any(is_disk) {
        return Some(Block::Disk);
    }
    let home = absolute(home, &[], &[]);
    let mut folder = absolute(folder, &[], &home);
    let mut listed = Vec::new();
    for words in commands {
        let Some((name, args)) = words.split_first() else { continue };
        let name = name.as_str();
        let cmdlet = cmdlet_named(name);
        let is_piped_to = cmdlet == Some("Remove-Item") && operands(args).all(|path| path.starts_with("$_"));
        let targets = if is_piped_to { listed.clone() } else { wiped(name, args) };
        if cmdlet != Some("ForEach-Object") {
            listed = all_listed(cmdlet, args);
        }
        if matches!(cmdlet, Some("Set-Location" | "Push-Location")) {
            folder = absolute(operands(args).last().unwrap_or("~"), &folder, &home);
        } else if targets.iter().any(|target| is_vital(&absolute(target, &folder, &home), &home)) {
            return Some(Block::Wipe);
        } else if harms_a_disk(name, args) {
            return Some(Block::Disk);
        } else if name == "git" && is_force_push(args) {
            return Some(Block::ForcePush);
        }
    }
    None
}

/// The arguments that are neither a parameter nor the value of one that takes no path. `-Path:a` gives `a`.
fn operands(args: &[String]) -> impl Iterator<Item = &str> {
    let takes_no_path =
        |arg: &str| ["-depth", "-ea", "-erroraction", "-exclude"].contains(&arg.to_lowercase().as_str());
    let args = args.iter().enumerate().filter(move |(at, _)| *at == 0 || !takes_no_path(&args[at - 1]));
    args.filter_map(|(_, arg)| match arg.split_once(':') {
        _ if !arg.starts_with('-') => Some(arg.as_str()),
        attached => attached.map(|(_, value)| value).filter(|value| !["$false", "$true"].contains(value)),
    })
}

/// The paths that a cmdlet passes down the pipe whole, with no filter.
fn all_listed<'a>(cmdlet: Option<&str>, args: &'a [String]) -> Vec<&'a str> {
    let is_filtered = args.iter().any(|arg| ["-filter", "-include"].contains(&arg.to_lowercase().as_str()));
    match (cmdlet, &operands(args).collect::<Vec<_>>()[..]) {
        (Some("Get-ChildItem"), []) if !is_filtered => vec!["."],
        (Some("Get-ChildItem" | "Get-Item"), [paths]) if !is_filtered => paths.split_terminator(',').collect(),
        _ => Vec::new(),
    }
}

/// The paths that a command removes with all that is in them.
fn wiped<'a>(name: &str, args: &'a [String]) -> Vec<&'a str> {
    let has = |wanted: &[&str]| args.iter().any(|arg| wanted.contains(&arg.to_ascii_lowercase().as_str()));
    let recursive = args.iter().map(|arg| arg.to_ascii_lowercase()).any(|arg| {
        let short = arg.starts_with('-') && !arg.starts_with("--") && arg != "-force" && arg.contains('r');
        let is_switches = arg.starts_with('/') && arg.split('/').all(|switch| switch.len() <= 1);
        short || arg.starts_with("--r") || is_switches && arg.contains('s')
    });
    let targets = match name {
        "find" if has(&["-delete", "rm"]) && !has(&["-name", "-iname", "-path", "-regex", "-empty"]) => {
            &args[..args.iter().position(|arg| arg.starts_with('-') && arg.len() > 2).unwrap_or(args.len())]
        }
        "robocopy" if has(&["/mir", "/purge"]) => args.get(1..2).unwrap_or_default(),
        name if REMOVERS.contains(&name) => args,
        _ => &[],
    };
    let descends = recursive || !REMOVERS.contains(&name);
    let all_of_it = |target: &&str| !target.is_empty() && (descends || target.ends_with('*'));
    operands(targets).flat_map(|arg| arg.split(',')).filter(all_of_it).collect()
}

/// The name in `$env:name` or `%name%`.
fn variable(text: &str) -> Option<&str> {
    text.strip_prefix("$env:").or_else(|| text.strip_prefix('%')?.strip_suffix('%'))
}

/// Whether the first part of a path, in lower case, is some shell's name for the user's home.
pub(crate) fn is_home(first: &str) -> bool {
    let without_drive = ["$env:homedrive", "%homedrive%"].iter().find_map(|drive| first.strip_prefix(drive));
    ["~", "$home", "${home}"].contains(&first)
        || first.starts_with("${home:")
        || matches!(variable(without_drive.unwrap_or(first)), Some("home" | "homepath" | "userprofile"))
}

/// The parts of a path in lower case, without its drive, and without a last part that stands for everything.
fn absolute(path: &str, folder: &[String], home: &[String]) -> Vec<String> {
    let path = path.to_lowercase().replace('\\', "/");
    let path = PATH_PREFIXES.iter().fold(path.as_str(), |path, prefix| path.strip_prefix(prefix).unwrap_or(path));
    let (first, rest) = path.split_once('/').unwrap_or((path, ""));
    let is_drive = first.len() == 2 && first.ends_with(':');
    let user = home.last().map_or("", String::as_str);
    let known = FOLDER_VARIABLES.iter().find(|(name, _)| variable(first) == Some(name));
    let (mut parts, rest) = match known {
        Some((_, known)) => (known.split_terminator('/').map(String::from).collect(), rest),
        None if first.is_empty() || is_drive => (Vec::new(), rest),
        None if is_home(first) || first.strip_prefix('~') == Some(user) => (home.to_vec(), rest),
        None if ["$pwd", "%cd%"].contains(&first) => (folder.to_vec(), rest),
        None => (folder.to_vec(), path),
    };
    for part in rest.split('/') {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()),
            part if variable(part) == Some("username") => parts.push(user.to_owned()),
            part => parts.push(part.to_owned()),
        }
    }
    while parts.pop_if(|last| ["*", "**", ".*", "*.*"].contains(&last.as_str())).is_some() {}
    parts
}

fn is_vital(path: &[String], home: &[String]) -> bool {
    home.starts_with(path) || SYSTEM_FOLDERS.contains(&path.join("/").as_str())
}

fn is_disk(path: &str) -> bool {
    let path = path.to_ascii_lowercase().replace('\\', "/").replace("/./", "/").replace("//", "/");
    let device = path.strip_prefix("/dev/").is_some_and(|name| DISKS.iter().any(|start| name.starts_with(start)));
    let is_volume = matches!(path.as_bytes(), [b'/', _, b':']);
    device || is_volume || path.starts_with("/physicaldrive")
}

fn harms_a_disk(name: &str, args: &[String]) -> bool {
    let any = |test: &dyn Fn(&str) -> bool| args.iter().any(|arg| test(arg));
    match name {
        "dd" => any(&|arg| arg.strip_prefix("of=").is_some_and(is_disk)),
        "add-content" | "out-file" | "set-content" | "shred" | "tee" => any(&is_disk),
        "cp" | "mv" => args.last().is_some_and(|arg| is_disk(arg)),
        "format" => any(&|arg| arg.trim_end_matches('\\').len() == 2 && arg.contains(':')),
        "diskutil" => any(&|arg| {
            ["erase", "zero", "partition", "reformat"].iter().any(|verb| arg.to_lowercase().starts_with(verb))
        }),
        name if PARTITIONERS.contains(&name) => any(&is_disk) && !any(&|arg| ["-l", "--list", "print"].contains(&arg)),
        name => FORMATTERS.contains(&name) || name == "mkfs" || name.starts_with("mkfs.") || name.starts_with("newfs_"),
    }
}

fn is_force_push(args: &[String]) -> bool {
    let forces = |arg: &String| match arg.strip_prefix("--") {
        // Git takes any unambiguous start of a long option.
        Some(long) => long.starts_with("for") || long.len() >= 2 && "mirror".starts_with(long),
        None => {
            arg.starts_with('+')
                || arg
                    .strip_prefix('-')
                    .is_some_and(|flags| flags.split('o').next().is_some_and(|flags| flags.contains('f')))
        }
    };
    args.split_first().is_some_and(|(verb, rest)| verb == "push" && rest.iter().any(forces))
}
