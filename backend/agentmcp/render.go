package agentmcp

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"deskbridge/backend/action"
	"deskbridge/backend/agentapi"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// maxResult is what a result may take as JSON. Clients drop one of 1 MB.
const maxResult = 960_000

// part is one step's share of a result.
type part struct {
	heading, text string
	seen          *agentapi.Observed
	file          []byte // A picture, unless it is a PDF.
	isPDF         bool
	prose         bool // Its text says all that its structured form would.
}

func ranOn(at node) string { return "[on " + at.name + "] " }

func refusal(place string, problem *agentapi.Problem) *mcp.CallToolResult {
	return &mcp.CallToolResult{IsError: true, Content: []mcp.Content{&mcp.TextContent{Text: place + describeProblem(problem)}}}
}

// render says where the run was if there are several computers.
func (s *server) render(reply agentapi.Reply, at node, several bool) *mcp.CallToolResult {
	run, _ := reply.Data.(*agentapi.RunResult)
	place := map[bool]string{true: ranOn(at)}[several]
	if reply.Error != nil || run == nil {
		return refusal(place, reply.Error)
	}
	parts := []part{{heading: place}}
	for i, step := range run.Steps {
		p := s.describeStep(step)
		if len(run.Steps) > 1 {
			p.heading = fmt.Sprintf("%d. %s: %s\n", i+1, step.Action, step.Status)
		} else if p.text == "" {
			p.text = "Done."
		}
		parts = append(parts, p)
	}
	if run.Observation != nil {
		parts = append(parts, part{text: s.describeObserved(run.Observation), seen: run.Observation, file: run.Observation.Image})
	} else if run.ObservationError != nil {
		parts = append(parts, part{text: "The result could not be observed. " + run.ObservationError.Message})
	}
	result := s.fit(parts, at)
	result.IsError = run.Status != action.Completed
	// Some clients show a model only the structured form, so it goes only with a result that it holds whole.
	if !slices.ContainsFunc(parts, func(p part) bool { return p.seen != nil || p.prose }) {
		if encoded, _ := json.Marshal(located{at.name, run}); len(encoded) < maxResult/4 {
			result.StructuredContent = json.RawMessage(encoded)
		}
	}
	return result
}

type located struct {
	Peer string `json:"peer"`
	*agentapi.RunResult
}

// fit keeps the latest parts whole, and leaves out what there is no room for.
func (s *server) fit(parts []part, at node) *mcp.CallToolResult {
	const reserve = 200 // For each part's heading and note.
	room := maxResult - reserve*len(parts)
	pictures := make([][]byte, len(parts))
	for i, p := range slices.Backward(parts) {
		if p.file != nil {
			if size := base64.StdEncoding.EncodedLen(len(p.file)); size <= room {
				pictures[i], room = p.file, room-size
			} else {
				parts[i].text = "Its picture or PDF is left out, to keep this result under 1 MB."
			}
		}
		text, cut := cutToFit(parts[i].text, room)
		if room -= sizeOf(text); cut {
			text += "\n[Cut, to keep this result under 1 MB. Ask for less at a time.]"
		}
		parts[i].text = text
	}
	var (
		text   strings.Builder
		images []mcp.Content
	)
	for i, p := range parts {
		if fmt.Fprint(&text, p.heading, p.text); p.text != "" && i < len(parts)-1 {
			text.WriteString("\n")
		}
		switch {
		case pictures[i] == nil:
		case p.isPDF:
			images = append(images, &mcp.EmbeddedResource{Resource: &mcp.ResourceContents{URI: "deskbridge:page.pdf", MIMEType: "application/pdf", Blob: pictures[i]}})
		default:
			images = append(images, &mcp.ImageContent{Data: s.output.standIn(pictures[i]), MIMEType: "image/jpeg"})
			s.noteFrame(at, p.seen)
		}
	}
	return &mcp.CallToolResult{Content: append([]mcp.Content{&mcp.TextContent{Text: s.output.standInText(text.String())}}, images...)}
}

func sizeOf(text string) int {
	encoded, _ := json.Marshal(text)
	return len(encoded) - len(`""`)
}

func cutToFit(text string, room int) (fitted string, cut bool) {
	for size := sizeOf(text); size > room && text != ""; size = sizeOf(text) {
		text, cut = strings.ToValidUTF8(text[:len(text)*max(0, room)/(size+1)], ""), true
	}
	return text, cut
}

func describeProblem(p *agentapi.Problem) string {
	switch {
	case p == nil:
		return "Deskbridge gave no answer."
	case strings.HasPrefix(string(p.Code), "http_"):
		return fmt.Sprintf("Error %s: %s", action.Invalid, p.Message)
	case p.Partial:
		return fmt.Sprintf("Error %s, outcome unknown: %s", p.Code, p.Message)
	default:
		return fmt.Sprintf("Error %s: %s", p.Code, p.Message)
	}
}

func (s *server) describeStep(step agentapi.StepResult) part {
	if step.Error != nil {
		return part{text: describeProblem(step.Error)}
	}
	switch result := step.Result.(type) {
	case nil, *action.None:
		return part{}
	case *agentapi.Observed:
		return part{text: s.describeObserved(result), seen: result, file: result.Image}
	case *action.Page:
		if result.PDF != nil {
			return part{text: result.String(), file: result.PDF, isPDF: true, prose: true}
		}
		return part{text: result.String(), file: result.Image, prose: true}
	case *action.Reading:
		return part{text: describeReading(result)}
	case *agentapi.Chunk:
		if result.More {
			return part{text: fmt.Sprintf("There is more from offset %d.\n%s", result.NextOffset, result.Text)}
		}
		return part{text: "To the end of the file:\n" + result.Text}
	default:
		var text strings.Builder
		encoder := json.NewEncoder(&text)
		encoder.SetEscapeHTML(false)
		_ = encoder.Encode(result) // It came as JSON, or is about to be.
		return part{text: strings.TrimSpace(text.String())}
	}
}

// describeReading gives each line with the middle of its box.
func describeReading(reading *action.Reading) string {
	if len(reading.Words) == 0 {
		return "No text was recognised."
	}
	var lines []string
	for words := reading.Words; len(words) > 0; {
		count := 1
		for count < len(words) && words[count].Line == words[0].Line {
			count++
		}
		first, last, texts := words[0], words[count-1], []string{}
		for _, word := range words[:count] {
			texts = append(texts, word.Text)
		}
		lines = append(lines, fmt.Sprintf("%d,%d %s", (first.X+last.X+last.Width)/2, first.Y+first.Height/2, strings.Join(texts, " ")))
		words = words[count:]
	}
	return strings.Join(lines, "\n")
}
