package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/native/datadir"
	"github.com/agentic-workflow-viewer/awv/app/native/diskfs"
	"github.com/agentic-workflow-viewer/awv/app/price"
	"github.com/agentic-workflow-viewer/awv/app/price/genai"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

const (
	priceDownloadTimeout = time.Minute
	maxPriceFileBytes    = 32 << 20
)

// updatePrices installs the genai-prices file at location, a path or an HTTP URL. On error nothing is changed.
func updatePrices(ctx context.Context, w io.Writer, location string) error {
	dataDir, err := datadir.Locate()
	if err != nil {
		return err
	}
	data, err := readPriceFile(ctx, location)
	if err != nil {
		return fmt.Errorf("prices were not updated: %w", err)
	}
	// A date before the embedded one, from a wrong system clock, would make the embedded prices override the update.
	today := price.Date(run.TimeOf(time.Now().Truncate(24 * time.Hour)))
	catalog, err := genai.Convert(data, max(today, price.Embedded().Date()))
	if err != nil {
		return fmt.Errorf("prices were not updated: %s: %w", location, err)
	}
	if err := diskfs.InstallPriceUpdate(dataDir, catalog); err != nil {
		return fmt.Errorf("prices were not updated: %w", err)
	}
	_, err = fmt.Fprintf(w, "Installed the prices of %s in %s, dated %s.\n",
		textfmt.Count(len(catalog.Entries), "model"), dataDir.Path(diskfs.PriceUpdateFile), catalog.Date)
	return err
}

func readPriceFile(ctx context.Context, location string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, priceDownloadTimeout)
	defer cancel()
	reader, err := openPriceFile(ctx, location)
	if err != nil {
		return nil, err
	}
	defer func() { _ = reader.Close() }() // Read-only.
	data, err := io.ReadAll(io.LimitReader(reader, maxPriceFileBytes+1))
	if len(data) > maxPriceFileBytes {
		return nil, fmt.Errorf("%s is larger than %s", location, textfmt.Bytes(maxPriceFileBytes))
	}
	return data, err
}

func openPriceFile(ctx context.Context, location string) (io.ReadCloser, error) {
	if !strings.HasPrefix(location, "https://") && !strings.HasPrefix(location, "http://") {
		return os.Open(location)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, location, nil)
	if err != nil {
		return nil, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode != http.StatusOK {
		_ = response.Body.Close() // The status is the error to report.
		return nil, fmt.Errorf("GET %s returned status %d", location, response.StatusCode)
	}
	return response.Body, nil
}
