package exporttest

import (
	"testing"

	"github.com/agentic-workflow-viewer/awv/app/fixture"
	"github.com/agentic-workflow-viewer/awv/app/loader/source"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

// InjectionText is log text that contains markup of every export format. If it is executed as script, it sets
// window.hacked.
const InjectionText = "</script><img src=x onerror=hacked=1> [a](javascript:hacked=1) ![b](http://127.0.0.1:9/b) " +
	"\x1b]0;c\a\x1b[2J\"]|``` @team www.example.com\n# d\x00\uFFFE"

// NewInjectionRun returns a run with [InjectionText] in every field.
func NewInjectionRun(t testing.TB) *run.Run {
	t.Helper()
	file := NewFile(t, func(string) string { return InjectionText })
	return fixture.Load(t, source.FromBytes("injection.awv", file)).ListedRuns()[0]
}
