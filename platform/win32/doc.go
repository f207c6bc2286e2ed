// Package win32 is the driver for Windows 10 and later, without cgo. Start with Open and Launcher.
//
// The process is aware of each monitor's scaling, so a point is a physical pixel. Files without
// "_windows" in their names hold the decisions, and are tested on every system.
package win32
