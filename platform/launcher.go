package platform

// Launcher knows the installed applications. It needs no display.
type Launcher interface {
	// Installed lists the applications that a person can start.
	Installed() []App

	// Identify returns the application that a window says it belongs to, installed or not. The id is
	// empty when that cannot be told.
	Identify(window Window) App

	// Icon returns an application's icon as a data URL, or "".
	Icon(id string) string

	// Launch starts an installed application, apart from this process, with that environment.
	Launch(id string, environment []string) error
}

// App is an application.
type App struct {
	ID, Name string
	Kind     AppKind
}

// AppKind marks applications through which a user reaches much more than the application.
type AppKind string

// The kinds; most applications have none.
const (
	Terminal  AppKind = "terminal"
	Editor    AppKind = "editor"
	Browser   AppKind = "browser"
	Messenger AppKind = "messenger"
	Files     AppKind = "files"
)
