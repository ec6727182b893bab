//! The short list of programs that only read, each with its harmless flags.

use crate::Dialect;
use crate::sweep::Sweep;

/// What a read-only command looks at.
#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct Reading {
    /// Paths whose contents it prints.
    pub contents: Vec<String>,
    /// Paths of which it prints only names and sizes.
    pub names: Vec<String>,
    /// It prints the contents of everything beneath its paths.
    pub walks: bool,
    /// It is `git diff`, so only git knows which files it prints.
    pub diffs: bool,
    pub needs_trust: bool,
    pub sweeps: Vec<Sweep>,
    /// It has a path of which nobody knows where it leads.
    pub unjudged: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Operands {
    /// Words that name no file.
    Text,
    Names,
    Contents,
    /// A pattern, then files.
    Search,
    Refused,
}

struct Program {
    words: &'static [&'static str],
    /// Letters that stand alone. `#` stands for a number, as in `head -5`.
    flags: &'static str,
    /// Letters that take a value.
    valued: &'static str,
    /// Long options. One that ends in `=` takes a value, which must follow the `=`.
    long: &'static str,
    operands: Operands,
}

const fn program(
    words: &'static [&'static str],
    flags: &'static str,
    valued: &'static str,
    long: &'static str,
    operands: Operands,
) -> Program {
    Program { words, flags, valued, long, operands }
}

const GREP_LONG: &str = "after-context= before-context= color color= context= count exclude= exclude-dir= extended-regexp \
    files-with-matches fixed-strings ignore-case include= invert-match line-number max-count= only-matching recursive word-regexp";
const DIFF_LONG: &str = "cached check color color= ignore-all-space name-only name-status no-color numstat patch shortstat \
    staged stat stat= summary unified= word-diff";
const LOG_LONG: &str = "abbrev-commit all author= date= decorate first-parent follow format= graph grep= max-count= merges \
    name-only name-status no-color no-merges numstat oneline pretty= reverse shortstat since= stat until=";

const PROGRAMS: &[Program] = &[
    program(&["cat"], "AbEnsTv", "", "number", Operands::Contents),
    program(&["head"], "#qv", "cn", "bytes= lines=", Operands::Contents),
    program(&["tail"], "#qv", "cn", "bytes= lines=", Operands::Contents),
    program(&["wc"], "clLmw", "", "bytes chars lines words", Operands::Contents),
    program(&["sort"], "bfhnruV", "kt", "reverse unique", Operands::Contents),
    program(&["uniq"], "cdiu", "", "count", Operands::Refused),
    program(&["grep"], "#acEFhHiIlLnoPqrsvwx", "ABCem", GREP_LONG, Operands::Search),
    program(&["ls"], "1aAdFhilnprRsSt", "", "all color color= human-readable recursive", Operands::Names),
    program(&["du"], "achks", "d", "max-depth=", Operands::Names),
    program(&["pwd"], "", "", "", Operands::Refused),
    program(&["true"], "", "", "", Operands::Refused),
    program(&["echo"], "n", "", "", Operands::Text),
    program(&["which"], "a", "", "", Operands::Text),
    program(
        &["git", "status"],
        "bs",
        "u",
        "branch ignored porcelain porcelain= short untracked-files=",
        Operands::Names,
    ),
    program(&["git", "diff"], "bpw", "U", DIFF_LONG, Operands::Names),
    program(&["git", "log"], "#", "n", LOG_LONG, Operands::Names),
    program(&["git", "branch"], "arv", "", "all list show-current", Operands::Refused),
    program(&["git", "ls-files"], "cdmo", "", "cached exclude-standard modified others", Operands::Names),
    program(&["pip", "list"], "", "", "format=", Operands::Refused),
    program(&["pip", "freeze"], "", "", "", Operands::Refused),
    program(&["pip", "show"], "", "", "", Operands::Text),
];

const FIND_FLAGS: &str = "! ( ) -a -and -empty -not -o -or -print -print0 -prune";
const FIND_VALUED: &str = "-iname -ipath -iregex -maxdepth -mindepth -mmin -mtime -name -path -regex -size -type";

