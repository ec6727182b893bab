# Runs the line in CODEDROP_COMMAND. Left to itself, PowerShell prints in the console's code page, turns every failure
# into status 1, and overlooks a program that fails inside a block. This is an argument, so it has no double quote.
if ($ExecutionContext.SessionState.LanguageMode -eq 'FullLanguage') {
    # Only a job has a console of its own. The user's keeps its code page.
    if ($env:CODEDROP_JOB) {
        $OutputEncoding = [Text.UTF8Encoding]::new($false)
        try { [Console]::OutputEncoding = $OutputEncoding } catch { $Error.Clear() }
    }
    $CodeDropFaults = $null
    $CodeDropTree = [Management.Automation.Language.Parser]::ParseInput($env:CODEDROP_COMMAND, [ref]$null, [ref]$CodeDropFaults)
    # An unfinished line would run on into what is added below.
    if ($CodeDropFaults) {
        [Console]::Error.WriteLine($CodeDropFaults[0])
        exit 1
    }
}
$CodeDropWentWell = $true
Invoke-Expression ($env:CODEDROP_COMMAND + [Environment]::NewLine * 2 + '$CodeDropWentWell = $?')
$CodeDropRanThrough = $?
if ($CodeDropWentWell -and $CodeDropRanThrough) {
    # A failure does not count if `||` has handled it, or if `Select-Object -First` has cut the program short.
    $CodeDropIsHandled = $CodeDropTree.EndBlock.Statements -and $CodeDropTree.EndBlock.Statements[-1].Operator -eq 'OrOr'
    $CodeDropStatus = if ($CodeDropIsHandled -or $LASTEXITCODE -eq -1) { 0 } else { [int]$LASTEXITCODE }
} elseif ($LASTEXITCODE) {
    $CodeDropStatus = $LASTEXITCODE
} else {
    # Windows PowerShell takes a program's redirected standard error for a failure.
    $CodeDropStatus = [int]-not ($Error -and $Error[0].FullyQualifiedErrorId -like 'NativeCommandError*')
}
# `exit` would lose a table that is still being laid out.
if ($CodeDropTree) { $Host.SetShouldExit($CodeDropStatus) } elseif ($CodeDropStatus) { exit $CodeDropStatus }
