package builder

import (
	"strings"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/agentic-workflow-viewer/awv/app/ui/dom"
	"github.com/agentic-workflow-viewer/awv/app/ui/window"
)

// notifier displays messages and errors as toasts.
type notifier struct {
	win *window.Window
}

func (n notifier) showMessage(message string) { n.win.ShowToast(message) }

// reportError displays err. It does nothing if err is nil.
func (n notifier) reportError(err error) {
	if err != nil {
		n.win.ShowToast(formatError(err))
	}
}

// formatError formats err as a sentence. It does not capitalize a leading identifier or file name.
func formatError(err error) string {
	text := strings.TrimSuffix(err.Error(), ".")
	firstWord, _, _ := strings.Cut(text, " ")
	isIdentifier := firstWord == "awv" || strings.ContainsAny(firstWord, "._:")
	if firstWord != "" && !isIdentifier {
		firstLetter := string([]rune(firstWord)[0])
		text = strings.ToUpper(firstLetter) + strings.TrimPrefix(text, firstLetter)
	}
	if strings.HasSuffix(text, "?") {
		return text
	}
	return text + "."
}

// renderError returns an inline alert, or nil if err is nil.
func renderError(err error) app.UI {
	if err == nil {
		return nil
	}
	return dom.Div("flow-error", app.Text(formatError(err))).Attr("role", "alert")
}
