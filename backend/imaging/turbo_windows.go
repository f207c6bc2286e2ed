package imaging

// loadTurbo returns nil: Windows has no system copy of libjpeg-turbo.
func loadTurbo() compressFunc { return nil }
