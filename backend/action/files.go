package action

// Root is a granted folder.
type Root struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	Path string `json:"path"`
}

// Place names something inside a granted folder, and where in it to start.
type Place struct {
	Root   string `json:"root,omitempty" max:"4096" doc:"Id, name or path of a granted folder. Default: the only one"`
	Path   string `json:"path,omitempty" max:"4096" doc:"Inside that folder"`
	Offset int64  `json:"offset,omitempty" min:"0" doc:"In entries of a directory, or bytes of a file"`
}

// Listing is one page of a directory, in code point order.
type Listing struct {
	Entries []Entry `json:"entries"`
	More    bool    `json:"more"`
}

// Entry is one name in a directory.
type Entry struct {
	Name string `json:"name"`
	Type string `json:"type"` // "file", "directory", "symlink" or "other".
}

// Chunk is one piece of a text file.
type Chunk struct {
	Text []byte
	More bool
}
