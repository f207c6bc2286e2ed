// Command cmd shows a pad, for the tests.
package main

import (
	"log"
	"os"

	"deskbridge/platform/pad"
)

func main() {
	if err := pad.Main(os.Args[1:]); err != nil {
		log.Fatal(err)
	}
}
