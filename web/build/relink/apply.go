package relink

import (
	"go/version"
	"log"
	"os"
	"slices"
)

// switchVariable is the environment variable that disables rewriting when it is "off".
const switchVariable = "AWV_RELINK"

// isTested reports whether `make test-wasm` has passed on the release of goVersion.
// The rewrite depends on the layout of the linker's output, which any release may change.
func isTested(goVersion string) bool {
	return slices.Contains([]string{"go1.26"}, version.Lang(goVersion))
}

// Apply rewrites a module that goVersion built. It logs the reason and returns
// the module unchanged if rewriting is disabled or untested for that version.
func Apply(module []byte, goVersion string) ([]byte, error) {
	switch {
	case os.Getenv(switchVariable) == "off":
		log.Printf("relink skipped: %s=off", switchVariable)
		return module, nil
	case !isTested(goVersion):
		log.Printf("relink skipped: it is untested with %s; the page works, but is larger and loads logs more slowly",
			goVersion)
		return module, nil
	}
	return rewriteModule(module)
}
