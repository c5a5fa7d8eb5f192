package diskfs

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/agentic-workflow-viewer/awv/app/loader"
	"github.com/agentic-workflow-viewer/awv/app/native/datadir"
	"github.com/agentic-workflow-viewer/awv/app/price"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

// Names of the price files in the data directory.
const (
	// PricesFile holds the user's overrides.
	PricesFile = "prices.json"
	// PriceUpdateFile holds the catalog that `awv prices --update` installed.
	PriceUpdateFile = "prices-update.json"
)

// LoadPrices reads the price files in dataDir. It skips a missing file, and reports and skips an invalid one.
func LoadPrices(dataDir datadir.Dir) (price.Sources, []loader.Problem) {
	if dataDir == "" {
		return price.Sources{}, nil
	}
	var problems []loader.Problem
	addProblem := func(name string, err error, consequence string) {
		if err != nil {
			problems = append(problems, loader.Problem{
				File:    filepath.ToSlash(dataDir.Path(name)),
				Message: err.Error() + "; " + consequence,
			})
		}
	}
	overrides, err := parseOptionalFile(dataDir.Path(PricesFile), price.ParseOverrides)
	addProblem(PricesFile, err, "list prices are used instead")
	update, err := parseOptionalFile(dataDir.Path(PriceUpdateFile), price.ParseCatalog)
	addProblem(PriceUpdateFile, err, "the built-in prices are used instead")
	return price.Sources{Overrides: overrides, Update: update}, problems
}

// parseOptionalFile returns the zero value if path does not exist.
func parseOptionalFile[T any](path string, parse func([]byte) (T, error)) (T, error) {
	var zero T
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return zero, nil
	}
	if err != nil {
		return zero, UnwrapPathError(err)
	}
	return parse(data)
}

// LocateDataDir returns the user's data directory, or "" if the user has no home directory and thus no price files.
func LocateDataDir() datadir.Dir {
	dataDir, err := datadir.Locate()
	if err != nil {
		return ""
	}
	return dataDir
}

// PriceWithCurrentFiles is a [run.Pricer] for long-running processes. It reads the price files on every call.
func PriceWithCurrentFiles(request run.Request) (usd float64, ok bool) {
	sources, _ := LoadPrices(LocateDataDir()) // The page and the reporting commands show the problems.
	return price.NewTable(sources).Price(request)
}

// EditOverrides atomically replaces PricesFile in dataDir with the result of edit. It does not change an invalid file.
func EditOverrides(dataDir datadir.Dir, edit func(price.Overrides) (price.Overrides, error)) error {
	// The lock serializes concurrent read-modify-write cycles.
	release, err := dataDir.AcquireLock("prices.lock")
	if err != nil {
		return err
	}
	defer release()
	path := dataDir.Path(PricesFile)
	overrides, err := parseOptionalFile(path, price.ParseOverrides)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	overrides, editErr := edit(overrides)
	data, encodeErr := overrides.Encode()
	if err := cmp.Or(editErr, encodeErr); err != nil {
		return err
	}
	return datadir.WriteFile(path, data)
}

// InstallPriceUpdate atomically replaces PriceUpdateFile in dataDir with catalog.
func InstallPriceUpdate(dataDir datadir.Dir, catalog *price.Catalog) error {
	data, err := catalog.Encode()
	if err != nil {
		return err
	}
	return datadir.WriteFile(dataDir.Path(PriceUpdateFile), data)
}
