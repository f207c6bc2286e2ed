package reference

import (
	"cmp"
	"fmt"
	"strings"

	"deskbridge/backend/action"
	"deskbridge/backend/agentapi"
	"deskbridge/backend/remote"
)

// examples has the arguments of the actions that need more than an app.
var examples = map[string]string{
	"screen.region":    `"x": 0, "y": 0, "width": 200, "height": 100`,
	"screen.waitFor":   `"name": "{{button}}", "timeoutMs": 5000`,
	"mouse.move":       `"x": 200, "y": 200`,
	"mouse.click":      `"x": 200, "y": 200`,
	"mouse.drag":       `"x": 200, "y": 200, "endX": 260, "endY": 200`,
	"mouse.scroll":     `"deltaY": 100`,
	"keyboard.type":    `"text": "Hello"`,
	"keyboard.press":   `"keys": "end"`,
	"keyboard.hotkey":  `"keys": ["ctrl", "a"]`,
	"element.click":    `"name": "{{button}}"`,
	"element.setValue": `"name": "{{field}}", "value": "Hello"`,
	"element.perform":  `"name": "{{button}}", "action": "Press"`,
	"element.scroll":   `"name": "{{field}}", "deltaY": 100`,
	"window.move":      `"x": 100, "y": 100`,
	"window.resize":    `"width": 800, "height": 600`,
	"clipboard.write":  `"text": "Hello"`,
	"notify.show":      `"message": "Hello"`,
	"file.read":        `"path": "{{file}}"`,
	"browser.open":     `"url": "{{page}}"`,
	"browser.navigate": `"url": "{{page}}"`,
	"browser.focus":    `"tab": 2`,
	"browser.wait":     `"timeoutMs": 100`,
	"browser.type":     `"ref": "input[type=text]", "text": "Hello"`,
	"browser.press":    `"keys": "end"`,
	"browser.hover":    `"ref": "h1"`,
	"browser.drag":     `"ref": "h1", "endRef": "input[type=text]"`,
	"browser.select":   `"ref": "select", "values": ["{{option}}"]`,
	"browser.fill":     `"fields": [{"ref": "input[type=text]", "value": "Hello"}]`,
	"browser.click":    `"ref": "input[type=file]"`,
	"browser.upload":   `"paths": ["{{file}}"]`,
	"browser.evaluate": `"function": "() => confirm('Hello')"`,
	"browser.dialog":   `"accept": true`,
	"shell.execute":    `"command": "sleep 30", "waitSeconds": 1`,
	"shell.check":      `"handle": "{{handle}}"`,
	"shell.kill":       `"handle": "{{handle}}"`,
	"request.status":   `"requestId": "{{requestId}}"`,
}

const expectOK = `pm.test("It is done", () => { pm.response.to.have.status(200); pm.expect(%s).to.eql(true); });`

func request(name, description, method, path, body, done string, after ...string) object {
	asked := object{"method": method, "url": "{{agentBaseUrl}}" + path, "description": description}
	if body != "" {
		asked["header"], asked["body"] = []any{object{"key": "Content-Type", "value": "application/json"}}, object{"mode": "raw", "raw": body}
	}
	script := append([]string{"const reply = pm.response.json();", fmt.Sprintf(expectOK, done)}, after...)
	return object{"name": name, "request": asked, "event": []any{object{"listen": "test", "script": object{"exec": script}}}}
}

// Postman returns a collection with a request for each route and action. Its defaults reach nothing.
func Postman() any {
	items := []any{
		request("Info", "Lists the commands.", "GET", "/api/v1/info", "", `reply.commands.includes("remote.control")`),
		request("Transport", "Needs no token.", "GET", "/api/v1/remote/status", "", `reply.authenticationRequired`),
		request("Devices", "Lists the paired devices.", "GET", remote.DevicesPath, "", `Array.isArray(reply.devices)`),
		request(agentapi.ListPeers, "Lists the paired computers.", "POST", "/api/v1/command/"+agentapi.ListPeers, `{}`, `reply.ok`),
		request("MCP tools", "Lists the MCP tools.", "POST", "/mcp", `{"jsonrpc": "2.0", "id": 1, "method": "tools/list"}`, `reply.result.tools.length > 0`),
		request("A command in the path", "The body is the arguments.", "POST", "/api/v1/command/app.list", `{}`, `reply.ok`),
		request(agentapi.ControlCommand, "Operates the app, and ends with a picture.", "POST", "/api/v1/commands",
			`{"name": "remote.control", "args": {"actions": [{"action": "app.launch", "params": {"app": "{{app}}"}}, {"action": "keyboard.press", "params": {"keys": "end"}}]}}`,
			`reply.data.status === "completed" && reply.data.observation.format === "jpeg"`),
	}
	for _, d := range action.Catalogue() {
		arguments := examples[d.Name]
		if d.Scope == action.ScopeApp {
			arguments = strings.TrimSuffix(`"app": "{{app}}", `+arguments, ", ")
		}
		var after []string
		if d.Name == action.ShellExecute.Name {
			after = []string{`pm.collectionVariables.set("handle", reply.data.handle);`, `pm.collectionVariables.set("requestId", reply.requestId);`}
		}
		description := fmt.Sprintf("%s Risk: %s. %s", d.Summary, d.Risk, cmp.Or(map[action.Kind]string{action.Read: "It changes nothing."}[d.Kind], "It has an effect."))
		items = append(items, request(d.Name, description, "POST", "/api/v1/commands", fmt.Sprintf(`{"name": %q, "args": {%s}}`, d.Name, arguments), `reply.ok`, after...))
	}
	var variables []any
	for _, pair := range [][2]string{
		{"agentBaseUrl", "http://127.0.0.1:9"},
		{"agentToken", ""},
		{"app", "replace-me"},
		{"button", "replace-me"},
		{"field", "replace-me"},
		{"file", "replace-me"},
		{"page", "replace-me"},
		{"option", "replace-me"},
	} {
		variables = append(variables, object{"key": pair[0], "value": pair[1]})
	}
	return object{
		"info": object{
			"name": "Deskbridge agent API", "schema": "https://schema.getpostman.com/json/collection/v2.1.0/collection.json",
			"description": "Set the variables in a private environment, and never save the token here. Run in order, the requests operate and then close the app: use one with nothing to lose. " +
				"The page needs one heading, text field, list and file field.",
		},
		"auth": object{"type": "bearer", "bearer": []any{object{"key": "token", "value": "{{agentToken}}", "type": "string"}}}, "item": items, "variable": variables,
	}
}
