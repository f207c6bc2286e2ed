; Installs Deskbridge for one user, without elevation. build/package.yml defines STAGE, VERSION, NUMBERS and OUTPUT.
Target amd64-unicode
ManifestDPIAware true
RequestExecutionLevel user
SetCompressor /SOLID lzma
AllowSkipFiles off

!include LogicLib.nsh
!include MUI2.nsh
!include WordFunc.nsh

!define ENTRY "Software\Microsoft\Windows\CurrentVersion\Uninstall\Deskbridge"
!define MUI_ICON "${STAGE}/icon.ico"
!define MUI_UNICON "${MUI_ICON}"
!define MUI_FINISHPAGE_RUN "$INSTDIR\deskbridge-app.exe"

Name Deskbridge
BrandingText "Deskbridge ${VERSION}"
OutFile "${OUTPUT}"
InstallDir "$LOCALAPPDATA\Programs\Deskbridge"
InstallDirRegKey HKCU "${ENTRY}" InstallLocation
VIProductVersion "${NUMBERS}.0"
VIAddVersionKey ProductName Deskbridge
VIAddVersionKey ProductVersion "${VERSION}"
VIAddVersionKey FileVersion "${NUMBERS}"
VIAddVersionKey FileDescription "Deskbridge Setup"
VIAddVersionKey LegalCopyright "Apache License 2.0"
!finalize 'build/windows/sign "%1"' = 0
!uninstfinalize 'build/windows/sign "%1"' = 0

!insertmacro MUI_PAGE_DIRECTORY
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

; A program that runs cannot be opened for writing. Both are checked before either is touched.
!macro AwaitEnd PROGRAM
  ${DoWhile} ${FileExists} "$INSTDIR\${PROGRAM}"
    ClearErrors
    FileOpen $0 "$INSTDIR\${PROGRAM}" a
    ${IfNot} ${Errors}
      FileClose $0
      ${Break}
    ${EndIf}
    ${If} ${Cmd} `MessageBox MB_RETRYCANCEL|MB_ICONEXCLAMATION "Deskbridge is running. Quit it, its service and the MCP clients that use it, and try again." /SD IDCANCEL IDCANCEL`
      Abort "Deskbridge is running."
    ${EndIf}
  ${Loop}
!macroend

; Adds the folder to the user's PATH with +, and removes it with -. NSIS cuts long strings, and reads
; a longer value as an empty one, so a PATH that might not fit is left alone.
!macro EditPath SIGN
  StrCpy $1 0
  ${Do}
    EnumRegValue $2 HKCU Environment $1
    IntOp $1 $1 + 1
    ${IfThen} $2 == "" ${|} ${Break} ${|}
  ${LoopUntil} $2 == "Path"
  ClearErrors
  ReadRegStr $0 HKCU Environment Path
  ${IfNot} ${Errors}
  ${OrIf} $2 == ""
    StrLen $1 "$0;$INSTDIR;;"
  ${Else}
    StrCpy $1 ${NSIS_MAX_STRLEN}
  ${EndIf}
  ${If} $1 < ${NSIS_MAX_STRLEN}
    ${WordAdd} $0 ";" "${SIGN}$INSTDIR" $0
    WriteRegExpandStr HKCU Environment Path $0
    SendMessage ${HWND_BROADCAST} ${WM_SETTINGCHANGE} 0 "STR:Environment" /TIMEOUT=1000
  ${Else}
    DetailPrint "Your PATH is too long to be edited here."
  ${EndIf}
!macroend

Section
  !insertmacro AwaitEnd deskbridge-app.exe
  !insertmacro AwaitEnd deskbridge.exe
  SetOutPath $INSTDIR
  File "${STAGE}/Deskbridge/*"
  WriteUninstaller "$INSTDIR\uninstall.exe"
  CreateShortcut "$SMPROGRAMS\Deskbridge.lnk" "$INSTDIR\deskbridge-app.exe"
  !insertmacro EditPath +
  WriteRegStr HKCU "${ENTRY}" DisplayName Deskbridge
  WriteRegStr HKCU "${ENTRY}" DisplayVersion "${VERSION}"
  WriteRegStr HKCU "${ENTRY}" DisplayIcon "$INSTDIR\deskbridge-app.exe"
  WriteRegStr HKCU "${ENTRY}" InstallLocation $INSTDIR
  WriteRegStr HKCU "${ENTRY}" UninstallString '"$INSTDIR\uninstall.exe"'
  WriteRegStr HKCU "${ENTRY}" QuietUninstallString '"$INSTDIR\uninstall.exe" /S'
  WriteRegDWORD HKCU "${ENTRY}" NoModify 1
  WriteRegDWORD HKCU "${ENTRY}" NoRepair 1
SectionEnd

; The folder may be one that holds other files, so only ours are deleted. The storage folder stays.
Section Uninstall
  !insertmacro AwaitEnd deskbridge-app.exe
  !insertmacro AwaitEnd deskbridge.exe
  Delete "$INSTDIR\deskbridge-app.exe"
  Delete "$INSTDIR\deskbridge.exe"
  Delete "$INSTDIR\LICENSE.txt"
  Delete "$INSTDIR\NOTICES.txt"
  Delete "$INSTDIR\uninstall.exe"
  RMDir $INSTDIR
  Delete "$SMPROGRAMS\Deskbridge.lnk"
  !insertmacro EditPath -
  DeleteRegKey HKCU "${ENTRY}"
SectionEnd
