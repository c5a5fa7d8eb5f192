package tui

import (
	"github.com/agentic-workflow-viewer/awv/app/loader/source"
	"github.com/agentic-workflow-viewer/awv/app/viewer"
)

// display implements [viewer.Display]. The terminal has one screen with one tab, the tiles.
type display struct{ model *model }

func (display) HasScreen(screen viewer.Screen) bool { return screen == viewer.ScreenRun }

func (display) HasTab(tab viewer.Tab) bool { return tab == viewer.TabTiles }

func (display) HasTranscriptPane(viewer.Tab) bool { return true }

func (display) IsSinglePane() bool { return false }

func (d display) IsDialogOpen() bool { return d.model.dialog != nil || d.model.search.isEditing }

func (d display) ShowToast(message string) { d.model.showToast(message) }

// storage implements [viewer.Storage]. Its settings last until the viewer exits.
type storage struct {
	newSpool func() source.Spool
	settings map[string]string
}

func (s storage) NewSpool() source.Spool { return s.newSpool() }

func (storage) WaitForCapacity() error { return nil }

func (s storage) Setting(key string) string { return s.settings[key] }

func (s storage) SetSetting(key, value string) error {
	s.settings[key] = value
	return nil
}
