package gen

import (
	"bytes"
	"context"
	"os"
	"regexp"
	"strconv"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/builtin"
	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
	"github.com/agentic-workflow-viewer/awv/app/loader"
	"github.com/agentic-workflow-viewer/awv/app/loader/source"
)

// variableValuePattern matches the values that differ between copies of a capture: a timestamp, or the id of a record,
// message or call.
var variableValuePattern = regexp.MustCompile(`"(20\d\d-\d\d-\d\dT[\d:.]+Z)"|` +
	`(?:_ms":|UnixNano":"|"(?:created|completed|start|end)": )(1\d{12})(?:\d{6})?\b|` +
	`"(?:` +
	`id|uuid|parentUuid|leafUuid|requestId|promptId|spanId|parentSpanId|messageID|callID|` +
	`toolCallId|call_id|turn_id|response_id|tool_use_id|parent_tool_use_id)": ?"([^"\\]+)"`)

// repeatCapture writes one long session that consists of copies of the capture, an hour apart.
func (g *generator) repeatCapture() {
	var capture []byte
	capture, g.err = os.ReadFile(g.spec.Capture)
	if g.err != nil {
		return
	}
	if bytes.HasPrefix(capture, []byte(source.DatabaseMagic)) {
		g.err = g.repeatDatabase(capture)
		return
	}
	logLoader := builtin.NewLoader()
	g.err = logLoader.Load(
		context.Background(),
		[]source.File{source.FromBytes(g.spec.Capture, capture)},
		loader.LoadOptions{},
	)
	agents, calls := map[string]bool{}, 0
	for _, r := range logLoader.ListedRuns() {
		calls += r.FinalTotals().CallCount
		for _, agent := range r.Agents {
			agents[agent.ID] = true
		}
	}
	header, capture, separator, footer := splitDocument(bytes.TrimSpace(capture))
	matches := variableValuePattern.FindAllSubmatchIndex(capture, -1)
	f := g.createFile("session.jsonl", g.spec.Compression)
	defer f.close()
	for n := 0; f.size < g.spec.Bytes && g.err == nil; n++ {
		f.writeLine(header + string(buildCopy(capture, matches, n, agents)))
		header = separator
		g.logs.CallCount += calls
	}
	if footer != "" {
		f.writeLine(footer)
	}
}

// splitDocument returns the part of capture to repeat. In a log that is one document, these are its messages.
func splitDocument(capture []byte) (header string, repeated []byte, separator, footer string) {
	messages := jsonl.Parse(capture).Get("messages")
	if messages.Kind() != jsonl.Array {
		return "", capture, "", ""
	}
	start := messages.Offset() + len("[")
	end := messages.Offset() + len(messages.Raw()) - len("]")
	return string(capture[:start]), capture[start:end], ",", string(capture[end:])
}

func buildCopy(capture []byte, matches [][]int, n int, keptIDs map[string]bool) (out []byte) {
	timeOffset := time.Duration(n) * time.Hour
	copiedSize := 0
	for _, match := range matches {
		group := 1
		for match[2*group] < 0 {
			group++
		}
		start, end := match[2*group], match[2*group+1]
		out = append(out, capture[copiedSize:start]...)
		copiedSize = end
		old := string(capture[start:end])
		if at, err := time.Parse(time.RFC3339, old); err == nil {
			out = at.Add(timeOffset).AppendFormat(out, "2006-01-02T15:04:05.000Z")
		} else if ms, err := strconv.ParseInt(old, 10, 64); err == nil && group == 2 {
			out = strconv.AppendInt(out, ms+timeOffset.Milliseconds(), 10)
		} else if keptIDs[old] {
			out = append(out, old...)
		} else {
			out = strconv.AppendInt(append(out, old+"-"...), int64(n), 36)
		}
	}
	return append(out, capture[copiedSize:]...)
}
