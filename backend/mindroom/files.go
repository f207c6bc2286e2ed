package mindroom

import (
	"math"

	"deskbridge/backend/action"
)

func renderRoot(root action.Root) fields {
	return fields{"id": root.ID, "name": root.Name, "path": root.Path}
}

func translateListFolders(j *job) error {
	plain(j, action.FileRoots, action.None{}, func(roots []action.Root) response {
		return fitItems(len(roots), func(kept int) response {
			return j.success(fields{"folders": each(roots[:kept], renderRoot), "truncated": kept < len(roots)})
		})
	})
	return action.Decode(j.Parameters, &action.None{})
}

// translateListDirectory takes an offset, which MindRoom's own bridge does not.
func translateListDirectory(j *job) error {
	p := struct {
		Root   string `json:"root_id"`
		Path   string `json:"path,omitempty" max:"4096"`
		Offset int64  `json:"offset,omitempty" min:"0"`
	}{Path: "."}
	err := action.Decode(j.Parameters, &p)
	plain(j, action.FileList, action.Place(p), func(page action.Listing) response {
		return fitItems(len(page.Entries), func(kept int) response {
			result := fields{"truncated": false, "entries": each(page.Entries[:kept], func(entry action.Entry) fields {
				return fields{"name": entry.Name, "type": entry.Type}
			})}
			if page.More || kept < len(page.Entries) {
				result["truncated"], result["next_offset"] = true, p.Offset+int64(kept)
			}
			return j.success(result)
		})
	})
	return err
}

func translateReadFile(j *job) error {
	var p struct {
		Root   string `json:"root_id"`
		Path   string `json:"path" max:"4096"`
		Offset int64  `json:"offset,omitempty" min:"0"`
	}
	err := action.Decode(j.Parameters, &p)
	plain(j, action.FileRead, action.Place(p), func(chunk action.Chunk) response {
		reply := j.success(fields{"text": "", "offset": p.Offset, "next_offset": int64(math.MaxInt64), "eof": false, "truncated": false})
		text, _ := head(chunk.Text, reply.room())
		more := chunk.More || len(text) < len(chunk.Text)
		reply.Result["text"], reply.Result["next_offset"] = string(text), p.Offset+int64(len(text))
		reply.Result["eof"], reply.Result["truncated"] = !more, more
		return reply
	})
	return err
}
