package tui

import (
	"cmp"
	"fmt"

	"github.com/agentic-workflow-viewer/awv/app/analysis/plan"
	"github.com/agentic-workflow-viewer/awv/app/builtin"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
	"github.com/agentic-workflow-viewer/awv/app/tui/eventview"
	"github.com/agentic-workflow-viewer/awv/app/tui/styled"
)

// wrapClipped wraps text to at most area.height lines, the last of which may end in an ellipsis.
func wrapClipped(text styled.Line, area size) []styled.Line {
	if len(text) == 0 || area.height <= 0 {
		return nil
	}
	lines := text.Wrap(area.width)
	if len(lines) > area.height {
		lastIndex := area.height - 1
		lines[lastIndex] = styled.Join(styled.Spaces(1), lines[lastIndex:]...).Truncate(area.width)
		lines = lines[:area.height]
	}
	return lines
}

// renderDescription renders the description of the workflow, or else the title, in area, and then the project.
func renderDescription(frame runFrame, area size) section {
	r := frame.Run
	description := r.Title
	if frame.stages != nil {
		description = cmp.Or(frame.stages[0].Workflow.Description, description)
	}
	var result section
	result.add(target{}, wrapClipped(styled.Plain.Text(description), area)...)
	if origin := textfmt.Join(r.Project(), r.Branch, builtin.FormatName(r)); area.height > 0 {
		result.add(target{}, styled.Muted.Text(origin).Truncate(area.width))
	}
	return result
}

// renderPlan renders one line per step. If they do not fit, it omits the earliest completed ones.
func renderPlan(checklist plan.Checklist, area size) section {
	var result section
	if len(checklist) == 0 || area.height < 2 {
		return result
	}
	completedCount := checklist.CompletedCount()
	result.add(target{}, renderCaption("Plan", fmt.Sprintf("%d of %d", completedCount, len(checklist)), area.width))
	visibleCount := min(len(checklist), area.height-1)
	for _, item := range checklist[min(completedCount, len(checklist)-visibleCount):][:visibleCount] {
		line := eventview.RenderPlanItem(item.PlanItem, styled.Wrapper{Width: styled.Unlimited})[0]
		result.add(target{}, line.Truncate(area.width))
	}
	return result
}
