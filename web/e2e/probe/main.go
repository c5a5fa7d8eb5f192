// Command probe reports whether the browser tests were skipped, which `go test` does not print.
package main

import (
	"fmt"

	"github.com/agentic-workflow-viewer/awv/web/e2e/browser"
)

func main() {
	if _, err := browser.FindChromium(); err != nil {
		fmt.Println("The browser tests were SKIPPED, as", err)
	} else if _, err := browser.ReadAxeScript(); err != nil {
		fmt.Println("The accessibility checks were SKIPPED, as", err)
	}
}
