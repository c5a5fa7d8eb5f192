package runpath_test

import (
	"testing"

	"github.com/agentic-workflow-viewer/awv/app/run/runpath"
	"github.com/agentic-workflow-viewer/awv/app/run/runtest"
)

func TestResolve(t *testing.T) {
	for _, test := range []struct{ cwd, path, expected string }{
		{cwd: `C:\shop`, path: `src/a.go`, expected: `C:\shop\src\a.go`},
		{cwd: `C:\shop`, path: `c:/shop/src/a.go`, expected: `C:\shop\src\a.go`},
		{cwd: `C:\shop`, path: `\\host\share\x\..\a.go`, expected: `\\host\share\a.go`},
		{cwd: "trees/a", path: "trees/a/b.go", expected: "trees/a/b.go"},
		{cwd: "/shop", path: "~/.profile", expected: "~/.profile"},
		{cwd: "~/shop", path: "lib/../a.go", expected: "~/shop/a.go"},
	} {
		root := runtest.NewRoot()
		root.Cwd = test.cwd
		r := runtest.BuildRun(t, root)
		if actual := runpath.Resolve(r, r.Agents[0], test.path); actual != test.expected {
			t.Errorf("%s in %s resolves to %s, expected %s", test.path, test.cwd, actual, test.expected)
		}
	}
}
