// Command deskbridge-app is Deskbridge's window.
package main

import (
	"embed"
	"fmt"
	"os"

	"deskbridge/backend/host"
	"deskbridge/backend/shell"
	"deskbridge/backend/window"

	"github.com/spf13/pflag"
)

//go:embed all:frontend/dist
var assets embed.FS

func main() {
	shell.RunKeeper()
	var options window.Options
	pflag.StringVarP(&options.Storage, "storage-path", "s", "", "storage folder (default: DESKBRIDGE_STORAGE_PATH, or your data folder)")
	pflag.BoolVar(&options.Background, host.BackgroundFlag, false, "start the bridge at once, observe-only, and stay in the tray")
	pflag.Parse()
	if pflag.NArg() > 0 {
		fmt.Fprintln(os.Stderr, "deskbridge-app takes no commands; those belong to deskbridge")
		os.Exit(2)
	}
	if err := window.Run(assets, options); err != nil {
		fmt.Fprintln(os.Stderr, "deskbridge-app:", err)
		os.Exit(1)
	}
}
