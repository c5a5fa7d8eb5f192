package main

import (
	"cmp"
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/agentic-workflow-viewer/awv/app/analysis/notes"
	"github.com/agentic-workflow-viewer/awv/app/export"
	"github.com/agentic-workflow-viewer/awv/app/export/redact"
	"github.com/agentic-workflow-viewer/awv/app/loader"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

// copyFlags select the content of an exported run, for `awv export` and `awv site`.
type copyFlags struct {
	export.Options
	redactedTerms []string
}

func (f *copyFlags) addCopyFlags(command *cobra.Command) {
	flags := command.Flags()
	flags.BoolVar(&f.NoRedact, "no-redact", false, "do not redact secrets")
	flags.StringArrayVar(&f.redactedTerms, "term", nil, "also redact this `TEXT` (repeatable)")
	flags.BoolVar(&f.IncludeImages, "images", false, "include images, which cannot be redacted")
	flags.BoolVar(&f.NoThinking, "no-thinking", false, "exclude thinking")
	flags.BoolVar(&f.NoOutputs, "no-outputs", false, "exclude tool outputs")
}

func (f *copyFlags) validateRedaction() error {
	if f.NoRedact && len(f.redactedTerms) > 0 {
		return newUsageError(errors.New("--term and --no-redact contradict each other"))
	}
	return nil
}

func (f *copyFlags) copyRun(
	ctx context.Context, logLoader *loader.Loader, r *run.Run, addedNotes notes.Set,
) (*export.Draft, *export.Copy, error) {
	draft := export.NewDraft(logLoader, r)
	draft.SetNotes(addedNotes)
	for _, term := range f.redactedTerms {
		draft.AddTerm(term)
	}
	runCopy, err := draft.BuildCopy(f.Options, func(float64) error { return ctx.Err() })
	return draft, runCopy, err
}

// printRedactionSummary prints the kinds and counts of secrets, never their values, and the number of excluded images.
func (f *copyFlags) printRedactionSummary(command *cobra.Command, secrets []*redact.Secret, imageCount int) {
	if imageCount > 0 && !f.IncludeImages {
		command.PrintErrf("Left out %s (--images keeps them).\n", textfmt.Count(imageCount, "image"))
	}
	if f.NoRedact {
		command.PrintErrln("Not redacted: any secret in the logs is in the export.")
	} else {
		command.PrintErrf("Redacted: %s.\n%s\n", cmp.Or(redact.Summary(secrets), "nothing found"), redact.Caveat)
	}
}
