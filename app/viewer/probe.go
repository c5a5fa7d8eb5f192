package viewer

import (
	"cmp"
	"context"
	"io"
	"slices"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/builtin"
	"github.com/agentic-workflow-viewer/awv/app/loader"
	"github.com/agentic-workflow-viewer/awv/app/loader/source"
)

const (
	// maxProbedFileCount files are probed in each of two samples.
	maxProbedFileCount = 8
	probeSize          = 128 << 10
)

// mayHoldManyRuns reports whether files are a directory that is worth summarizing before a run is loaded.
// It reads the heads of a few files. A wrong answer costs time or memory, and changes no result.
func mayHoldManyRuns(ctx context.Context, files []source.File) bool {
	isInDirectory := func(file source.File) bool { return file.InDirectory }
	if len(files) < 2 || !slices.ContainsFunc(files, isInDirectory) {
		return false
	}
	sample := sampleFiles(files)
	heads := make([]source.File, len(sample))
	for i, file := range sample {
		heads[i] = limitToHead(file)
	}
	logs := builtin.NewLoader()
	_ = logs.Load(ctx, heads, loader.LoadOptions{WorkerCount: loadWorkerCount}) // The next step reports a cancellation.
	runCount := len(loader.WithoutInternal(logs.BuildRuns(ctx)))
	isRepresentative := len(sample) == len(files) || runCount == 1 && 2*len(logs.Sources()) > len(sample)
	return runCount > 1 || !isRepresentative
}

// sampleFiles returns the files nearest to the root, where sessions are, and evenly spaced other files.
func sampleFiles(files []source.File) []source.File {
	if len(files) <= 2*maxProbedFileCount {
		return files
	}
	files = slices.SortedFunc(slices.Values(files), func(a, b source.File) int {
		return cmp.Or(cmp.Compare(strings.Count(a.Path, "/"), strings.Count(b.Path, "/")), cmp.Compare(a.Path, b.Path))
	})
	sample := slices.Clone(files[:maxProbedFileCount])
	others := files[maxProbedFileCount:]
	for i := range maxProbedFileCount {
		sample = append(sample, others[(i+1)*len(others)/maxProbedFileCount-1])
	}
	return sample
}

func limitToHead(file source.File) source.File {
	open := withoutCopy(file).Open
	file.Open = func() (source.Content, error) {
		content, err := open()
		return headContent{Content: content, head: io.LimitReader(content, probeSize)}, err
	}
	return file
}

type headContent struct {
	source.Content
	head io.Reader
}

func (c headContent) Read(buffer []byte) (int, error) { return c.head.Read(buffer) }

// withoutCopy returns file with an Open that does not store the bytes that are read.
func withoutCopy(file source.File) source.File {
	if file.OpenTransient != nil {
		file.Open = file.OpenTransient
	}
	return file
}
