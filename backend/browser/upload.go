package browser

import (
	"errors"
	"io"
	"os"
	"path/filepath"

	"deskbridge/backend/action"
)

const (
	uploadTool = "browser_file_upload"
	// maxUpload bounds the files of one upload together.
	maxUpload = 100 << 20
)

// Upload gives the open file chooser copies, so that the browser never follows a path that could
// have been swapped. They stay, as the page reads them later, until the child evicts them or ends.
func (b *Browser) Upload(call action.Call, p action.PageUpload) (page action.Page, err error) {
	c, err := b.connect(call, false)
	if err != nil {
		return page, err
	}
	var copies []string
	room := int64(maxUpload)
	for _, path := range p.Paths {
		folder, failure := os.MkdirTemp(filepath.Join(c.work, outputFolder), "upload")
		if failure != nil {
			return page, failure
		}
		defer func() {
			if err != nil && !action.AsError(err).Partial {
				_ = os.RemoveAll(folder) // It goes with the child at the latest.
			}
		}()
		copied := filepath.Join(folder, filepath.Base(path))
		size, failure := b.copyFile(call, path, copied, room+1)
		if failure != nil {
			return page, failure
		}
		if copies, room = append(copies, copied), room-size; room < 0 {
			return page, action.Errorf(action.Invalid, "One upload holds at most %d MiB.", maxUpload>>20)
		}
	}
	return b.change(call, p.OnPage, tool{uploadTool, arguments{"paths": copies}, terms{Answers: new(fileChooser)}})
}

func (b *Browser) copyFile(call action.Call, from, to string, limit int64) (int64, error) {
	source, err := b.options.OpenFile(call, from)
	if err != nil {
		return 0, err
	}
	defer source.Close()
	target, err := os.OpenFile(to, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if err != nil {
		return 0, err
	}
	size, err := io.Copy(target, io.LimitReader(source, limit))
	return size, errors.Join(err, target.Close())
}