/// What `words` reads, if it is on the list.
pub(crate) fn reading(words: &[String], dialect: Dialect) -> Option<Reading> {
    let words: Vec<&str> = match words {
        [git, pager, rest @ ..] if git == "git" && pager == "--no-pager" => {
            std::iter::once(git).chain(rest).map(String::as_str).collect()
        }
        [pip, rest @ ..] if pip == "pip3" => std::iter::once("pip").chain(rest.iter().map(String::as_str)).collect(),
        words => words.iter().map(String::as_str).collect(),
    };
    let needs_trust = matches!(*words.first()?, "git" | "pip");
    if dialect != Dialect::Posix && !needs_trust {
        return None;
    }
    if words[0] == "find" {
        return find(&words[1..]);
    }
    let program = PROGRAMS.iter().find(|program| words.starts_with(program.words))?;
    let (used, mut operands) = program.split(&words[program.words.len()..])?;
    let mut reading = Reading { needs_trust, diffs: program.words == ["git", "diff"], ..Reading::default() };
    // With a colon git reads from any commit, and `%G` makes it run a signing program.
    if words[0] == "git"
        && (operands.iter().any(|operand| operand.contains(':')) || words.iter().any(|word| word.contains("%G")))
    {
        return None;
    }
    match program.operands {
        Operands::Refused if !operands.is_empty() => return None,
        Operands::Refused | Operands::Text => {}
        Operands::Names => reading.names = operands,
        Operands::Contents => reading.contents = operands,
        Operands::Search => {
            if !used.contains('e') && !operands.is_empty() {
                operands.remove(0);
            }
            reading.walks = used.contains('r');
            reading.contents = if reading.walks && operands.is_empty() { vec![".".into()] } else { operands };
        }
    }
    Some(reading)
}

impl Program {
    /// The letters used and the operands, unless there is a flag that is not listed.
    fn split(&self, args: &[&str]) -> Option<(String, Vec<String>)> {
        let mut used = String::new();
        let mut operands = Vec::new();
        let mut args = args.iter().copied();
        while let Some(arg) = args.next() {
            if arg == "--" {
                operands.extend(args.by_ref().map(String::from));
            } else if let Some(long) = arg.strip_prefix("--") {
                let name = long.split_inclusive('=').next().unwrap_or_default();
                self.long.split_whitespace().find(|listed| *listed == name)?;
                if name == "recursive" {
                    used.push('r');
                }
            } else if let Some(letters) = arg.strip_prefix('-').filter(|letters| !letters.is_empty()) {
                for (at, letter) in letters.char_indices() {
                    used.push(letter);
                    if self.valued.contains(letter) {
                        // Git's `-u` and `-U` take no separate value, and BSD programs take no option after an operand.
                        let separate = at + 1 == letters.len() && !matches!(letter, 'u' | 'U');
                        let value = if separate { Some(args.next()?) } else { None };
                        operands.extend(value.filter(|_| !operands.is_empty()).map(String::from));
                        break;
                    }
                    let listed = self.flags.contains(letter) && letter != '#'
                        || letter.is_ascii_digit() && self.flags.contains('#');
                    if !listed {
                        return None;
                    }
                }
            } else {
                operands.push(arg.to_owned());
            }
        }
        Some((used, operands))
    }
}

fn find(args: &[&str]) -> Option<Reading> {
    let listed = |list: &str, word: &str| list.split(' ').any(|listed| listed == word);
    let paths = args.iter().take_while(|arg| !arg.starts_with('-') && !listed(FIND_FLAGS, arg)).count();
    let mut expression = args[paths..].iter();
    while let Some(word) = expression.next() {
        if listed(FIND_VALUED, word) {
            expression.next()?;
        } else if !listed(FIND_FLAGS, word) {
            return None;
        }
    }
    Some(Reading { names: args[..paths].iter().map(|path| (*path).to_owned()).collect(), ..Reading::default() })
}
