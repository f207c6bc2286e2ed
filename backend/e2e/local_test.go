//go:build linux

package e2e

import (
	"bufio"
	"bytes"
	"context"
	"crypto/tls"
	"encoding/base64"
	"encoding/json"
	"image"
	"image/jpeg"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"deskbridge/backend/consent"
	"deskbridge/platform/platformtest"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
)

// script is a program on this computer that uses the REST API.
type script struct {
	*computer
	bridge     *process
	url, token string
}

// serve turns the agent server on with a grant, and starts the bridge in a terminal.
func (c *computer) serve(grant []string, flags ...string) *script {
	c.t.Helper()
	c.succeed("server", "local")
	c.succeed(append([]string{"access", "--for", "local"}, grant...)...)
	s := &script{computer: c, bridge: c.run(flags...)}
	return s.discover()
}

func (s *script) discover() *script {
	s.t.Helper()
	var saved []byte
	platformtest.Eventually(s.t, "the discovery file", func() bool {
		saved, _ = os.ReadFile(filepath.Join(s.storage, "agent-server.json"))
		return saved != nil
	})
	s.url, s.token = gjson.GetBytes(saved, "baseUrl").Str, gjson.GetBytes(saved, "token").Str
	return s
}

var padGrant = []string{"--allow-app", platformtest.PadClass}

func newScript(t *testing.T, flags ...string) (*script, *platformtest.Pad) {
	t.Parallel()
	c := newComputer(t)
	pad := c.session.OpenPad()
	return c.serve(padGrant, flags...), pad
}

// answer is an HTTP response.
type answer struct {
	gjson.Result
	status int
	header http.Header
}

// send takes headers as names and values, which replace the usual ones; an empty value removes one.
func (s *script) send(ctx context.Context, method, path, body string, headers ...string) answer {
	request, _ := http.NewRequestWithContext(ctx, method, s.url+path, strings.NewReader(body))
	request.Header = http.Header{"Authorization": {"Bearer " + s.token}, "Content-Type": {"application/json"}}
	if s.token == "" {
		request.Header.Del("Authorization")
	}
	for ; len(headers) > 0; headers = headers[2:] {
		if request.Header.Set(headers[0], headers[1]); headers[1] == "" {
			request.Header.Del(headers[0])
		}
	}
	if host := request.Header.Get("Host"); host != "" {
		request.Host = host
	}
	response, err := (&http.Transport{DialContext: s.dial, DisableKeepAlives: true, TLSClientConfig: &tls.Config{InsecureSkipVerify: true}}).RoundTrip(request)
	if err != nil {
		return answer{}
	}
	defer response.Body.Close()
	text, _ := io.ReadAll(response.Body)
	return answer{gjson.ParseBytes(text), response.StatusCode, response.Header}
}

func encode(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}

func (s *script) command(name string, args object, headers ...string) answer {
	return s.send(s.t.Context(), "POST", "/api/v1/commands", encode(object{"name": name, "args": with(args, nil)}), headers...)
}

// later sends a command without waiting.
func (s *script) later(name string, args object, headers ...string) <-chan answer {
	answered := make(chan answer, 1)
	go func() { answered <- s.command(name, args, headers...) }()
	return answered
}

// ok returns the data of a command that must be done.
func (s *script) ok(name string, args object) gjson.Result {
	s.t.Helper()
	reply := s.command(name, args)
	require.True(s.t, reply.status == http.StatusOK && reply.Get("ok").Bool(), "%s: %d %.600s", name, reply.status, reply.Raw)
	return reply.Get("data")
}

// code returns why a command that must be refused was.
func (s *script) code(name string, args object) string {
	s.t.Helper()
	reply := s.command(name, args)
	require.False(s.t, reply.Get("ok").Bool(), "%s: %.600s", name, reply.Raw)
	return reply.Get("error.code").Str
}

func step(action string, params object) object {
	return object{"action": action, "params": with(params, nil)}
}

func steps(list ...object) object { return object{"actions": list} }

const anyChoices = "[a]pprove once, [r]eject"

// approving sends a command, and gives the answer at the card that it raises.
func (s *script) approving(line, name string, args object) answer {
	s.t.Helper()
	seen := strings.Count(s.bridge.printed(), anyChoices)
	answered := s.later(name, args)
	s.bridge.awaitText(anyChoices, seen+1)
	time.Sleep(consent.AnswerDelay)
	s.bridge.press(line + "\n")
	return <-answered
}

func statuses(run gjson.Result) string {
	return strings.Trim(strings.ReplaceAll(run.Get("steps.#.status").Raw, `"`, ""), "[]")
}

func decodePicture(t testing.TB, encoded gjson.Result) image.Image {
	t.Helper()
	data, err := base64.StdEncoding.DecodeString(encoded.Str)
	require.NoError(t, err)
	picture, err := jpeg.Decode(bytes.NewReader(data))
	require.NoError(t, err)
	return picture
}

// mcpClient is an official TypeScript MCP client.
type mcpClient struct {
	t       testing.TB
	input   io.Writer
	answers *bufio.Reader
}

func (s *script) connect(version string, overHTTP bool) *mcpClient {
	target := []string{filepath.Join(programs, "deskbridge"), "mcp", "--storage-path", s.storage}
	if overHTTP {
		target = []string{s.url + "/mcp", s.token}
	}
	node := s.inside(append([]string{"node", "clients/relay.js", version}, target...)...)
	node.Env, node.Stderr = append([]string{"GORACE=atexit_sleep_ms=0"}, s.env...), os.Stderr
	input, err := node.StdinPipe()
	require.NoError(s.t, err)
	output, err := node.StdoutPipe()
	require.NoError(s.t, err)
	platformtest.Start(s.t, node)
	return &mcpClient{s.t, input, bufio.NewReader(output)}
}

func (m *mcpClient) exchange(request object) gjson.Result {
	m.t.Helper()
	_, err := io.WriteString(m.input, encode(with(request, nil))+"\n")
	require.NoError(m.t, err)
	line, err := m.answers.ReadString('\n')
	require.NoError(m.t, err, "build/task test installs the clients")
	return gjson.Parse(line)
}

func (m *mcpClient) call(tool string, arguments object) gjson.Result {
	m.t.Helper()
	return m.exchange(object{"name": tool, "arguments": with(arguments, nil)})
}

// ok returns the text of a call that must succeed.
func (m *mcpClient) ok(tool string, arguments object) string {
	m.t.Helper()
	result := m.call(tool, arguments)
	require.False(m.t, result.Get("isError").Bool() || result.Get("thrown").Exists(), "%s %v: %.600s", tool, arguments, result.Raw)
	return result.Get("content.0.text").Str
}

// refused returns the text of a call that must fail.
func (m *mcpClient) refused(tool string, arguments object) string {
	m.t.Helper()
	result := m.call(tool, arguments)
	require.True(m.t, result.Get("isError").Bool(), "%s %v: %.600s", tool, arguments, result.Raw)
	return result.Get("content.0.text").Str
}
