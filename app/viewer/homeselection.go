package viewer

import "slices"

// SelectedIDs returns the IDs of the runs that are selected for a comparison, at most two.
func (h *Home) SelectedIDs() []string {
	if len(h.selectedIDs) > 0 {
		list := h.listSummaries()
		h.selectedIDs = slices.DeleteFunc(h.selectedIDs, func(id string) bool { return list.find(id) == nil })
	}
	return h.selectedIDs
}

// ToggleSelection selects or deselects the run with the given id. A third run replaces the second.
func (h *Home) ToggleSelection(id string) {
	if index := slices.Index(h.selectedIDs, id); index >= 0 {
		h.selectedIDs = slices.Delete(h.selectedIDs, index, index+1)
		return
	}
	h.selectedIDs = append(h.selectedIDs[:min(len(h.selectedIDs), 1)], id)
}

// CompareSelection compares the selected runs, the earlier one as A.
func (h *Home) CompareSelection() {
	switch ids := h.SelectedIDs(); {
	case len(ids) == 1:
		h.workspace.comparison.Show(ids[0], "")
	case len(ids) == 2 && h.listSummaries().find(ids[1]).Start < h.listSummaries().find(ids[0]).Start:
		h.workspace.comparison.Show(ids[1], ids[0])
	case len(ids) == 2:
		h.workspace.comparison.Show(ids[0], ids[1])
	}
}
