; The Windows installer. It installs for one user, with no administrator. `npm run package` defines:
;   VERSION   the release
;   FILES     the folder whose contents are installed
;   OUTFILE   the installer to write
;   PACKING   the compressor

SetCompressor /SOLID ${PACKING}
; Debian's NSIS makes 64-bit installers, which 64-bit Wine can run. The official one makes only 32-bit ones.
!if /FileExists "${NSISDIR}\Stubs\zlib-amd64-unicode"
  Target amd64-unicode
!else
  Target x86-unicode
!endif

!include FileFunc.nsh
!include LogicLib.nsh
!include MUI2.nsh
!include WinVer.nsh
!include x64.nsh

!define APP "codedrop-desktop.exe"
!define WINDOWS_KEY "Software\Microsoft\Windows\CurrentVersion"
!define UNINSTALL_KEY "${WINDOWS_KEY}\Uninstall\CodeDrop"
; Windows shows an app's notifications only if it knows the identifier in tauri.conf.json.
!define NOTIFICATIONS_KEY "Software\Classes\AppUserModelId\app.codedrop.desktop"
!define WEBVIEW2_KEY "Software\Microsoft\EdgeUpdate\Clients\{F3017226-FE2A-4295-8BDF-00C3A9A7E4C5}"
!define WEBVIEW2_SETUP "https://go.microsoft.com/fwlink/p/?LinkId=2124703"
!define WEBVIEW2_PAGE "https://developer.microsoft.com/microsoft-edge/webview2"
!define STATUS_REFUSED 2
!define STATUS_NO_WEBVIEW2 3

Name "CodeDrop"
OutFile "${OUTFILE}"
RequestExecutionLevel user
ManifestDPIAware true
BrandingText "CodeDrop ${VERSION}"
InstallDir "$LOCALAPPDATA\Programs\CodeDrop"
InstallDirRegKey HKCU "${UNINSTALL_KEY}" "InstallLocation"

VIProductVersion "${VERSION}.0"
VIAddVersionKey /LANG=0 ProductName "CodeDrop"
VIAddVersionKey /LANG=0 FileDescription "CodeDrop"
VIAddVersionKey /LANG=0 FileVersion "${VERSION}"
VIAddVersionKey /LANG=0 LegalCopyright "The CodeDrop contributors"

!define MUI_ICON "..\icons\icon.ico"
!define MUI_UNICON "..\icons\icon.ico"
!define MUI_FINISHPAGE_RUN "$INSTDIR\${APP}"
!define MUI_PAGE_CUSTOMFUNCTION_LEAVE RequireOwnFolder
!insertmacro MUI_PAGE_DIRECTORY
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!define MUI_UNCONFIRMPAGE_TEXT_TOP "$(DataStays)"
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES

; The system's language chooses between these.
!insertmacro MUI_LANGUAGE English
!insertmacro MUI_LANGUAGE SimpChinese

!macro Words NAME ENGLISH CHINESE
  LangString ${NAME} ${LANG_ENGLISH} "${ENGLISH}"
  LangString ${NAME} ${LANG_SIMPCHINESE} "${CHINESE}"
!macroend

!insertmacro Words OldWindows \
  "CodeDrop needs 64-bit Windows 10 or later." \
  "CodeDrop 需要 64 位的 Windows 10 或更高版本。"
!insertmacro Words NotOwnFolder \
  "$INSTDIR holds other files, or is CodeDrop's data folder. Choose a new or empty folder." \
  "$INSTDIR 中有其他文件，或者是 CodeDrop 的数据文件夹。请选择一个新的或空的文件夹。"
!insertmacro Words InUse \
  "CodeDrop is running. Quit it from its tray icon, close any terminal or editor that runs codedrop, and press Retry." \
  "CodeDrop 正在运行。请从托盘图标退出，关闭正在运行 codedrop 的终端或编辑器，然后按“重试”。"
!insertmacro Words PathUnchanged \
  "PATH could not be changed ($0). Add or remove $INSTDIR yourself, in your account's environment variables." \
  "无法修改 PATH（$0）。请在账户的环境变量中自行添加或移除 $INSTDIR。"
