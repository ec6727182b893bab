//! The cmdlets that only read, and how PowerShell binds arguments to their parameters.

use crate::programs::in_quotes;
use crate::shell::{Argument, Simple, cmdlet_named};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    /// It prints its own words, or reshapes what it is piped.
    Text,
    /// It says something of its paths, but not what is in them.
    Names,
    /// It passes on its files, which a later cmdlet may open.
    Items,
    /// It passes on the files in its folders.
    Children,
    /// It prints its files, and the files that it is piped.
    Contents,
    /// It prints from its files, and from the files or the text that it is piped.
    Search,
    /// It finds a program.
    Lookup,
}

struct Cmdlet {
    name: &'static str,
    role: Role,
    /// The parameters that take the unnamed arguments, in order. One that ends in `*` takes all the rest.
    positions: &'static str,
    /// Each with its aliases after a `|`. One that ends in `=` takes a value. One that starts with `!` is not harmless,
    /// and is listed so that its abbreviation is not taken for another's.
    parameters: &'static str,
}

const fn cmdlet(name: &'static str, role: Role, positions: &'static str, parameters: &'static str) -> Cmdlet {
    Cmdlet { name, role, positions, parameters }
}

const CHILD_ITEM: &str = "Path= LiteralPath|PSPath|LP= Filter= Include= Exclude= Recurse|s|r Depth= Force Name \
    Attributes= Directory|ad File|af Hidden|ah|h ReadOnly|ar System|as !FollowSymlink";
const CONTENT: &str = "Path= LiteralPath|PSPath|LP= Filter= Include= Exclude= Force ReadCount= TotalCount|First|Head= \
    Tail|Last= Delimiter= Raw Encoding= AsByteStream !Credential !Stream !Wait";
const ITEM: &str = "Path= LiteralPath|PSPath|LP= Filter= Include= Exclude= Force !Credential !Stream";
const TEST_PATH: &str = "Path= LiteralPath|PSPath|LP= Filter= Include= Exclude= PathType|Type= IsValid OlderThan= \
    NewerThan= !Credential";
const SELECT_STRING: &str = "Pattern= Path= LiteralPath|PSPath|LP= Include= Exclude= Raw SimpleMatch CaseSensitive \
    Quiet List NoEmphasis NotMatch AllMatches Encoding= Context= Culture= !InputObject";
const SELECT: &str = "Property= ExcludeProperty= ExpandProperty= Unique CaseInsensitive First= Last= Skip= SkipLast= \
    Index= SkipIndex= Wait !InputObject";
const SORT: &str = "Property= Descending Unique Stable Top= Bottom= Culture= CaseSensitive !InputObject";
const MEASURE: &str = "Property= Sum Average Maximum Minimum AllStats StandardDeviation Line Word Character \
    IgnoreWhiteSpace !InputObject";
const WHERE: &str = "Property= Value= EQ NE GT GE LT LE Like NotLike Match NotMatch Contains NotContains In NotIn Not \
    CEQ CNE CLike CNotLike CMatch CNotMatch !FilterScript !InputObject";
const GROUP: &str = "Property= NoElement Culture= CaseSensitive !AsHashTable !AsString !InputObject";
const HOST: &str = "Object|Msg|Message= NoNewline Separator= ForegroundColor= BackgroundColor=";

const READERS: &[Cmdlet] = &[
    cmdlet("Get-ChildItem", Role::Children, "Path Filter", CHILD_ITEM),
    cmdlet("Get-Item", Role::Items, "Path", ITEM),
    cmdlet("Test-Path", Role::Names, "Path", TEST_PATH),
    cmdlet("Resolve-Path", Role::Names, "Path", "Path= LiteralPath|PSPath|LP= Relative !RelativeBasePath !Credential"),
    cmdlet("Get-Content", Role::Contents, "Path", CONTENT),
    cmdlet("Get-FileHash", Role::Contents, "Path Algorithm", "Path= LiteralPath|PSPath|LP= Algorithm= !InputStream"),
    cmdlet("Select-String", Role::Search, "Pattern Path", SELECT_STRING),
    cmdlet("Get-Command", Role::Lookup, "Name", "Name= All !ArgumentList|Args !Noun"),
    cmdlet("Get-Location", Role::Text, "", ""),
    cmdlet("Write-Output", Role::Text, "InputObject*", "InputObject= NoEnumerate"),
    cmdlet("Write-Host", Role::Text, "Object*", HOST),
    cmdlet("Select-Object", Role::Text, "Property", SELECT),
    cmdlet("Sort-Object", Role::Text, "Property", SORT),
    cmdlet("Measure-Object", Role::Text, "Property", MEASURE),
    cmdlet("Where-Object", Role::Text, "Property Value", WHERE),
    cmdlet("Group-Object", Role::Text, "Property", GROUP),
    cmdlet("Get-Unique", Role::Text, "", "AsString OnType CaseInsensitive !InputObject"),
    cmdlet("Format-Table", Role::Text, "Property", "Property= AutoSize HideTableHeaders Wrap GroupBy="),
    cmdlet("Format-List", Role::Text, "Property", "Property= GroupBy="),
    cmdlet("Out-String", Role::Text, "", "Stream Width= NoNewline"),
    cmdlet("Out-Null", Role::Text, "", ""),
];

