package main

import (
	"github.com/spf13/cobra"

	"github.com/agentic-workflow-viewer/awv/app/builtin"
	"github.com/agentic-workflow-viewer/awv/app/export/redact"
	"github.com/agentic-workflow-viewer/awv/app/loader"
	"github.com/agentic-workflow-viewer/awv/app/native/diskfs"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
	"github.com/agentic-workflow-viewer/awv/relay/cmd/awv/internal/publish"
	"github.com/agentic-workflow-viewer/awv/web"
)

func newSiteCommand() *cobra.Command {
	var f copyFlags
	command := &cobra.Command{
		Use:   "site DIR [RUN…]",
		Short: "Write the page as static files, with a gallery of the runs in the given logs",
		Example: `  awv site public
  awv site public review.awv release-logs/`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error { return f.writeSite(command, args[0], args[1:]) },
	}
	f.addCopyFlags(command)
	return command
}

func (f *copyFlags) writeSite(command *cobra.Command, directory string, inputs []string) error {
	if err := f.validateRedaction(); err != nil {
		return err
	}
	pageFiles, err := web.LoadSite()
	if err != nil {
		return err
	}
	logLoader, err := loadGalleryInputs(command, inputs, f.IncludeImages)
	if err != nil {
		return err
	}

	site := publish.Site{Directory: directory, PageFiles: pageFiles, Inputs: inputs}
	var secrets []*redact.Secret
	imageCount := 0
	for _, r := range logLoader.ListedRuns() {
		draft, runCopy, err := f.copyRun(command.Context(), logLoader, r, nil)
		if err != nil {
			return err
		}
		site.Runs = append(site.Runs, runCopy)
		secrets = append(secrets, draft.Secrets()...)
		imageCount += draft.ImageCount()
	}
	if err := site.Write(command.Context()); err != nil {
		return err
	}

	for _, runCopy := range site.Runs {
		command.PrintErrln("Added", textfmt.SingleLine(runCopy.Run.Title))
	}
	if len(site.Runs) > 0 {
		f.printRedactionSummary(command, secrets, imageCount)
	}
	for _, path := range site.ListUnlistedRuns() {
		command.PrintErrf("%s is not in the gallery but is still in the site.\n", textfmt.Sanitize(path))
	}
	return nil
}

func loadGalleryInputs(command *cobra.Command, inputs []string, includesImages bool) (*loader.Loader, error) {
	if len(inputs) == 0 {
		return builtin.NewLoader(), nil
	}
	logLoader, err := diskfs.Load(command.Context(), inputs...)
	if err != nil {
		return nil, err
	}
	printProblems(command, logLoader.Problems())
	runs := logLoader.ListedRuns()
	if err := requireRuns(runs); err != nil {
		return nil, err
	}
	return logLoader, publish.CheckPrunedCopies(logLoader, runs, includesImages)
}
