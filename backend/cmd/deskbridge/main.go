// Command deskbridge sets up, runs and stops Deskbridge from a terminal.
package main

import (
	"os"

	"deskbridge/backend/cli"
	"deskbridge/backend/shell"
)

func main() {
	shell.RunKeeper()
	os.Exit(cli.Main(os.Args[1:]))
}
