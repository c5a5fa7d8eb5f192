package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/agentic-workflow-viewer/awv/relay/relaytest"
	"github.com/agentic-workflow-viewer/awv/relay/relaytest/gen"
)

// growingLogs is a temporary copy of generated logs whose root agent is working.
type growingLogs struct {
	bench     *bench
	format    gen.Format
	directory string
	rootLog   *os.File
}

func (b *bench) newGrowingLogs(spec gen.Spec) *growingLogs {
	logs := b.generateLogs(spec)
	directory, err := os.MkdirTemp("", "awv-bench")
	b.requireNoError(err)
	b.requireNoError(os.CopyFS(directory, os.DirFS(logs.Dir)))
	rootPath := filepath.Join(directory, strings.TrimPrefix(logs.Files[0], logs.Dir))
	rootLog, err := os.OpenFile(rootPath, os.O_WRONLY|os.O_APPEND, 0)
	b.requireNoError(err)
	growing := &growingLogs{bench: b, format: spec.Format, directory: directory, rootLog: rootLog}
	if spec.Format == gen.Codex {
		growing.appendRecord(relaytest.NewTurnStartRecord())
	}
	growing.appendAnswer("Going on.")
	return growing
}

func (g *growingLogs) appendRecord(record []byte) {
	_, err := g.rootLog.Write(record)
	g.bench.requireNoError(err)
}

func (g *growingLogs) appendAnswer(text string) {
	if g.format == gen.Claude {
		g.appendRecord(buildClaudeAnswer(text))
	} else {
		g.appendRecord(relaytest.NewAnswerRecord(text))
	}
}

func (g *growingLogs) remove() {
	_ = errors.Join(g.rootLog.Close(), os.RemoveAll(g.directory)) // Cleanup errors do not affect the result.
}

// buildClaudeAnswer is a record that leaves its turn open. Its session is that of the records before it.
func buildClaudeAnswer(text string) []byte {
	return fmt.Appendf(nil, `{"type":"assistant","uuid":%[1]q,"timestamp":%[2]q,"message":{"id":%[1]q,`+
		`"content":[{"type":"text","text":%[1]q}],"stop_reason":"pause_turn"}}`+"\n",
		text, time.Now().UTC().Format(time.RFC3339Nano))
}
