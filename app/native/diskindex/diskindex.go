// Package diskindex builds run indexes of local files, with a private cache in the data directory.
package diskindex

import (
	"context"
	"runtime"

	"github.com/agentic-workflow-viewer/awv/app/analysis/runindex"
	"github.com/agentic-workflow-viewer/awv/app/builtin"
	"github.com/agentic-workflow-viewer/awv/app/loader"
	"github.com/agentic-workflow-viewer/awv/app/loader/source"
	"github.com/agentic-workflow-viewer/awv/app/native/agentdir"
	"github.com/agentic-workflow-viewer/awv/app/native/datadir"
	"github.com/agentic-workflow-viewer/awv/app/native/diskfs"
	"github.com/agentic-workflow-viewer/awv/app/price"
)

// NewLoaderConfig is [runindex.Config.NewLoaderConfig] for local files.
func NewLoaderConfig() loader.Config {
	config := builtin.LoaderConfig()
	config.NewSpool = diskfs.NewSpoolFactory()
	config.OpenFile = diskfs.OpenFile
	return config
}

// Request selects the files of [Load].
type Request struct {
	// DataDir holds the prices and the cache. If it is "", there are neither.
	DataDir datadir.Dir
	Paths   []string
	Filter  agentdir.PathFilter
	// DefersSearchData and OmitsFindings are those of [runindex.Config].
	DefersSearchData, OmitsFindings bool
	// OnStart and OnProgress are those of [runindex.Options]. Both may be nil.
	OnStart    func(unreadFiles []source.File)
	OnProgress func(byteCount int)
}

// Result is an index of the files of a [Request].
type Result struct {
	*runindex.Index
	Prices        *price.Table
	priceProblems []loader.Problem
}

// Problems returns the problems of the logs and of the price files.
func (r Result) Problems() []loader.Problem { return append(r.Index.Problems(), r.priceProblems...) }

// Load indexes the files at or under the paths of request. It reads only those that the cache does not cover.
func Load(ctx context.Context, request Request) (Result, error) {
	cache := NewCache(request.DataDir, request.Paths)
	cacheData := make(chan []byte, 1)
	go func() { cacheData <- cache.Read() }()
	files, err := diskfs.ListFiltered(request.Paths, request.Filter)
	if err != nil {
		return Result{}, err
	}
	sources, problems := diskfs.LoadPrices(request.DataDir)
	result := Result{Prices: price.NewTable(sources), priceProblems: problems}
	result.Index = runindex.New(runindex.Config{
		NewLoaderConfig:  NewLoaderConfig,
		Price:            result.Prices.Price,
		DefersSearchData: request.DefersSearchData,
		OmitsFindings:    request.OmitsFindings,
	})
	err = result.Sync(ctx, files, runindex.Options{
		WorkerCount: runtime.GOMAXPROCS(0),
		Cache:       <-cacheData,
		OnStart:     request.OnStart,
		OnProgress:  request.OnProgress,
	})
	if err == nil {
		cache.Write(result.Index)
	}
	return result, err
}
