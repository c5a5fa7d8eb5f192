package viewer_test

import (
	"testing"

	"github.com/agentic-workflow-viewer/awv/app/analysis/commands/commandstest"
	"github.com/agentic-workflow-viewer/awv/app/analysis/findings"
	"github.com/agentic-workflow-viewer/awv/app/loader/source"
	"github.com/agentic-workflow-viewer/awv/app/run/runtest"
)

func TestRunView_Findings_FollowPlayhead(t *testing.T) {
	f := newFrontEnd(t, nil)
	f.openFiles(source.FromBytes("run.awv", commandstest.EncodeRun(t,
		commandstest.Pass("pytest | tail", "1 failed in 0.1s"),
		commandstest.Pass("sed -i s/a/b/ tax.py", ""),
		commandstest.Pass("pytest", ""))))
	f.waitUntil("the commands are read", f.view.HasFindings)
	if actual := f.view.Findings(); len(actual) != 0 {
		t.Errorf("findings at the end = %v, expected none", actual)
	}
	if files := f.view.Analysis().Changes().Files; len(files) != 1 || files[0].Path != "/shop/tax.py" {
		t.Errorf("changed files = %v, expected /shop/tax.py", files)
	}
	f.view.Seek(runtest.TimeAt(2))
	if actual := f.view.Findings(); len(actual) != 1 || actual[0].Kind != findings.UnresolvedFailure {
		t.Errorf("findings before the last test = %v, expected an unresolved failure", actual)
	}
}
