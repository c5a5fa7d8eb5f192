// Package builtin lists the log formats that awv reads and creates loaders with the default configuration.
package builtin

import (
	"github.com/agentic-workflow-viewer/awv/app/flow/flowrecord"
	"github.com/agentic-workflow-viewer/awv/app/format"
	"github.com/agentic-workflow-viewer/awv/app/format/awvfile"
	"github.com/agentic-workflow-viewer/awv/app/format/claude"
	"github.com/agentic-workflow-viewer/awv/app/format/codex"
	"github.com/agentic-workflow-viewer/awv/app/format/copilot"
	"github.com/agentic-workflow-viewer/awv/app/format/gemini"
	"github.com/agentic-workflow-viewer/awv/app/format/hooklog"
	"github.com/agentic-workflow-viewer/awv/app/format/opencode"
	"github.com/agentic-workflow-viewer/awv/app/format/otel"
	"github.com/agentic-workflow-viewer/awv/app/loader"
	"github.com/agentic-workflow-viewer/awv/app/price"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

// Formats returns all formats in detection order.
func Formats() []*format.Format {
	return []*format.Format{
		claude.Format,
		claude.Stream,
		codex.Format,
		gemini.Format,
		copilot.Format,
		opencode.Format,
		otel.Format,
		hooklog.Format,
		flowrecord.Format,
		// Last, so that a log takes precedence over its redacted copy when both are loaded.
		awvfile.Format,
	}
}

// LoaderConfig returns a configuration with all formats and the embedded list prices.
func LoaderConfig() loader.Config {
	return loader.Config{Formats: Formats(), Price: price.Embedded().Price}
}

// NewLoader returns an empty loader that uses [LoaderConfig].
func NewLoader() *loader.Loader { return loader.New(LoaderConfig()) }

// DescribeFormats returns a sentence that lists all formats.
func DescribeFormats() string { return format.Describe(Formats()) }

// FormatName returns the display name of the format of r, or r.Format if no format defines one.
func FormatName(r *run.Run) string {
	for _, candidate := range Formats() {
		if name, ok := candidate.DisplayNames[r.Format]; ok {
			return name.ForRun(r)
		}
	}
	return r.Format
}
