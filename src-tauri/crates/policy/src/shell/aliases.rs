//! The names that PowerShell has for its own commands.

/// Each cmdlet, and then its aliases in both Windows PowerShell and PowerShell 7.
const CMDLETS: [&str; 38] = [
    "Add-Content ac",
    "Clear-Content clc",
    "Copy-Item copy cp cpi",
    "ForEach-Object % foreach",
    "Format-List fl",
    "Format-Table ft",
    "Get-ChildItem dir gci ls",
    "Get-Command gcm",
    "Get-Content cat gc type",
    "Get-FileHash",
    "Get-Item gi",
    "Get-Location gl pwd",
    "Get-Unique gu",
    "Group-Object group",
    "Invoke-Expression iex",
    "Invoke-RestMethod irm",
    "Invoke-WebRequest iwr",
    "Measure-Object measure",
    "Move-Item mi move mv",
    "New-Item ni",
    "Out-File",
    "Out-Null",
    "Out-String",
    "Pop-Location popd",
    "Push-Location pushd",
    "Remove-Item del erase rd ri rm rmdir",
    "Rename-Item ren rni",
    "Resolve-Path rvpa",
    "Select-Object select",
    "Select-String sls",
    "Set-Content",
    "Set-Location cd chdir sl",
    "Sort-Object sort",
    "Stop-Process kill spps",
    "Test-Path",
    "Where-Object ? where",
    "Write-Host",
    "Write-Output echo write",
];

/// The cmdlet that `word` names, in any letter case.
pub(crate) fn cmdlet_named(word: &str) -> Option<&'static str> {
    let names = CMDLETS.iter().find(|names| names.split(' ').any(|name| name.eq_ignore_ascii_case(word)))?;
    names.split(' ').next()
}
