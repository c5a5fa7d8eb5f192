// Package tui is the terminal front end. It renders a [viewer.Workspace] as tiles, with Bubble Tea.
package tui

import (
	"context"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"
	"github.com/charmbracelet/x/ansi"

	"github.com/agentic-workflow-viewer/awv/app/viewer"
)

// Config configures [Run].
type Config struct {
	// Connect returns the source of runs, whose socket handlers scheduler must call.
	Connect func(scheduler viewer.Scheduler) viewer.Relay
	// RunID is the first run to open. If it is "", that is the most recently active one.
	RunID string
	// FollowsLiveRuns lets the viewer leave the run with RunID, as it leaves one that it has chosen itself.
	FollowsLiveRuns bool
	// WatchedPaths are named while there is no run to show.
	WatchedPaths []string
	ColorProfile colorprofile.Profile
}

// Run shows the viewer on the terminal until the user quits or ctx is canceled.
func Run(ctx context.Context, config Config) error {
	workCtx, cancel := context.WithCancel(ctx)
	defer cancel()
	program := tea.NewProgram(newModel(newScheduler(workCtx), config),
		tea.WithColorProfile(config.ColorProfile),
		tea.WithFilter(dropWidthModeReport),
		tea.WithoutSignalHandler(),
	)
	stopQuitting := context.AfterFunc(ctx, func() { program.Send(tea.QuitMsg{}) })
	defer stopQuitting()
	_, err := program.Run()
	return err
}

// dropWidthModeReport keeps the renderer on the width method of package styled.
func dropWidthModeReport(_ tea.Model, msg tea.Msg) tea.Msg {
	if report, ok := msg.(tea.ModeReportMsg); ok && report.Mode == ansi.ModeUnicodeCore {
		return nil
	}
	return msg
}
