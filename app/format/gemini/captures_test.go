package gemini_test

import (
	"path"
	"testing"

	"github.com/agentic-workflow-viewer/awv/app/fixture"
	"github.com/agentic-workflow-viewer/awv/app/format/formattest"
)

func TestCaptures_MatchExpectedTotalsAndGoldens(t *testing.T) {
	for _, name := range fixture.ListCases(t, "gemini-cli/*/*") {
		t.Run(name, func(t *testing.T) {
			files := fixture.Files(t, name)
			formattest.CheckExpected(t, name, files)
			formattest.Check(t, path.Base(name), files)
		})
	}
}

func FuzzReader(f *testing.F) { formattest.Fuzz(f, fixture.Files(f, "gemini-cli/*/*/tmp")) }
