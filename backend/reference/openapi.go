package reference

import (
	"maps"
	"reflect"

	"deskbridge/backend/action"
	"deskbridge/backend/agentapi"
	"deskbridge/backend/remote"
)

type object = map[string]any

func schemaFor[T any]() *action.Schema { return action.SchemaOf(reflect.TypeFor[T]()) }

func ref(kind, name string) object { return object{"$ref": "#/components/" + kind + "/" + name} }

func jsonBody(description string, schema any) object {
	return object{"description": description, "content": object{"application/json": object{"schema": schema}}}
}

// OpenAPI returns the API's OpenAPI 3.1 document.
func OpenAPI() any {
	schemas := object{"Problem": schemaFor[agentapi.Problem](), "RunResult": schemaFor[agentapi.RunResult]()}
	command := func(id, summary string, arguments, data any) object {
		reply := object{"type": "object", "required": []string{"ok"}, "properties": object{
			"ok": object{"const": true}, "data": data, "requestId": object{"type": "string"}, "peer": object{"type": "string"},
		}}
		return object{"post": object{
			"operationId": id, "summary": summary, "parameters": []any{ref("parameters", "IdempotencyKey"), ref("parameters", "Peer")},
			"requestBody": jsonBody("The arguments", arguments),
			"responses":   object{"200": jsonBody("Done; a run has started and ended", reply), "422": ref("responses", "Refused"), "4XX": ref("responses", "BadRequest")},
		}}
	}
	get := func(id, summary string, schema any) object {
		return object{"operationId": id, "summary": summary, "responses": object{"200": jsonBody(summary, schema), "4XX": ref("responses", "BadRequest")}}
	}
	status := get("status", "How the server is reached", schemaFor[remote.Transport]())
	status["security"] = []any{}
	paths := object{
		"/api/v1/info":          object{"get": get("info", "The commands, named functions and limits", schemaFor[agentapi.Info]())},
		"/api/v1/remote/status": object{"get": status},
		"/api/v1/commands": command("command", "Any command by its name, a named function too", object{
			"type": "object", "required": []string{"name"}, "additionalProperties": false,
			"properties": object{"name": object{"type": "string"}, "args": object{"type": "object"}},
		}, object{}),
		"/api/v1/command/" + agentapi.ControlCommand: command(agentapi.ControlCommand, "Run up to 64 actions in order", schemaFor[agentapi.Control](),
			object{"anyOf": []any{ref("schemas", "RunResult"), object{"description": "The result of a single action"}}}),
	}
	maps.Copy(paths, object{
		"/api/v1/command/" + agentapi.ListPeers:      command(agentapi.ListPeers, "List the paired computers", schemaFor[action.None](), schemaFor[[]agentapi.PeerInfo]()),
		"/api/v1/command/" + agentapi.DiscoverPeers:  command(agentapi.DiscoverPeers, "Look for Deskbridges on the LAN", schemaFor[agentapi.Search](), schemaFor[[]agentapi.Sighting]()),
		"/api/v1/command/" + agentapi.DisconnectPeer: command(agentapi.DisconnectPeer, "Close the connection to a peer", schemaFor[agentapi.NamedPeer](), schemaFor[agentapi.PeerInfo]()),
		agentapi.PairPath: object{"post": object{
			"operationId": "pair", "summary": "Exchange a code for a device token, once the person confirms", "security": []any{},
			"requestBody": jsonBody("The code", schemaFor[remote.PairRequest]()),
			"responses":   object{"201": jsonBody("Paired", schemaFor[remote.Paired]()), "4XX": ref("responses", "BadRequest")},
		}},
		remote.DevicesPath: object{"get": get("devices", "The paired devices", schemaFor[remote.DeviceList]())},
		remote.DevicesPath + "/{id}": object{"delete": object{
			"operationId": "revoke", "summary": "Revoke a device", "parameters": []any{object{"name": "id", "in": "path", "required": true, "schema": object{"type": "string"}}},
			"responses": object{"204": object{"description": "Revoked"}, "4XX": ref("responses", "BadRequest")},
		}},
	})
	for _, d := range action.Catalogue() {
		var data any = resultSchema(d)
		if name := agentapi.ResultType(d).Name(); name != "" {
			schemas[name], data = data, ref("schemas", name)
		}
		paths["/api/v1/command/"+d.Name] = command(d.Name, d.Summary+" Risk: "+d.Risk.String()+".", action.SchemaOf(d.Params), data)
	}
	failure := object{"type": "object", "required": []string{"error"}, "properties": object{"ok": object{"const": false}, "error": ref("schemas", "Problem")}}
	return object{
		"openapi": "3.1.0", "info": object{"title": "Deskbridge agent API", "version": "1"}, "paths": paths,
		"servers":  []any{object{"url": "http://127.0.0.1:{port}", "variables": object{"port": object{"default": "9", "description": "As Deskbridge shows it"}}}},
		"security": []any{object{"token": []any{}}},
		"components": object{
			"schemas": schemas, "securitySchemes": object{"token": object{"type": "http", "scheme": "bearer"}},
			"responses": object{"Refused": jsonBody("Refused, or failed", failure), "BadRequest": jsonBody("Not understood, or not let in", failure)},
			"parameters": object{"IdempotencyKey": object{
				"name": "Idempotency-Key", "in": "header", "schema": object{"type": "string", "maxLength": 256},
				"description": "A repeat with the same key gets the first outcome, and does nothing",
			}, "Peer": object{"name": "Deskbridge-Peer", "in": "header", "schema": object{"type": "string"}, "description": "A paired computer to run on"}},
		},
	}
}
