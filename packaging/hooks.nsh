; Additions to Tauri's installer: where the app goes, and the command line on the user's PATH.

!define HOOKS_FOLDER "${__FILEDIR__}"

; Tauri's default, %LOCALAPPDATA%\CodeDrop, is the data folder, since Windows ignores letter case.
Function LeaveDataFolder
  ${If} $INSTDIR == "$LOCALAPPDATA\CodeDrop"
    StrCpy $INSTDIR "$LOCALAPPDATA\Programs\CodeDrop"
  ${EndIf}
FunctionEnd

!define MUI_CUSTOMFUNCTION_GUIINIT LeaveDataFolder

; PowerShell does the edit because an NSIS string holds 1,024 characters, and a longer PATH would be lost.
!macro EditPath ACTION
  InitPluginsDir
  File "/oname=$PLUGINSDIR\path.ps1" "${HOOKS_FOLDER}\path.ps1"
  Push $0
  nsExec::ExecToLog '"$SYSDIR\WindowsPowerShell\v1.0\powershell.exe" -NoProfile -NonInteractive -ExecutionPolicy Bypass -File "$PLUGINSDIR\path.ps1" ${ACTION} "$INSTDIR"'
  Pop $0
  ${If} $0 == 0
    SendMessage ${HWND_BROADCAST} ${WM_SETTINGCHANGE} 0 "STR:Environment" /TIMEOUT=2000
  ${ElseIf} $LANGUAGE == 2052
    MessageBox MB_ICONEXCLAMATION "无法修改 PATH（$0）。请在账户的环境变量中自行添加或移除 $INSTDIR。" /SD IDOK
  ${Else}
    MessageBox MB_ICONEXCLAMATION "PATH could not be changed ($0). Add or remove $INSTDIR yourself, in your account's environment variables." /SD IDOK
  ${EndIf}
  Pop $0
!macroend

; A silent installation has no window, so it never got to the function above.
!macro NSIS_HOOK_PREINSTALL
  Call LeaveDataFolder
  SetOutPath $INSTDIR
!macroend

!macro NSIS_HOOK_POSTINSTALL
  !insertmacro EditPath add
!macroend

!macro NSIS_HOOK_POSTUNINSTALL
  !insertmacro EditPath remove
!macroend
