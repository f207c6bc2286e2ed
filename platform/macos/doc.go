// Package macos drives macOS 14 and later through its public frameworks, without cgo. [Open]
// returns the session; [Launcher] and [Permission.Check] work without one. What it decides is in
// package rules, and how it calls the system in package cocoa.
//
// Nothing here needs the main run loop, which a command-line program does not have. Events arrive
// on threads of the driver's own, and state that AppKit refreshes only on that loop is not read.
package macos
