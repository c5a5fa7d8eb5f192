// Command pricegen regenerates the embedded price catalog. Run it in the repository root:
//
//	go run ./web/build/pricegen data_slim.json 2026-12-31
//
// The arguments are a file of pydantic/genai-prices and the date of its commit.
package main

import (
	"fmt"
	"log"
	"os"

	"github.com/agentic-workflow-viewer/awv/app/native/atomicfile"
	"github.com/agentic-workflow-viewer/awv/app/price"
	"github.com/agentic-workflow-viewer/awv/app/price/genai"
)

const outputPath = "app/price/catalog.json"

func main() {
	log.SetFlags(0)
	if len(os.Args) != 3 {
		log.Fatalf("usage: go run ./web/build/pricegen FILE DATE\nFILE is a copy of %s", genai.URL)
	}
	if err := generateCatalog(os.Args[1], os.Args[2]); err != nil {
		log.Fatal(err)
	}
}

func generateCatalog(inputPath, dateText string) error {
	var date price.Date
	if err := date.UnmarshalText([]byte(dateText)); err != nil {
		return err
	}
	upstream, err := os.ReadFile(inputPath)
	if err != nil {
		return err
	}
	catalog, err := genai.Convert(upstream, date)
	if err != nil {
		return fmt.Errorf("%s: %w", inputPath, err)
	}
	encoded, err := catalog.Encode()
	if err != nil {
		return err
	}
	return atomicfile.WriteBytes(outputPath, 0o644, encoded)
}
