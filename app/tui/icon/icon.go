// Package icon gives each status and severity a shape and a color, so that they differ without colors too.
package icon

import (
	"github.com/agentic-workflow-viewer/awv/app/analysis/findings"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/tui/styled"
)

// Still is the spinner frame for output that is not animated.
const Still = -1

var spinnerFrames = [...]string{"⠋", "⠙", "⠹", "⠸", "⠼", "⠴", "⠦", "⠧", "⠇", "⠏"}

// StatusStyle returns the color of status.
func StatusStyle(status run.Status) styled.Style {
	switch status {
	case run.Running:
		return styled.Accent
	case run.Waiting, run.Interrupted:
		return styled.Warning
	case run.Complete:
		return styled.Success
	case run.Failed:
		return styled.Failure
	}
	return styled.Muted
}

// Status returns the icon of status, which is one cell wide. spinnerFrame counts up from 0, or is [Still].
func Status(status run.Status, spinnerFrame int) styled.Line {
	symbol := "◌"
	switch status {
	case run.Running:
		symbol = "…"
		if spinnerFrame != Still {
			symbol = spinnerFrames[spinnerFrame%len(spinnerFrames)]
		}
	case run.Waiting:
		symbol = "?"
	case run.Complete:
		symbol = "✓"
	case run.Failed:
		symbol = "✗"
	case run.Interrupted:
		symbol = "■"
	}
	return StatusStyle(status).Text(symbol)
}

// SeverityStyle returns the color of severity.
func SeverityStyle(severity findings.Severity) styled.Style {
	return [...]styled.Style{styled.Failure, styled.Warning, styled.Muted}[severity]
}

// Severity returns the icon of severity, which is one cell wide.
func Severity(severity findings.Severity) styled.Line {
	return SeverityStyle(severity).Text([...]string{"✗", "!", "·"}[severity])
}
