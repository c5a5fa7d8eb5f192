// Command relink rewrites a js/wasm program as the page's build does, and runs it. Use it with `go test -exec`.
package main

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"

	"github.com/agentic-workflow-viewer/awv/web/build/relink"
)

func main() {
	if err := runRelinked(os.Args[1], os.Args[2:]); err != nil {
		fmt.Fprintln(os.Stderr, "relink:", err)
		os.Exit(1)
	}
}

func runRelinked(path string, args []string) error {
	module, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	module, err = relink.Apply(module, runtime.Version())
	if err != nil {
		return err
	}
	path += ".relinked"
	if err := os.WriteFile(path, module, 0o600); err != nil {
		return err
	}
	command := exec.Command("go_js_wasm_exec", append([]string{path}, args...)...)
	command.Stdout = os.Stdout
	command.Stderr = os.Stderr
	return command.Run()
}
