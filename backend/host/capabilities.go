package host

import (
	"errors"
	"os"

	"deskbridge/backend/action"
	"deskbridge/backend/apps"
	"deskbridge/backend/consent"
	"deskbridge/backend/folders"
	"deskbridge/backend/shell"
	"deskbridge/platform"
	"deskbridge/platform/native"
)

func (b *Bridge) openCapabilities() error {
	b.parts.Folders, b.parts.Shell = folders.New(b.host.storage()), shell.New(b.host.options.Changed)
	b.closers = append(b.closers, b.parts.Shell.Close, func() { _ = b.parts.Folders.Keep(nil) }) // They were only read.
	if err := b.openBrowser(); err != nil {
		return err
	}
	err := b.openApps()
	onlyApps := b.grants(hasApps) && !b.grants(func(g consent.Grant) bool { return g.Shell || len(g.Folders) > 0 || g.Browser != "" })
	if errors.Is(err, platform.ErrNoDesktop) && !onlyApps { // The rest works without a display.
		b.parts.NoDesktop, err = err, nil
	}
	if err != nil {
		return err
	}
	return b.followGrants()
}

func hasApps(g consent.Grant) bool { return len(g.Apps) > 0 }

// followGrants readies what the grants in force need, and lets go of the folders and browsers that none has.
func (b *Bridge) followGrants() error {
	var (
		paths []string
		modes []action.BrowserMode
	)
	for _, c := range b.authority.View().Callers {
		modes = append(modes, c.Grant.Browser)
		if paths = append(paths, c.Grant.Folders...); c.Grant.Shell {
			b.parts.Shell.Prepare()
		}
		if b.parts.Apps != nil {
			b.parts.Apps.Prepare(c.Grant.Apps)
		}
	}
	// Asked only as the first app is allowed, since a grant can be narrowed from anywhere.
	if wanted := b.grants(hasApps); b.sharingWanted.Swap(wanted) != wanted {
		if b.shareIfNeeded(); !wanted {
			native.Unshare()
		}
	}
	b.parts.Browser.Keep(modes)
	return b.parts.Folders.Keep(paths)
}

func (b *Bridge) openApps() (err error) {
	if b.desktop, err = native.Open(); err != nil {
		return err
	}
	b.closers = append(b.closers, b.desktop.Close, native.Unshare)
	if err := b.desktop.Claim(b.host.name()); err != nil {
		return err
	}
	b.parts.Apps, err = apps.New(b.desktop, apps.Options{
		Picture: b.options.Picture, Environment: shell.WithoutSecrets(os.Environ()), AtCorner: b.authority.ReachCorner, Locked: b.authority.LockScreen,
		StopKeys: b.host.stopBridge,
	})
	return err
}
