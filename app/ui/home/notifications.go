package home

import (
	"cmp"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/agentic-workflow-viewer/awv/app/analysis/history"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
	"github.com/agentic-workflow-viewer/awv/app/ui/dom"
	"github.com/agentic-workflow-viewer/awv/app/ui/platform"
	"github.com/agentic-workflow-viewer/awv/app/ui/widget"
	"github.com/agentic-workflow-viewer/awv/app/ui/window"
	"github.com/agentic-workflow-viewer/awv/app/view/overview"
	"github.com/agentic-workflow-viewer/awv/app/viewer"
)

const (
	notificationsSettingKey = "notifications"
	settingOn               = "on"
	maxTitleLength          = 60
)

// notifications announces the runs that start to need the user: as a toast and, on request, on the desktop.
type notifications struct {
	win       *window.Window
	workspace *viewer.Workspace
	host      platform.Host
	isEnabled bool
}

func installNotifications(win *window.Window, workspace *viewer.Workspace, host platform.Host) {
	n := &notifications{win: win, workspace: workspace, host: host}
	n.isEnabled = host.Setting(notificationsSettingKey) == settingOn && host.CanNotify()
	workspace.Attention().OnNeed(n.announce)

	updateVisibility := func(dom.Event) { workspace.SetVisible(!dom.Document().Get("hidden").Bool()) }
	dom.Listen(dom.Document(), "visibilitychange", updateVisibility)
	updateVisibility(dom.Event{})

	toggle := dom.NewSimpleAction(n.toggle)
	win.AddToSlot(window.SlotActions, func() app.UI {
		if workspace.Screen() != viewer.ScreenRuns || !workspace.Home().IsFollowing() {
			return nil
		}
		label := dom.ChooseString(n.isEnabled, "Notifications on", "Notifications off")
		return widget.TextButton("button hide-on-phone", toggle, "", label).Attr("title", notificationsHint)
	})
	win.AddMenuItem(window.MenuItem{
		Label:     "Desktop notifications",
		Hint:      notificationsHint,
		IsVisible: workspace.Home().IsFollowing,
		IsChecked: func() bool { return n.isEnabled },
		Do:        n.toggle,
	})
}

const notificationsHint = "Notify on the desktop when a run waits for you, fails or finishes a turn"

func (n *notifications) toggle() {
	if n.isEnabled {
		n.setEnabled(false)
		return
	}
	requestPermission := func() (struct{}, error) { return struct{}{}, n.host.RequestNotifications() }
	dom.RunInBackground(requestPermission, func(_ struct{}, err error) {
		if err != nil {
			n.win.ShowToast("Notifications stay off: " + err.Error())
			return
		}
		n.setEnabled(true)
	})
}

func (n *notifications) setEnabled(isEnabled bool) {
	n.isEnabled = isEnabled
	// Without storage, the choice lasts for this page.
	_ = n.host.SetSetting(notificationsSettingKey, dom.ChooseString(isEnabled, settingOn, "off"))
}

func (n *notifications) announce(ranked history.RankedRun) {
	if n.workspace.IsUserViewing(ranked.ID) && dom.Document().Call("hasFocus").Bool() {
		return
	}
	title := textfmt.Truncate(cmp.Or(ranked.Title, ranked.ID), maxTitleLength)
	reason := overview.DescribeReason(ranked)
	if n.workspace.Screen() != viewer.ScreenRuns && !n.workspace.IsUserViewing(ranked.ID) {
		n.win.ShowToast(textfmt.Join(title, textfmt.Truncate(reason, maxTitleLength)))
	}
	if n.isEnabled {
		openRun := func() { n.workspace.OpenFollowedRun(ranked.ID) }
		n.host.Notify(platform.Notification{Tag: ranked.ID, Title: title, Body: reason, OnClick: openRun})
	}
}
