package browser

import (
	"errors"
	"os"
)

// ErrNoAxe is returned if AWV_AXE is not set.
var ErrNoAxe = errors.New("AWV_AXE is not set: run `npm install --prefix DIR " +
	"axe-core` and set it to DIR/node_modules/axe-core/axe.min.js")

// ReadAxeScript returns the script of axe-core, which checks a page's accessibility.
func ReadAxeScript() (string, error) {
	path := os.Getenv("AWV_AXE")
	if path == "" {
		return "", ErrNoAxe
	}
	script, err := os.ReadFile(path)
	return string(script), err
}

// AxeViolations lists the serious and critical problems that axe-core finds in the current document.
func (t *Tab) AxeViolations(axe string) []string {
	t.reporter.Helper()
	if !Eval[bool](t, `"axe" in window`) {
		t.Exec(axe)
	}
	t.WaitForIdle()
	return Eval[[]string](t, `axe.run({resultTypes: ["violations"], preload: false}).then(result => result.violations
		.filter(rule => ["serious", "critical"].includes(rule.impact))
		.map(rule => rule.id + " in " + rule.nodes.length + ", such as " + rule.nodes[0].html +
			"\n" + rule.nodes[0].failureSummary))`)
}
