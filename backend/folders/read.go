package folders

import (
	"bytes"
	"errors"
	"io"
	"unicode/utf8"

	"deskbridge/backend/action"
)

// chunkSize is the most that one read returns.
const chunkSize = 16 << 10

// Read returns one chunk of a text file. Only that chunk is examined.
func (f *Folders) Read(call action.Call, place action.Place) (action.Chunk, error) {
	chunk, err := f.read(call, place)
	if err != nil {
		return action.Chunk{}, refusal(place.Path, err)
	}
	return chunk, nil
}

func (f *Folders) read(call action.Call, place action.Place) (action.Chunk, error) {
	root, names, err := f.locate(call, place)
	if err != nil {
		return action.Chunk{}, err
	}
	file, err := f.storage.openFile(root, names)
	if err != nil {
		return action.Chunk{}, err
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || place.Offset >= info.Size() {
		return action.Chunk{}, err
	}
	data := make([]byte, chunkSize+1) // One more, to see whether the chunk ends inside a character.
	length, err := file.ReadAt(data, place.Offset)
	if err != nil && !errors.Is(err, io.EOF) {
		return action.Chunk{}, err
	}
	more := length > chunkSize
	if more {
		for length = chunkSize; length > chunkSize-utf8.UTFMax && !utf8.RuneStart(data[length]); {
			length--
		}
	}
	if text := data[:length]; utf8.Valid(text) && !bytes.ContainsFunc(text, isBinary) {
		return action.Chunk{Text: text, More: more}, nil
	}
	return action.Chunk{}, errNotText
}

func isBinary(r rune) bool {
	return r == 0x7f || r < ' ' && r != '\t' && r != '\n' && r != '\r'
}
