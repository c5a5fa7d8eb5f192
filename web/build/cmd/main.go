// Command cmd builds the page of the module in the working directory into the directory given as its argument.
package main

import (
	"context"
	"log"
	"os"

	"github.com/agentic-workflow-viewer/awv/web/build"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: go run ./web/build/cmd DIR")
	}
	if err := build.WritePage(context.Background(), ".", os.Args[1]); err != nil {
		log.Fatal(err)
	}
}
