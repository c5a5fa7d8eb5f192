package edit

import (
	"cmp"
	"slices"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/flow"
)

// SelectModel sets the model of the agent nodeID, and resets an effort that is not offered for that model.
func (e *Editor) SelectModel(nodeID, model string) {
	e.UpdateData(nodeID, "", func(data *flow.Data) {
		data.Model = model
		if !slices.Contains(flow.ListEfforts(model), data.Effort) {
			data.Effort = flow.DefaultEffort
		}
	})
}

// SetModelText sets the model of the agent nodeID from a text field.
// It retains the effort, because a partly typed name can be that of another model.
func (e *Editor) SetModelText(nodeID, text string) {
	e.UpdateData(nodeID, "model", func(data *flow.Data) { data.Model = ParseModelName(text) })
}

// ParseModelName returns the model that the text of a field denotes: [flow.DefaultModel] if it is blank.
func ParseModelName(text string) string { return cmp.Or(strings.TrimSpace(text), flow.DefaultModel) }
