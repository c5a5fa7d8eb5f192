// Package player is the bar that moves the playhead.
package player

import (
	"strconv"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/run/runfmt"
	"github.com/agentic-workflow-viewer/awv/app/ui/dom"
	"github.com/agentic-workflow-viewer/awv/app/ui/widget"
	"github.com/agentic-workflow-viewer/awv/app/ui/window"
	"github.com/agentic-workflow-viewer/awv/app/viewer"
)

const keyGroup = "Player"

type view struct {
	win        *window.Window
	runView    *viewer.RunView
	player     *viewer.Player
	trackCache dom.Cached[trackKey, *track]
	// hoverPosition is the fraction of the track's width at which the pointer is, while isHovered is set.
	hoverPosition float64
	isHovered     bool

	pressKey, scrub, hover, leave, selectSpeed dom.Action
}

// Install adds the player to the footer of the run screen.
func Install(win *window.Window, keys *window.Keymap, runView *viewer.RunView) {
	player := runView.Player()
	v := &view{win: win, runView: runView, player: player}
	v.pressKey = dom.NewAction(func(e dom.Event) { keys.Press(e.Arg) })
	v.scrub = dom.NewAction(v.startScrubbing)
	v.hover = dom.NewAction(v.trackHover)
	v.leave = dom.NewSimpleAction(func() { v.isHovered = false })
	v.selectSpeed = dom.NewAction(func(e dom.Event) {
		if speed, err := strconv.Atoi(e.FieldValue()); err == nil {
			player.SetSpeed(speed)
		}
	})
	win.AddToSlot(window.SlotPlayer, v.render)

	seekToBoundary := func(direction int) { player.Seek(run.Forever * run.Time(direction)) }
	keys.Add(
		window.Key{Names: []string{" "}, Group: keyGroup, Help: "Play or pause", Do: func(string) { player.Toggle() }},
		window.NewKeyPair("ArrowLeft", "ArrowRight", keyGroup, "", player.StepEvent),
		window.NewKeyPair(",", ".", keyGroup, "Step back or forward (← and → too)", player.StepEvent),
		window.NewKeyPair("E", "e", keyGroup, "Previous or next error", player.StepFailure),
		window.NewKeyPair("Home", "End", keyGroup, "Go to the start or the end", seekToBoundary),
		window.NewKeyPair("[", "]", keyGroup, "Slower or faster", player.StepSpeed),
		window.Key{
			Names: []string{"i"},
			Group: keyGroup,
			Help:  "Skip idle time",
			Do:    func(string) { player.ToggleSkipIdle() },
		},
	)
}

// optionsKey determines the controls that follow the scrubber.
type optionsKey struct {
	speed                             int
	skipsIdle, isUntimed, hasFailures bool
}

func (v *view) render() app.UI {
	r := v.runView.Run()
	isPlaying := v.player.IsPlaying()
	options := optionsKey{
		speed:       v.player.Speed(),
		skipsIdle:   v.player.SkipsIdle(),
		isUntimed:   r.Untimed,
		hasFailures: len(v.runView.Analysis().Failures()) > 0,
	}
	return dom.El("footer", "player",
		dom.Memo(isPlaying, func() app.UI { return v.renderPlaybackButtons(isPlaying) }),
		dom.Div("clock",
			dom.TextEl("b", "", runfmt.Position(r, v.runView.Position())),
			dom.Span("muted", " / "+runfmt.Position(r, r.End))),
		v.renderScrubber(),
		dom.Memo(options, func() app.UI { return v.renderOptions(options) }),
		v.win.RenderSlot(window.SlotPlayerEnd))
}

func (v *view) renderPlaybackButtons(isPlaying bool) app.UI {
	iconName := dom.ChooseString(isPlaying, "pause", "play")
	label := dom.ChooseString(isPlaying, "Pause (space)", "Play (space)")
	return dom.Div("buttons",
		widget.IconButton("left", "Step back (,)", v.pressKey, ","),
		widget.IconButton(iconName, label, v.pressKey, " ").Class("primary play"),
		widget.IconButton("right", "Step forward (.)", v.pressKey, "."))
}

func (v *view) renderOptions(options optionsKey) app.UI {
	var speedOptions []widget.Option
	for _, speed := range viewer.Speeds() {
		speedOptions = append(speedOptions, widget.Option{Value: strconv.Itoa(speed), Label: strconv.Itoa(speed) + "×"})
	}
	renderFailureButton := func(label, keyName string, content ...app.UI) app.UI {
		return widget.Button("button", v.pressKey, keyName, content...).
			Attr("disabled", !options.hasFailures).
			Attr("title", label+" ("+keyName+")").
			Attr("aria-label", label)
	}
	return dom.Div("buttons",
		dom.Div("joined errors",
			renderFailureButton("Previous error", "E", widget.Icon("left"), dom.Span("dot", "")),
			renderFailureButton("Next error", "e", dom.Span("dot", ""), widget.Icon("right"))),
		widget.Select("Speed", speedOptions, strconv.Itoa(options.speed), v.selectSpeed),
		widget.TextButton("button toggle hide-on-phone", v.pressKey, "i", "Skip idle").
			Attr("aria-pressed", options.skipsIdle).
			Attr("disabled", options.isUntimed))
}
