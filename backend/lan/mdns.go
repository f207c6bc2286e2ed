package lan

import (
	"context"
	"io"
	"log"
	"net"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/hashicorp/mdns"
)

const service = "_deskbridge._tcp"

// The library would log each packet of the network that it cannot read.
var quiet = log.New(io.Discard, "", 0)

func announce(at attachment, port int, name, key string) (*mdns.Server, error) {
	label := "deskbridge-" + key[:12] // Names need not be unique.
	zone, err := mdns.NewMDNSService(label, service, "", label+".local.", port, []net.IP{at.address.AsSlice()}, []string{"v=1", "name=" + name, "pk=" + key})
	if err != nil {
		return nil, err
	}
	return mdns.NewServer(&mdns.Config{Zone: zone, Iface: at.device, Logger: quiet})
}

// Announcement is what a Deskbridge says of itself. Anyone can say anything.
type Announcement struct {
	Name, Key, Address string
}

// maxAnswers bounds what one search takes from one network.
const maxAnswers = 256

// Browse asks each private network, and listens for that long.
func Browse(ctx context.Context, wait time.Duration) ([]Announcement, error) {
	networks := attachments()
	if len(networks) == 0 {
		return nil, errNoNetwork
	}
	var (
		asking  sync.WaitGroup
		answers = make(chan *mdns.ServiceEntry, maxAnswers)
		ended   = make(chan struct{})
	)
	for _, at := range networks {
		asking.Go(func() { // One that has no multicast has nobody to find.
			_ = mdns.QueryContext(ctx, &mdns.QueryParam{Service: service, Timeout: wait, Interface: at.device, Entries: answers, DisableIPv6: true, Logger: quiet})
		})
	}
	go func() { // The library goes on writing to an entry until its query ends.
		asking.Wait()
		close(answers)
		close(ended)
	}()
	select {
	case <-ended:
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	var list []Announcement
	for entry := range answers {
		if found, ok := announcementOf(entry); ok && !slices.Contains(list, found) {
			list = append(list, found)
		}
	}
	return list, nil
}

func announcementOf(entry *mdns.ServiceEntry) (Announcement, bool) {
	fields := map[string]string{}
	for _, field := range entry.InfoFields {
		name, value, _ := strings.Cut(field, "=")
		fields[name] = value
	}
	address, _ := netip.AddrFromSlice(entry.AddrV4.To4())
	found := Announcement{Name: fields["name"], Key: fields["pk"], Address: netip.AddrPortFrom(address, uint16(entry.Port)).String()}
	return found, strings.Contains(entry.Name, service) && fields["v"] == "1" && found.Key != "" && IsPrivate(address)
}