!insertmacro Words FetchingWebView2 \
  "Fetching Microsoft's WebView2, which draws the app's windows..." \
  "正在获取 Microsoft WebView2，应用的窗口由它绘制……"
!insertmacro Words NoWebView2 \
  "CodeDrop is installed, and its command line works. Its windows need Microsoft's WebView2, which could not be installed. Check your connection and press Retry, or get it later from ${WEBVIEW2_PAGE}" \
  "CodeDrop 已安装，命令行可以使用。应用的窗口需要 Microsoft WebView2，但未能安装。请检查网络后按“重试”，或稍后从 ${WEBVIEW2_PAGE} 获取。"
!insertmacro Words DataStays \
  "CodeDrop will be removed from this folder. Your settings, history and backups stay." \
  "将从此文件夹中移除 CodeDrop。你的设置、历史和备份会保留。"

!macro Refuse MESSAGE
  MessageBox MB_ICONSTOP "${MESSAGE}" /SD IDOK
  SetErrorLevel ${STATUS_REFUSED}
  Abort
!macroend

; A running program cannot be written. It is never ended from here, since it may be in the middle of a change.
!macro AwaitEnd PROGRAM
  ${DoWhile} ${FileExists} "$INSTDIR\${PROGRAM}"
    ClearErrors
    FileOpen $0 "$INSTDIR\${PROGRAM}" a
    ${IfNot} ${Errors}
      FileClose $0
      ${Break}
    ${EndIf}
    ${If} ${Cmd} `MessageBox MB_RETRYCANCEL|MB_ICONEXCLAMATION "$(InUse)" /SD IDCANCEL IDCANCEL`
      SetErrorLevel ${STATUS_REFUSED}
      Abort
    ${EndIf}
  ${Loop}
!macroend

; PowerShell does the edit because an NSIS string holds 1,024 characters, and a longer PATH would be lost.
!macro EditPath ACTION
  InitPluginsDir
  File "/oname=$PLUGINSDIR\path.ps1" "path.ps1"
  nsExec::ExecToLog '"$SYSDIR\WindowsPowerShell\v1.0\powershell.exe" -NoProfile -NonInteractive -ExecutionPolicy Bypass -File "$PLUGINSDIR\path.ps1" ${ACTION} "$INSTDIR"'
  Pop $0
  ${If} $0 == 0
    SendMessage ${HWND_BROADCAST} ${WM_SETTINGCHANGE} 0 "STR:Environment" /TIMEOUT=2000
  ${Else}
    MessageBox MB_ICONEXCLAMATION "$(PathUnchanged)" /SD IDOK
  ${EndIf}
!macroend

Function .onInit
  ${IfNot} ${AtLeastWin10}
  ${OrIf} ${IsNativeIA32}
    !insertmacro Refuse "$(OldWindows)"
  ${EndIf}
FunctionEnd

; Uninstalling deletes subfolders whole, so they must be ours.
Function RequireOwnFolder
  ${DirState} "$INSTDIR" $0
  ${If} ${FileExists} "$INSTDIR\${APP}"
    Return
  ${EndIf}
  ${If} $0 == 1
  ${OrIf} $INSTDIR == "$LOCALAPPDATA\codedrop"
    !insertmacro Refuse "$(NotOwnFolder)"
  ${EndIf}
FunctionEnd

; Sets $0 to the version of WebView2 for this user or for the machine, or to nothing.
Function FindWebView2
  SetRegView 32
  ReadRegStr $0 HKLM "${WEBVIEW2_KEY}" "pv"
  SetRegView lastused
  ${If} $0 == ""
  ${OrIf} $0 == "0.0.0.0"
    ReadRegStr $0 HKCU "${WEBVIEW2_KEY}" "pv"
  ${EndIf}
  ${If} $0 == "0.0.0.0"
    StrCpy $0 ""
  ${EndIf}
FunctionEnd

