package catalog

import (
	"io/fs"
	"os"
	"slices"

	"github.com/agentic-workflow-viewer/awv/app/native/diskfs"
	"github.com/agentic-workflow-viewer/awv/app/price"
	"github.com/agentic-workflow-viewer/awv/relay/tail"
)

// refreshPrices reprices the runs if a price file has been created, changed or deleted.
func (c *Catalog) refreshPrices() {
	var infos []fs.FileInfo
	for _, name := range []string{diskfs.PricesFile, diskfs.PriceUpdateFile} {
		if info, err := os.Stat(c.config.DataDir.Path(name)); err == nil && c.config.DataDir != "" {
			infos = append(infos, info)
		}
	}
	if slices.EqualFunc(c.priceFiles, infos, tail.IsUnchanged) {
		return
	}
	c.priceFiles = infos
	sources, _ := diskfs.LoadPrices(c.config.DataDir) // The page gets the problems with the prices.
	c.index.SetPrices(price.NewTable(sources).Price)
}
