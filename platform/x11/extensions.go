//go:build linux

package x11

import (
	"fmt"
	"sync"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/composite"
	"github.com/jezek/xgb/damage"
	"github.com/jezek/xgb/randr"
	"github.com/jezek/xgb/record"
	"github.com/jezek/xgb/res"
	"github.com/jezek/xgb/shape"
	"github.com/jezek/xgb/shm"
	"github.com/jezek/xgb/xfixes"
	"github.com/jezek/xgb/xtest"
)

var extensions = map[string]func(*xgb.Conn) error{
	"MIT-SHM": shm.Init, "XFIXES": xfixes.Init, "DAMAGE": damage.Init, "RANDR": randr.Init, "SHAPE": shape.Init,
	"XTEST": xtest.Init, "RECORD": record.Init, "Composite": composite.Init, "X-Resource": res.Init,
}

// numbering is where a server has put an extension's events and errors.
type numbering struct{ firstEvent, firstError byte }

var (
	registering sync.Mutex
	registered  = map[string]numbering{}
)

// startExtensions calls each Init only when it has something new to register. Init writes to maps
// that every open connection reads with no lock, and Go ends a program in which the two meet.
func (d *Desktop) startExtensions() error {
	registering.Lock()
	defer registering.Unlock()
	for name, start := range extensions {
		found := d.extension(name)
		if !found.Present {
			return fmt.Errorf("it lacks the %s extension", name)
		}
		numbers := numbering{found.FirstEvent, found.FirstError}
		if known, ok := registered[name]; !ok || known != numbers {
			if err := start(d.conn); err != nil {
				return err
			}
			registered[name] = numbers
		}
		d.conn.ExtLock.Lock()
		d.conn.Extensions[name] = found.MajorOpcode
		d.conn.ExtLock.Unlock()
	}
	return nil
}