Function FetchWebView2
  DetailPrint "$(FetchingWebView2)"
  ReadEnvStr $1 CODEDROP_WEBVIEW2_URL
  ${If} $1 == ""
    StrCpy $1 "${WEBVIEW2_SETUP}"
  ${EndIf}
  InitPluginsDir
  StrCpy $2 "$PLUGINSDIR\MicrosoftEdgeWebview2Setup.exe"
  ; This call uses the system's proxy and certificates.
  System::Call "urlmon::URLDownloadToFileW(p 0, w r1, w r2, i 0, p 0) i .r0"
  ${If} $0 == 0
    ExecWait '"$2" /silent /install'
  ${EndIf}
FunctionEnd

Section "CodeDrop"
  ; A silent installation shows no page.
  Call RequireOwnFolder
  !insertmacro AwaitEnd "${APP}"
  !insertmacro AwaitEnd "codedrop.exe"

  SetOutPath "$INSTDIR"
  File /r "${FILES}\*"
  WriteUninstaller "$INSTDIR\uninstall.exe"
  CreateShortcut "$SMPROGRAMS\CodeDrop.lnk" "$INSTDIR\${APP}"

  WriteRegStr HKCU "${NOTIFICATIONS_KEY}" "DisplayName" "CodeDrop"
  WriteRegStr HKCU "${NOTIFICATIONS_KEY}" "IconUri" "$INSTDIR\icon.png"
  WriteRegStr HKCU "${UNINSTALL_KEY}" "DisplayName" "CodeDrop"
  WriteRegStr HKCU "${UNINSTALL_KEY}" "DisplayVersion" "${VERSION}"
  WriteRegStr HKCU "${UNINSTALL_KEY}" "DisplayIcon" "$INSTDIR\${APP}"
  WriteRegStr HKCU "${UNINSTALL_KEY}" "Publisher" "The CodeDrop contributors"
  WriteRegStr HKCU "${UNINSTALL_KEY}" "InstallLocation" "$INSTDIR"
  WriteRegStr HKCU "${UNINSTALL_KEY}" "UninstallString" '"$INSTDIR\uninstall.exe"'
  WriteRegStr HKCU "${UNINSTALL_KEY}" "QuietUninstallString" '"$INSTDIR\uninstall.exe" /S'
  WriteRegDWORD HKCU "${UNINSTALL_KEY}" "NoModify" 1
  WriteRegDWORD HKCU "${UNINSTALL_KEY}" "NoRepair" 1
  SectionGetSize 0 $0
  WriteRegDWORD HKCU "${UNINSTALL_KEY}" "EstimatedSize" $0
  !insertmacro EditPath add
SectionEnd

Section "WebView2"
  Call FindWebView2
  ${DoWhile} $0 == ""
    Call FetchWebView2
    Call FindWebView2
    ${If} $0 == ""
    ${AndIf} ${Cmd} `MessageBox MB_RETRYCANCEL|MB_ICONEXCLAMATION "$(NoWebView2)" /SD IDCANCEL IDCANCEL`
      SetErrorLevel ${STATUS_NO_WEBVIEW2}
      ${Break}
    ${EndIf}
  ${Loop}
SectionEnd

Section "Uninstall"
  !insertmacro AwaitEnd "${APP}"
  !insertmacro AwaitEnd "codedrop.exe"

  RMDir /r "$INSTDIR\extension"
  RMDir /r "$INSTDIR\licences"
  Delete "$INSTDIR\${APP}"
  Delete "$INSTDIR\codedrop.exe"
  Delete "$INSTDIR\WebView2Loader.dll"
  Delete "$INSTDIR\icon.png"
  Delete "$INSTDIR\uninstall.exe"
  RMDir "$INSTDIR"
  Delete "$SMPROGRAMS\CodeDrop.lnk"

  ; The app writes these when it is told to start at login.
  DeleteRegValue HKCU "${WINDOWS_KEY}\Run" "CodeDrop"
  DeleteRegValue HKCU "${WINDOWS_KEY}\Explorer\StartupApproved\Run" "CodeDrop"
  DeleteRegKey HKCU "${NOTIFICATIONS_KEY}"
  !insertmacro EditPath remove
  DeleteRegKey HKCU "${UNINSTALL_KEY}"
SectionEnd
