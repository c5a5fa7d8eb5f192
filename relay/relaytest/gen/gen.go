// Package gen writes synthetic logs of any size for benchmarks and tests.
//
// The records, their mix and their sizes follow captures of the real CLIs: most
// bytes are tool output, stored twice, and most lines are bookkeeping. The same
// [Spec] always gives the same bytes.
package gen

import (
	"bufio"
	"cmp"
	"crypto/sha256"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/agentic-workflow-viewer/awv/app/run"
)

// MB is a megabyte.
const MB = 1_000_000

// Format is the CLI whose logs are imitated.
type Format string

// The formats.
const (
	Codex  Format = "codex"
	Claude Format = "claude"
)

// Formats lists all formats.
var Formats = []Format{Codex, Claude}

// Shape is the mix of records.
type Shape string

// The shapes.
const (
	Typical Shape = ""
	// Images has screenshots, in lines of up to 16 MB.
	Images Shape = "images"
	// Chinese has its text in Chinese, escaped to ASCII as Python's json module writes it.
	Chinese Shape = "chinese"
	// Tiny has short messages and commands with almost no output.
	Tiny Shape = "tiny"
)

// Compression is the compression of the files, given as the suffix of their names.
type Compression string

// The compression formats.
const (
	Uncompressed Compression = ""
	Gzip         Compression = ".gz"
	Zstd         Compression = ".zst"
)

// Spec describes the logs to write. Only Format or Capture is required.
type Spec struct {
	Format Format
	// Bytes is the size of all files before compression. Each agent finishes the step in which it reaches its share.
	Bytes int64
	// SessionCount is the number of runs, and Agents is the number of agents per run. Both are at least 1.
	SessionCount, AgentCount int
	Shape                    Shape
	Compression              Compression
	Seed                     uint64
	// Capture, if set, is the path of a real log. It is repeated as one long session, and only Bytes and Compression
	// apply.
	Capture string
}

// Logs describes what was written, as counted by the generator.
type Logs struct {
	// Dir is laid out as $CODEX_HOME or $CLAUDE_CONFIG_DIR.
	Dir   string
	Files []string
	// Bytes is the size before compression.
	Bytes                             int64
	AgentCount, CallCount, ErrorCount int
	Tokens                            run.Tokens
}

// Write writes logs into the directory dir.
func Write(dir string, spec Spec) (Logs, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return Logs{}, err
	}
	spec.SessionCount = max(spec.SessionCount, 1)
	spec.AgentCount = max(spec.AgentCount, 1)
	g := &generator{spec: spec, logs: Logs{Dir: dir}, textSource: newTextSource(spec.Seed)}
	if spec.Capture != "" {
		g.repeatCapture()
		return g.logs, g.err
	} else if spec.Format != Codex && spec.Format != Claude {
		return Logs{}, fmt.Errorf("no generator for the format %q", spec.Format)
	}
	for n := 0; n < spec.SessionCount && g.err == nil; n++ {
		g.writeSession(n)
	}
	return g.logs, g.err
}

//go:embed *.go
var packageSource embed.FS

// WriteCached is [Write] into a directory under root, which is reused while spec and the source of this package are
// unchanged.
func WriteCached(root string, spec Spec) (Logs, error) {
	hash := sha256.New()
	err := fs.WalkDir(packageSource, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			var text []byte
			text, err = packageSource.ReadFile(name)
			hash.Write(text)
		}
		return err
	})
	root, rootErr := filepath.Abs(root)
	if err := cmp.Or(err, rootErr); err != nil {
		return Logs{}, err
	}
	hash.Write(fmt.Append(nil, root, spec))
	dir := filepath.Join(root, fmt.Sprintf("%s-%dMB-%x", spec.Format, spec.Bytes/MB, hash.Sum(nil)[:5]))

	var logs Logs
	if data, err := os.ReadFile(dir + ".json"); err == nil && json.Unmarshal(data, &logs) == nil {
		return logs, nil
	}
	logs, err = Write(dir, spec)
	if err != nil {
		return Logs{}, err
	}
	data, err := json.Marshal(logs)
	return logs, cmp.Or(err, os.WriteFile(dir+".json", data, 0o600))
}

// logFile is a log being written. Its first error is stored in the generator.
type logFile struct {
	g       *generator
	out     *bufio.Writer
	closers []io.Closer
	size    int64
}

func (g *generator) createFile(name string, compression Compression) *logFile {
	path := filepath.Join(g.logs.Dir, filepath.FromSlash(name)) + string(compression)
	g.logs.Files = append(g.logs.Files, path)
	f := &logFile{g: g, out: bufio.NewWriterSize(io.Discard, 64<<10)}
	g.err = cmp.Or(g.err, os.MkdirAll(filepath.Dir(path), 0o750))
	if g.err != nil {
		return f
	}
	var out io.WriteCloser
	out, g.err = os.Create(path)
	if g.err != nil {
		return f
	}
	f.closers = []io.Closer{out}
	switch compression {
	case Gzip:
		out = gzip.NewWriter(out)
	case Zstd:
		out, g.err = zstd.NewWriter(out, zstd.WithEncoderConcurrency(1))
	}
	if compression != Uncompressed {
		f.closers = []io.Closer{out, f.closers[0]}
	}
	f.out.Reset(out)
	return f
}

// writeLine writes one record.
func (f *logFile) writeLine(record string) {
	if f.g.spec.Shape == Chinese {
		record = chineseReplacer.Replace(record)
	}
	_, err := f.out.WriteString(record)
	f.g.err = cmp.Or(f.g.err, err, f.out.WriteByte('\n'))
	f.size += int64(len(record)) + 1
}

func (f *logFile) close() {
	f.g.logs.Bytes += f.size
	f.g.err = cmp.Or(f.g.err, f.out.Flush())
	for _, closer := range f.closers {
		f.g.err = errors.Join(f.g.err, closer.Close())
	}
}
