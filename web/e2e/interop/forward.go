package main

import (
	"bytes"
	"errors"
	"io/fs"
	"log"
	"net/http"
	"net/url"
	"os"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/relayapi"
)

// forwardTraces posts each request that a runner appends to path, unchanged, to the relay of pageURL.
// The runner must be the program's OTLP endpoint itself, because it takes the expected IDs from the spans.
func forwardTraces(path, pageURL string) {
	relayURL, err := url.Parse(pageURL)
	exitOnError(err)
	endpoint := "http://" + relayURL.Host + relayapi.RouteTraces
	for offset := 0; ; time.Sleep(50 * time.Millisecond) {
		requests, err := os.ReadFile(path)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		exitOnError(err)
		for request := range bytes.Lines(requests[offset : bytes.LastIndexByte(requests, '\n')+1]) {
			offset += len(request)
			response, err := http.Post(endpoint, "application/json", bytes.NewReader(request))
			exitOnError(err)
			exitOnError(response.Body.Close())
			if response.StatusCode != http.StatusOK {
				log.Fatalf("POST %s: %s", endpoint, response.Status)
			}
		}
	}
}
