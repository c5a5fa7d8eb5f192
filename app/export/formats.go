package export

import (
	"context"
	"io"
	"strings"
	"unicode"

	"github.com/agentic-workflow-viewer/awv/app/export/markdown"
	"github.com/agentic-workflow-viewer/awv/app/export/otlp"
	"github.com/agentic-workflow-viewer/awv/app/export/perfetto"
	"github.com/agentic-workflow-viewer/awv/app/export/svg"
	"github.com/agentic-workflow-viewer/awv/app/format/awvfile"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

// Format is an export file format.
type Format struct {
	// Name is the value of `awv export --format`.
	Name, Extension, MediaType string
	// Title and Purpose are displayed in the share dialog.
	Title, Description string
	// IsComplete is set for the formats that contain the transcripts.
	IsComplete bool

	write func(io.Writer, *Copy, Environment) error
}

// Environment holds the inputs that some formats need from the calling program.
type Environment struct {
	// Now is the current time, which distinguishes an interrupted agent from a running one.
	Now run.Time
	// Page loads the web app, which the HTML format embeds.
	Page func() (Page, error)
}

// Write writes c to w in this format.
func (f *Format) Write(w io.Writer, c *Copy, environment Environment) error {
	return f.write(w, c, environment)
}

// The supported formats.
var (
	HTML = &Format{
		Name:        "html",
		Extension:   ".html",
		MediaType:   "text/html",
		Title:       "Web page",
		Description: "One file with the viewer inside. Opens offline, with nothing to install.",
		IsComplete:  true,
		write:       writeHTML,
	}
	AWV = &Format{
		Name:        "awv",
		Extension:   ".awv",
		MediaType:   "application/octet-stream",
		Title:       ".awv file",
		Description: "The whole run without the viewer. Opens in awv like any log.",
		IsComplete:  true,
		write:       func(w io.Writer, c *Copy, _ Environment) error { return c.writeAWV(w) },
	}
	SVG = &Format{
		Name:        "svg",
		Extension:   ".svg",
		MediaType:   "image/svg+xml",
		Title:       "SVG",
		Description: "The graph as an image.",
		write: func(w io.Writer, c *Copy, environment Environment) error {
			return svg.Write(w, c.Run, environment.Now)
		},
	}
	Markdown = &Format{
		Name:        "md",
		Extension:   ".md",
		MediaType:   "text/markdown",
		Title:       "Markdown",
		Description: "A report for a pull request: findings, cost, files and a graph.",
		write: func(w io.Writer, c *Copy, environment Environment) error {
			summaries, err := c.ReadCommands(context.Background())
			if err != nil {
				return err
			}
			return markdown.Write(w, c.Run, summaries, environment.Now)
		},
	}
	Perfetto = &Format{
		Name:        "perfetto",
		Extension:   ".perfetto.json",
		MediaType:   "application/json",
		Title:       "Perfetto",
		Description: "A timeline for ui.perfetto.dev.",
		write:       func(w io.Writer, c *Copy, _ Environment) error { return perfetto.Write(w, c.Run) },
	}
	OTLP = &Format{
		Name:        "otlp",
		Extension:   ".otlp.json",
		MediaType:   "application/json",
		Title:       "OTLP",
		Description: "OpenTelemetry spans for Jaeger, Tempo or Langfuse.",
		write:       func(w io.Writer, c *Copy, _ Environment) error { return otlp.Write(w, c.Run, c.Price) },
	}

	Formats = []*Format{HTML, AWV, SVG, Markdown, Perfetto, OTLP}
)

func (c *Copy) writeAWV(w io.Writer) error {
	return awvfile.Write(w, c.Run, c.ForEachBody, c.yield)
}

// Price returns the cost of request according to the original run's loader.
func (c *Copy) Price(request run.Request) (usd float64, ok bool) {
	return c.draft.logs.Price(request)
}

// SuggestFileName returns a file name without an extension, built from the first words of the run's title.
func (c *Copy) SuggestFileName() string {
	const maxNameSize = 48
	isSeparator := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	name := "awv"
	for _, word := range strings.FieldsFunc(strings.ToLower(c.Run.Title), isSeparator) {
		if len(name)+len(word) >= maxNameSize {
			break
		}
		name += "-" + word
	}
	return name
}
