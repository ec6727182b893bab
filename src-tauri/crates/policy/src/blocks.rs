//! Commands that are refused in every mode.

use crate::Block;

const REMOVERS: [&str; 8] = ["del", "erase", "rd", "remove-item", "ri", "rm", "rmdir", "shred"];
const FORMATTERS: [&str; 12] = [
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
    "wipefs",
];
const PARTITIONERS: [&str; 6] = ["cfdisk", "fdisk", "gdisk", "parted", "sfdisk", "sgdisk"];
const HOME_NAMES: [&str; 7] =
    ["~", "$home", "${home}", "$env:userprofile", "$env:home", "%userprofile%", "$env:homepath"];
const DRIVE_NAMES: [&str; 2] = ["$env:systemdrive", "%systemdrive%"];
/// Wiping one of these is as good as wiping the root.
const SYSTEM_FOLDERS: [&str; 10] = ["bin", "boot", "etc", "home", "lib", "root", "users", "usr", "var", "windows"];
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
    for words in commands {
        let Some((name, args)) = words.split_first() else { continue };
        let name = name.as_str();
        if matches!(name, "cd" | "pushd" | "chdir" | "set-location" | "sl") {
            folder =
                absolute(args.iter().rfind(|arg| !arg.starts_with('-')).map_or("~", String::as_str), &folder, &home);
        } else if wiped(name, args).any(|target| is_vital(&absolute(target, &folder, &home), &home)) {
            return Some(Block::Wipe);
        } else if harms_a_disk(name, args) {
            return Some(Block::Disk);
        } else if name == "git" && is_force_push(args) {
            return Some(Block::ForcePush);
        }
    }
    None
}

/// The paths that a command removes with all that is in them.
fn wiped<'a>(name: &str, args: &'a [String]) -> impl Iterator<Item = &'a str> {
    let has = |wanted: &[&str]| args.iter().any(|arg| wanted.contains(&arg.as_str()));
    let recursive = args.iter().map(|arg| arg.to_ascii_lowercase()).any(|arg| {
        let short = arg.starts_with('-') && !arg.starts_with("--") && arg != "-force" && arg.contains('r');
        short || arg.starts_with("--r") || arg == "/s" || arg.contains("/s/") && arg.len() <= 6 || arg == "/q/s"
    });
    let targets = match name {
        "find" if has(&["-delete", "rm"]) && !has(&["-name", "-iname", "-path", "-regex", "-empty"]) => {
            &args[..args.iter().position(|arg| arg.starts_with('-') && arg.len() > 2).unwrap_or(args.len())]
        }
        name if REMOVERS.contains(&name) => args,
        _ => &[],
    };
    let descends = recursive || name == "find";
    let all_of_it = move |target: &&str| descends || target.ends_with('*');
    let paths = targets
        .iter()
        .map(|arg| arg.split_once(':').filter(|_| arg.starts_with('-')).map_or(arg.as_str(), |(_, path)| path));
    paths.filter(|arg| !arg.starts_with('-') && !arg.is_empty()).flat_map(|arg| arg.split(',')).filter(all_of_it)
}

/// The parts of a path in lower case, without its drive, and without a last part that stands for everything.
fn absolute(path: &str, folder: &[String], home: &[String]) -> Vec<String> {
    let path = path.to_lowercase().replace('\\', "/");
    let (first, rest) = path.split_once('/').unwrap_or((&path, ""));
    let is_drive = first.len() == 2 && first.ends_with(':') || DRIVE_NAMES.contains(&first);
    let (mut parts, rest) = match first {
        _ if first.is_empty() || is_drive => (Vec::new(), rest),
        _ if HOME_NAMES.contains(&first) || first.starts_with("${home:") => (home.to_vec(), rest),
        _ if first.strip_prefix('~').is_some_and(|user| home.last().is_some_and(|last| last == user)) => {
            (home.to_vec(), rest)
        }
        _ => (folder.to_vec(), path.as_str()),
    };
    for part in rest.split('/') {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()),
            part => parts.push(part.to_owned()),
        }
    }
    while parts.pop_if(|last| ["*", "**", ".*", "*.*"].contains(&last.as_str())).is_some() {}
    parts
}

fn is_vital(path: &[String], home: &[String]) -> bool {
    home.starts_with(path) || matches!(path, [only] if SYSTEM_FOLDERS.contains(&only.as_str()))
}

fn is_disk(path: &str) -> bool {
    let path = path.to_ascii_lowercase().replace('\\', "/").replace("/./", "/").replace("//", "/");
    let device = path.strip_prefix("/dev/").is_some_and(|name| DISKS.iter().any(|start| name.starts_with(start)));
    device || path.starts_with("/physicaldrive")
}

fn harms_a_disk(name: &str, args: &[String]) -> bool {
    let any = |test: &dyn Fn(&str) -> bool| args.iter().any(|arg| test(arg));
    match name {
        "dd" => any(&|arg| arg.strip_prefix("of=").is_some_and(is_disk)),
        "tee" | "shred" => any(&is_disk),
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