/// Every cmdlet has this parameter. Its own parameters win an abbreviation.
const ERROR_ACTION: &str = "ErrorAction|ea=";

/// A reading cmdlet, with each argument given to its parameter.
#[derive(Debug)]
pub(super) struct Call {
    name: &'static str,
    pub role: Role,
    /// By their full names. A switch has no values.
    parameters: Vec<(&'static str, Vec<String>)>,
}

impl Call {
    /// `None` unless `simple` is a reading cmdlet, and each of its arguments goes to a harmless parameter.
    pub fn bind(simple: &Simple) -> Option<Self> {
        let (name, arguments) = simple.arguments.split_first()?;
        let name = cmdlet_named(name.values.first()?)?;
        let cmdlet = READERS.iter().find(|cmdlet| cmdlet.name == name)?;
        let mut call = Self { name, role: cmdlet.role, parameters: Vec::new() };
        let mut unnamed = Vec::new();
        let mut arguments = arguments.iter();
        while let Some(argument) = arguments.next() {
            if argument.typed.starts_with('-') {
                call.parameters.push(cmdlet.named(argument, &mut arguments)?);
            } else {
                unnamed.push(argument.values.clone());
            }
        }
        let mut unnamed = unnamed.into_iter();
        for position in cmdlet.positions.split_whitespace() {
            let name = position.trim_end_matches('*');
            let is_taken = call.has(name) || name == "Path" && call.has("LiteralPath");
            if !is_taken && let Some(mut values) = unnamed.next() {
                if position.ends_with('*') {
                    values.extend(unnamed.by_ref().flatten());
                }
                call.parameters.push((name, values));
            }
        }
        unnamed.next().is_none().then_some(call)
    }

    pub fn has(&self, parameter: &str) -> bool {
        self.parameters.iter().any(|(name, _)| *name == parameter)
    }

    pub fn values(&self, parameter: &'static str) -> impl Iterator<Item = &str> {
        let given = self.parameters.iter().filter(move |(name, _)| *name == parameter);
        given.flat_map(|(_, values)| values).map(String::as_str)
    }

    /// The call with full names and quoted values, which PowerShell can read in one way only.
    pub fn spelt_out(&self) -> String {
        let mut words = vec![self.name.to_owned()];
        for (name, values) in &self.parameters {
            // As text, a size such as `10kb` would not compare with a file's length.
            let is_size = |value: &str| {
                let unit = value.trim_start_matches(|c: char| c.is_ascii_digit());
                unit.len() < value.len() && ["kb", "mb", "gb"].contains(&unit.to_ascii_lowercase().as_str())
            };
            let spelt =
                |value: &String| if *name == "Value" && is_size(value) { value.clone() } else { in_quotes(value) };
            words.push(format!("-{name}"));
            if !values.is_empty() {
                words.push(values.iter().map(spelt).collect::<Vec<_>>().join(","));
            }
        }
        words.join(" ")
    }
}

impl Cmdlet {
    /// The parameter that `argument` names, with its values: those after its colon, or else the next of `rest`.
    fn named<'a>(
        &self,
        argument: &Argument,
        rest: &mut impl Iterator<Item = &'a Argument>,
    ) -> Option<(&'static str, Vec<String>)> {
        let typed = argument.typed.strip_prefix('-')?;
        let (typed_name, attached) = typed.split_once(':').map_or((typed, None), |(name, value)| (name, Some(value)));
        let parameter = self.parameter(typed_name).filter(|parameter| !parameter.starts_with('!'))?;
        let values = match (parameter.ends_with('='), attached) {
            (false, None) => Vec::new(),
            (false, Some(_)) | (true, Some("")) => return None,
            (true, None) => rest.next().filter(|next| !next.typed.starts_with('-'))?.values.clone(),
            (true, Some(_)) => {
                let mut values = argument.values.clone();
                let first = values.first_mut()?;
                *first = first.split_once(':')?.1.to_owned();
                values
            }
        };
        Some((names(parameter).next()?, values))
    }

    /// The entry of the parameter that has this name, or else of the only one that starts so.
    fn parameter(&self, typed: &str) -> Option<&'static str> {
        let is_named = |parameter: &&str| names(parameter).any(|name| name.eq_ignore_ascii_case(typed));
        let starts_so = |name: &str| name.get(..typed.len()).is_some_and(|start| start.eq_ignore_ascii_case(typed));
        let own = self.parameters.split_whitespace();
        let abbreviated: Vec<_> = own.clone().filter(|parameter| names(parameter).any(starts_so)).collect();
        own.chain([ERROR_ACTION]).find(is_named).or(match abbreviated[..] {
            [only] if !typed.is_empty() => Some(only),
            _ => None,
        })
    }
}

fn names(parameter: &str) -> impl Iterator<Item = &str> {
    parameter.trim_matches(['!', '=']).split('|')
}
