package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/agentic-workflow-viewer/awv/app/export"
	"github.com/agentic-workflow-viewer/awv/app/export/otlp"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
	"github.com/agentic-workflow-viewer/awv/relay/cmd/awv/internal/publish"
)

const standardOutputPath = "-"

// destinationFlags select where an export is written, and in which format.
type destinationFlags struct {
	output     string
	formatName string
	headers    []string
}

// exportDestination is a file, standard output or an OTLP endpoint.
type exportDestination struct {
	format    *export.Format
	writeCopy func(*export.Copy) error
}

func (f *destinationFlags) addDestinationFlags(command *cobra.Command) {
	flags := command.Flags()
	flags.StringVarP(&f.output, "output", "o", "", "the `FILE` to write, - for standard output, or an OTLP endpoint's URL")
	flags.StringVar(&f.formatName, "format", "",
		"`NAME` of the format: "+joinFormatNames()+" (by default, the file's extension)")
	flags.StringArrayVar(&f.headers, "header", nil, "send this `'Name: value'` to the endpoint (repeatable)")
	_ = command.MarkFlagRequired("output") // MarkFlagRequired fails only for an undefined flag.
}

// checkOverwrite fails if writing the export would replace one of inputs, or a file that awv did not write.
func (f *destinationFlags) checkOverwrite(ctx context.Context, inputs []string) error {
	if f.output == standardOutputPath {
		return nil
	}
	return cmp.Or(publish.CheckNotInput(ctx, f.output, inputs), publish.CheckReplaceable(f.output))
}

func (f *destinationFlags) resolveDestination(command *cobra.Command) (exportDestination, error) {
	if strings.Contains(f.output, "://") {
		return f.resolveCollector(command)
	}
	format, err := f.resolveFileFormat()
	writeCopy := func(runCopy *export.Copy) error {
		if f.output == standardOutputPath {
			return publish.WriteStream(command.OutOrStdout(), format, runCopy)
		}
		if err := publish.WriteFile(f.output, format, runCopy); err != nil {
			return err
		}
		totals := runCopy.Run.FinalTotals()
		command.PrintErrf("Wrote %s: %s, %s.\n",
			f.output, textfmt.Count(totals.AgentCount, "agent"), textfmt.Count(totals.CallCount, "tool call"))
		return nil
	}
	return exportDestination{format: format, writeCopy: writeCopy}, err
}

func (f *destinationFlags) resolveCollector(command *cobra.Command) (exportDestination, error) {
	if f.formatName != "" && f.formatName != export.OTLP.Name {
		return exportDestination{}, errors.New("only --format otlp can be sent to a URL")
	}
	header := http.Header{}
	for _, line := range f.headers {
		name, value, err := otlp.ParseHeader(line)
		if err != nil {
			return exportDestination{}, err
		}
		header.Add(name, value)
	}
	endpoint, err := otlp.ResolveEndpoint(f.output)
	sendCopy := func(runCopy *export.Copy) error {
		spanCount, err := publish.SendToCollector(command.Context(), endpoint, header, runCopy)
		if err == nil {
			command.PrintErrf("Sent %s.\n", textfmt.Count(spanCount, "span"))
		}
		return err
	}
	return exportDestination{format: export.OTLP, writeCopy: sendCopy}, err
}

func (f *destinationFlags) resolveFileFormat() (*export.Format, error) {
	lowercasePath := strings.ToLower(f.output)
	for _, format := range export.Formats {
		isImpliedByExtension := f.formatName == "" && strings.HasSuffix(lowercasePath, format.Extension)
		if format.Name == f.formatName || isImpliedByExtension {
			return format, nil
		}
	}
	switch {
	case f.output == "":
		return nil, errors.New("-o requires a file name")
	case f.formatName != "":
		return nil, fmt.Errorf("there is no format %q: choose from %s", f.formatName, joinFormatNames())
	case filepath.Ext(f.output) != "" || f.output == standardOutputPath:
		return nil, fmt.Errorf("cannot infer the format from %q: choose from %s with --format", f.output, joinFormatNames())
	default:
		return export.AWV, nil
	}
}

func joinFormatNames() string {
	var names []string
	for _, format := range export.Formats {
		names = append(names, format.Name)
	}
	return strings.Join(names, ", ")
}
