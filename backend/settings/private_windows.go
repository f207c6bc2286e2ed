package settings

// checkPrivate accepts any path: Windows has no mode bits, and the default folder inherits the
// owner-only access list of the user's profile.
func checkPrivate(string) error { return nil }
