// Package processes lists what runs on this computer, with [List].
package processes

import (
	"deskbridge/backend/action"

	"github.com/shirou/gopsutil/v4/process"
)

// maxListed is more than any desktop runs.
const maxListed = 5000

// List leaves out arguments, which can hold secrets.
func List(call action.Call, _ action.None) ([]action.Process, error) {
	ids, err := process.PidsWithContext(call)
	list := []action.Process{}
	for _, id := range ids[:min(len(ids), maxListed)] {
		running := process.Process{Pid: id}
		if name, err := running.NameWithContext(call); err == nil { // Otherwise it has ended, or is not ours to see.
			parent, _ := running.PpidWithContext(call)
			list = append(list, action.Process{PID: int(id), Parent: int(parent), Name: name})
		}
	}
	return list, err
}
