package startup

import (
	"fmt"
	"html"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"golang.org/x/text/encoding/unicode"
)

// join writes each word as quote makes it.
func join(words []string, quote func(string) string) string {
	var quoted []string
	for _, word := range words {
		quoted = append(quoted, quote(word))
	}
	return strings.Join(quoted, " ")
}

// A desktop entry's Exec is unescaped twice: as a string, and then as arguments.
var desktopEscapes = strings.NewReplacer(`\`, `\\\\`, `"`, `\\"`, "`", "\\\\`", "$", `\\$`, "%", "%%")

func autostart(config string, command []string) entry {
	exec := join(command, func(word string) string { return `"` + desktopEscapes.Replace(word) + `"` })
	return entry{
		path:    filepath.Join(config, "autostart", "deskbridge-app.desktop"),
		content: fmt.Appendf(nil, "[Desktop Entry]\nType=Application\nName=Deskbridge\nIcon=deskbridge-app\nExec=%s\n", exec),
	}
}

var systemdEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "%", "%%", "$", "$$")

// The bridge exits with 0 after Stop, and so stays stopped.
const unit = `[Unit]
Description=Deskbridge
%s
[Service]
ExecStart=%s
Restart=on-failure
RestartSec=10
# An app that an agent has launched is the person's to close.
KillMode=process

[Install]
WantedBy=%s
`

func systemdUnit(config string, command []string, graphical bool) entry {
	const name = "deskbridge.service"
	order, target := "", "default.target"
	if graphical {
		order, target = "After=graphical-session.target\nPartOf=graphical-session.target\n", "graphical-session.target"
	}
	start := join(command, func(word string) string { return `"` + systemdEscapes.Replace(word) + `"` })
	systemctl := func(words ...string) []string { return append([]string{"systemctl", "--user"}, words...) }
	return entry{
		path: filepath.Join(config, "systemd", "user", name), content: fmt.Appendf(nil, unit, order, start, target),
		enable:  [][]string{systemctl("daemon-reload"), systemctl("reenable", name), systemctl("restart", name)},
		disable: [][]string{systemctl("disable", "--now", name)},
	}
}

const propertyList = `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
	<key>Label</key><string>%s</string>
	<key>ProgramArguments</key><array>%s</array>
	<key>RunAtLoad</key><true/>
	<key>LimitLoadToSessionType</key><string>Aqua</string>
	<key>ProcessType</key><string>Interactive</string>
	<key>AbandonProcessGroup</key><true/>
	%s
</dict>
</plist>
`

// Loading an agent that is loaded already fails, so it is taken out first. That returns before the
// agent has ended, for which launchd gives it 20 seconds.
const reloadAgent = `launchctl bootout "$1/$2" 2>/dev/null
tries=0
while [ $((tries += 1)) -le 250 ] && launchctl print "$1/$2" >/dev/null 2>&1; do sleep 0.1; done
launchctl bootstrap "$1" "$3"`

func launchAgent(kind Kind, home string, command []string) entry {
	label, restart := "app.deskbridge."+string(kind), ""
	e := entry{path: filepath.Join(home, "Library", "LaunchAgents", label+".plist")}
	if domain := fmt.Sprint("gui/", os.Getuid()); kind == Service {
		restart = "<key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>"
		e.enable = [][]string{{"/bin/sh", "-c", reloadAgent, "sh", domain, label, e.path}}
		e.disable = [][]string{{"launchctl", "bootout", domain + "/" + label}}
	}
	arguments := join(command, func(word string) string { return "<string>" + html.EscapeString(word) + "</string>" })
	e.content = fmt.Appendf(nil, propertyList, label, arguments, restart)
	return e
}

// By default a task would not start on battery, would run at a low priority, and would be ended after three days.
const task = `<?xml version="1.0" encoding="UTF-16"?>
<Task version="1.2" xmlns="http://schemas.microsoft.com/windows/2004/02/mit/task">
	<Triggers><LogonTrigger><UserId>%[1]s</UserId></LogonTrigger></Triggers>
	<Principals><Principal id="Author"><UserId>%[1]s</UserId><LogonType>InteractiveToken</LogonType><RunLevel>LeastPrivilege</RunLevel></Principal></Principals>
	<Settings>
		<DisallowStartIfOnBatteries>false</DisallowStartIfOnBatteries>
		<StopIfGoingOnBatteries>false</StopIfGoingOnBatteries>
		<ExecutionTimeLimit>PT0S</ExecutionTimeLimit>
		<Priority>4</Priority>
	</Settings>
	<Actions Context="Author"><Exec><Command>%[2]s</Command><Arguments>%[3]s</Arguments></Exec></Actions>
</Task>
`

// A Windows path has no quote in it, so only backslashes before the closing one need doubling.
var lastBackslashes = regexp.MustCompile(`\\+$`)

func scheduledTask(kind Kind, config, user string, command []string) entry {
	name := "Deskbridge " + string(kind) + " of " + strings.ReplaceAll(user, `\`, " ")
	e := entry{path: filepath.Join(config, "deskbridge", string(kind)+".xml")}
	e.enable, e.disable = [][]string{{"schtasks", "/Create", "/F", "/TN", name, "/XML", e.path}}, [][]string{{"schtasks", "/Delete", "/F", "/TN", name}}
	if kind == Service {
		e.enable, e.disable = append(e.enable, []string{"schtasks", "/Run", "/TN", name}), append([][]string{{"schtasks", "/End", "/TN", name}}, e.disable...)
	}
	if command != nil {
		arguments := join(command[1:], func(word string) string { return `"` + lastBackslashes.ReplaceAllString(word, "$0$0") + `"` })
		text := fmt.Appendf(nil, task, html.EscapeString(user), html.EscapeString(command[0]), html.EscapeString(arguments))
		e.content, _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(text) // All text has a UTF-16 form.
	}
	return e
}
