package diskfs

import (
	"context"
	"errors"
	"runtime"

	"github.com/agentic-workflow-viewer/awv/app/builtin"
	"github.com/agentic-workflow-viewer/awv/app/loader"
	"github.com/agentic-workflow-viewer/awv/app/loader/source"
	"github.com/agentic-workflow-viewer/awv/app/price"
)

// NewLoader returns an empty loader with the user's prices. Invalid price files are among its problems.
func NewLoader() *loader.Loader {
	sources, problems := LoadPrices(LocateDataDir())
	config := builtin.LoaderConfig()
	config.NewSpool = NewSpoolFactory()
	config.Price = price.NewTable(sources).Price
	logLoader := loader.New(config)
	for _, problem := range problems {
		logLoader.AddProblem(problem.File, errors.New(problem.Message))
	}
	return logLoader
}

// Load reads the files at or under paths into a new loader, with one worker per CPU.
func Load(ctx context.Context, paths ...string) (*loader.Loader, error) {
	files, err := ListFiles(paths...)
	if err != nil {
		return nil, err
	}
	return LoadFiles(ctx, files)
}

// LoadFiles is [Load] for files that have been listed.
func LoadFiles(ctx context.Context, files []source.File) (*loader.Loader, error) {
	logLoader := NewLoader()
	return logLoader, logLoader.Load(ctx, files, loader.LoadOptions{WorkerCount: runtime.GOMAXPROCS(0)})
}
