# Adds a folder to the user's PATH, or takes it off. Every other entry stays as it is written, variables unexpanded.
param(
  [Parameter(Mandatory)] [ValidateSet('add', 'remove')] [string] $Action,
  [Parameter(Mandatory)] [string] $Folder
)
$ErrorActionPreference = 'Stop'

$key = Get-Item 'HKCU:\Environment'
$old = [string] $key.GetValue('Path', '', 'DoNotExpandEnvironmentNames')
$entries = @(if ($old) { $old -split ';' })
$others = @($entries | Where-Object { $_.TrimEnd('\') -ne $Folder.TrimEnd('\') })
$listed = $others.Count -lt $entries.Count

if ($Action -eq 'add' -and -not $listed) { $new = ($entries + $Folder) -join ';' }
elseif ($Action -eq 'remove' -and $listed) { $new = $others -join ';' }
else { exit 0 }

Set-ItemProperty 'HKCU:\Environment' -Name Path -Value $new -Type ExpandString
