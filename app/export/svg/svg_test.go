package svg_test

import (
	"bytes"
	"context"
	"encoding/xml"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/agentic-workflow-viewer/awv/app/builtin"
	"github.com/agentic-workflow-viewer/awv/app/export/exporttest"
	"github.com/agentic-workflow-viewer/awv/app/export/svg"
	"github.com/agentic-workflow-viewer/awv/app/fixture"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

// newLargeRun returns a run whose graph the page would collapse: 20 children with 20 children each.
func newLargeRun() *run.Run {
	threads := []*run.Thread{{ID: "0"}}
	for i := 1; i <= 20+20*20; i++ {
		threads = append(threads, &run.Thread{ID: strconv.Itoa(i), ParentID: strconv.Itoa((i - 1) / 20)})
	}
	return run.Reduce(context.Background(), threads, builtin.NewLoader().Price)[0]
}

func TestWrite_RendersEveryAgentWithStaticShapes(t *testing.T) {
	runs := fixture.Load(t, fixture.Files(t, "*")...).ListedRuns()
	for _, r := range append(runs, exporttest.NewInjectionRun(t), newLargeRun()) {
		var file bytes.Buffer
		if err := svg.Write(&file, r, r.End); err != nil {
			t.Fatal(err)
		}
		cardCount := assertStaticShapes(t, r.ID, &file)
		if cardCount != len(r.Agents) {
			t.Errorf("%s has %d cards, expected one for each of %d agents", r.ID, cardCount, len(r.Agents))
		}
	}
}

// assertStaticShapes checks that file has no element or attribute that runs code or loads a resource.
func assertStaticShapes(t *testing.T, runID string, file io.Reader) (cardCount int) {
	t.Helper()
	for decoder := xml.NewDecoder(file); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return cardCount
		}
		if err != nil {
			t.Fatalf("%s: %v", runID, err)
		}
		element, ok := token.(xml.StartElement)
		if ok && !slices.Contains(strings.Fields("svg title style rect text tspan g path"), element.Name.Local) {
			t.Errorf("%s has the disallowed element %s", runID, element.Name.Local)
		}
		for _, attr := range element.Attr {
			if name := attr.Name.Local; name == "data-agent-id" {
				cardCount++
			} else if name == "href" || strings.HasPrefix(name, "on") {
				t.Errorf("%s has the disallowed attribute %s", runID, name)
			}
		}
	}
}
