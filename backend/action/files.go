package action

// Root is a granted folder.
type Root struct {
	ID   string
	Name string
	Path string
}

// Place names something inside a granted folder, and where in it to start.
type Place struct {
	Root   string `json:"root"`
	Path   string `json:"path" max:"4096"`
	Offset int64  `json:"offset,omitempty" min:"0"` // In entries of a directory, or bytes of a file.
}

// Listing is one page of a directory, in code point order.
type Listing struct {
	Entries []Entry
	More    bool
}

// Entry is one name in a directory.
type Entry struct {
	Name string
	Type string // "file", "directory", "symlink" or "other".
}

// Chunk is one piece of a text file.
type Chunk struct {
	Text []byte
	More bool
}
