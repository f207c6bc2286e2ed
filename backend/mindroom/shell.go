package mindroom

import (
	"encoding/json"
	"math"
	"strconv"

	"deskbridge/backend/action"
	"deskbridge/backend/engine"
	"deskbridge/backend/matrix"
	"deskbridge/backend/visible"
)

func translateRunShell(j *job) error {
	p := struct {
		Command           string  `json:"command" max:"8192"`
		Dir               string  `json:"cwd,omitempty" max:"4096"`
		WaitSeconds       int     `json:"timeout_seconds,omitempty" min:"1" max:"60"`
		SeparateStderr    bool    `json:"separate_stderr,omitempty"`
		MaxRuntimeSeconds float64 `json:"max_runtime_seconds,omitempty" min:"0.001" max:"31536000"`
	}{WaitSeconds: 30}
	err := action.Decode(j.Parameters, &p)
	j.do(action.ShellExecute.With(action.Execute(p)))
	j.render = func(report engine.Report, upload uploader) response {
		return j.output(action.ShellExecute.Result(report.Steps[0]), upload)
	}
	return err
}

func translateCheckShell(j *job) error {
	var p struct {
		Handle       string `json:"handle"`
		Offset       *int   `json:"offset,omitempty" min:"0"`
		StderrOffset *int   `json:"stderr_offset,omitempty" min:"0"`
	}
	err := action.Decode(j.Parameters, &p)
	j.do(action.ShellCheck.With(action.Check(p)))
	j.render = func(report engine.Report, upload uploader) response {
		return j.output(action.ShellCheck.Result(report.Steps[0]), upload)
	}
	return err
}

func translateKillShell(j *job) error {
	var p struct {
		Handle  string `json:"handle,omitempty"`
		Request string `json:"request_id,omitempty"`
		Force   bool   `json:"force,omitempty"`
	}
	err := action.Decode(j.Parameters, &p)
	plain(j, action.ShellKill, action.Kill(p), func(killed action.Handle) response {
		return j.success(fields{"state": killed.State, "handle": orNull(killed.ID)})
	})
	return err
}

func orNull(text string) any {
	if text == "" {
		return nil
	}
	return text
}

// wireStream is an output stream with the names of its keys.
type wireStream struct {
	action.Stream
	name, nextOffset string
}

// show puts a part of the stream, which starts at that offset, into a result: inline, or as the attachment.
func (s wireStream) show(result fields, part []byte, start int, attachment *matrix.Media) {
	inline := ""
	if attachment == nil {
		inline = string(part)
	}
	result[s.name], result[s.name+"_attachment"] = inline, attachment
	result[s.name+"_bytes"], result[s.name+"_truncated"] = s.Start+len(s.Text), s.Capped || len(part) < len(s.Text)
	result[s.name+"_start"], result[s.nextOffset] = start, start+len(part)
}

// outputReserve covers what is not known when the room for text is measured: the attachments, a
// warning, and the digits of the offsets.
const outputReserve = 1600

// output renders a command's output. An ended command's goes whole, inline or as an attachment, and
// its handle is then forgotten; only if the upload fails is it kept, to be read in pages.
func (j *job) output(out action.Output, upload uploader) response {
	result := fields{"state": out.State, "handle": out.Handle, "exit_code": nil}
	ended := out.State != action.Running
	if ended {
		result["exit_code"] = out.ExitCode
	}
	if out.Limited {
		result["timed_out"] = out.TimedOut
	}
	streams := []wireStream{{out.Stdout, "output", "next_offset"}}
	if out.Stderr != nil {
		streams = append(streams, wireStream{*out.Stderr, "stderr", "stderr_next_offset"})
	}
	for _, s := range streams {
		s.show(result, nil, 0, nil)
	}
	rooms := share(j.success(result).room()-outputReserve, streams)

	for i, s := range streams {
		part, _ := head(s.Text, rooms[i])
		switch {
		case len(part) == len(s.Text), !ended && !s.Newest:
			s.show(result, part, s.Start, nil)
		case !ended:
			part = tail(s.Text, rooms[i])
			s.show(result, part, s.Start+len(s.Text)-len(part), nil)
		default:
			attachment, err := upload(s.Text, "text/plain")
			if err != nil {
				result["warning"] = "The output could not be uploaded, so this is its first page. Read the rest with check_shell and next_offset."
			} else {
				part = s.Text
			}
			s.show(result, part, s.Start, attachment)
		}
	}
	if ended && result["warning"] == nil {
		out.Forget()
		if j.step().Name == action.ShellExecute.Name {
			result["handle"] = nil
		}
	}
	return j.success(result)
}

// share divides room between one or two streams: in halves, except that what one does not need goes to the other.
func share(room int, streams []wireStream) []int {
	if len(streams) == 1 {
		return []int{room}
	}
	_, first := head(streams[0].Text, room)
	_, second := head(streams[1].Text, room)
	forFirst := min(first, max(room/2, room-second))
	return []int{forFirst, room - forFirst}
}

// A handle's preview is cut to previewLength characters, and further if they take over previewRoom bytes.
const previewLength, previewRoom = 200, 1200

func (j *job) renderShell(info action.ShellInfo) fields {
	shell := fields{
		"enabled": info.Name != "", "pending": info.Pending, "active_request_id": nil,
		"auto_approve_remaining_seconds": int(math.Ceil(info.AutoApproveLeft.Seconds())), "auto_approve_until_revoked": info.UntilStopped,
	}
	if info.Name != "" {
		shell["name"] = info.Name
	}
	if info.UntilStopped {
		shell["auto_approve_remaining_seconds"] = 0
	}
	handles := []fields{}
	for _, handle := range info.Handles {
		if handle.Inline {
			shell["active_request_id"] = handle.Request
			continue
		}
		preview, _ := head([]byte(visible.Cut(handle.Command, previewLength)), previewRoom)
		handles = append(handles, fields{
			"handle": handle.ID, "requester_id": j.Requester, "agent_name": j.Agent, "command_preview": string(preview),
			"elapsed_seconds": json.Number(strconv.FormatFloat(handle.Elapsed.Seconds(), 'f', 1, 64)), "state": handle.State,
		})
	}
	shell["handles"] = handles
	return shell
}
