package livemode

import (
	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
	"github.com/agentic-workflow-viewer/awv/app/ui/dom"
	"github.com/agentic-workflow-viewer/awv/app/ui/widget"
	"github.com/agentic-workflow-viewer/awv/app/viewer"
)

// badge shows the state of the connection or the followed directory in the header.
type badge struct {
	workspace *viewer.Workspace
	runView   *viewer.RunView
	click     dom.Action
}

type badgeKey struct {
	// state is "" without a relay.
	state        viewer.ConnectionState
	class, label string
}

func (b *badge) render() app.UI {
	var key badgeKey
	if live := b.workspace.Live(); live != nil {
		key.state = live.ConnectionState()
	} else if !b.workspace.Home().IsFollowing() {
		return nil
	}
	switch key.state {
	case viewer.Connecting:
		key.label = "Connecting"
	case viewer.Offline:
		key.label = "Reconnecting"
	case viewer.Unauthorized:
		key.label = "No token · run awv relay"
	case viewer.Connected, "":
		key.class, key.label = b.describeActivity()
	}
	return dom.Memo(key, func() app.UI {
		button := widget.Button("pill connection "+key.class, b.click, "",
			dom.Span("indicator", ""), dom.Span("words", key.label))
		if key.state != "" {
			button.Attr("data-connection", string(key.state))
		}
		return button.Attr("title", "Switch run").Attr("aria-live", "polite")
	})
}

// describeActivity describes the open run if it is live or lost, and the other runs.
func (b *badge) describeActivity() (class, label string) {
	var status run.Status
	if b.runView.IsLive() {
		status = b.runView.Run().FinalTotals().Status
	}
	attention := b.workspace.Attention()
	var pendingLabel string
	if count := attention.CountOthers(); count > 0 {
		pendingLabel = textfmt.Number(count) + dom.ChooseString(count == 1, " needs you", " need you")
	}
	live := b.workspace.Live()
	label = dom.ChooseString(live != nil, "Connected", "Following")
	switch {
	case status == run.Waiting && !b.runView.Run().HasExited():
		return "waiting", textfmt.Join("Waiting for you", pendingLabel)
	case status == run.Running && !b.runView.IsIdle():
		class, label = "live", "Live"
	case b.workspace.RunLoss() != viewer.NotLost:
		label = dom.ChooseString(b.workspace.RunLoss() == viewer.RunDeleted, "Deleted", "No longer followed")
	case attention.CountOtherLiveRuns() > 0:
		class, label = "idle", label+" · "+textfmt.Number(attention.CountOtherLiveRuns())+" live"
	case live != nil && live.IsWaitingForRun():
		class, label = "idle", label+" · waiting for an agent"
	default:
		class = "idle"
	}
	if pendingLabel != "" && b.workspace.Screen() != viewer.ScreenRuns {
		return class + " pending", textfmt.Join(label, pendingLabel)
	}
	return class, label
}
