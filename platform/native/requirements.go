//go:build !darwin

package native

import "deskbridge/platform"

// withoutPermissions lists the requirements of a system that asks the person for nothing.
func withoutPermissions(display, elements, ocr error) []platform.Requirement {
	return []platform.Requirement{
		{Name: "Display", Purpose: "To see and operate apps.", Problem: problem(display)},
		{Name: "Accessibility", Purpose: "To read an app's buttons and fields.", Problem: problem(elements), Optional: true},
		{Name: "OCR", Purpose: "To read text in pictures.", Problem: problem(ocr), Optional: true},
	}
}
