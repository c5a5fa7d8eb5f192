package price

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// mediaKeywords occur in the IDs of image, audio and video models.
var mediaKeywords = []string{"image", "banana", "audio", "realtime", "live", "tts", "transcribe", "omni"}

func isTextModel(id string) bool {
	return !slices.ContainsFunc(mediaKeywords, func(keyword string) bool { return strings.Contains(id, keyword) })
}

// gptRelease is an OpenAI model whose ID has the form gpt-MAJOR[.MINOR][-FAMILY].
type gptRelease struct {
	id, family   string
	major, minor int
	outputRate   float64
}

// CurrentOpenAIModels returns the latest general-purpose text model of each family
// in OpenAI's latest generation, from the most to the least expensive.
func (t *Table) CurrentOpenAIModels() []string {
	latestByFamily := map[string]gptRelease{}
	latestMajor := 0
	for _, entry := range t.loadList().loadEntries[OpenAI]() {
		release, ok := parseGPTRelease(entry)
		if !ok {
			continue
		}
		latestMajor = max(latestMajor, release.major)
		latest := latestByFamily[release.family]
		if cmp.Or(cmp.Compare(release.major, latest.major), cmp.Compare(release.minor, latest.minor)) > 0 {
			latestByFamily[release.family] = release
		}
	}
	byDescendingRate := func(a, b gptRelease) int {
		return cmp.Or(cmp.Compare(b.outputRate, a.outputRate), cmp.Compare(a.id, b.id))
	}
	var ids []string
	for _, release := range slices.SortedFunc(maps.Values(latestByFamily), byDescendingRate) {
		if release.major == latestMajor {
			ids = append(ids, release.id)
		}
	}
	return ids
}

func parseGPTRelease(entry Entry) (gptRelease, bool) {
	remainder, isGPT := strings.CutPrefix(entry.ID, "gpt-")
	version, family, _ := strings.Cut(remainder, "-")
	// Restricted editions have a second suffix, such as "-healthcare", or no priority tier.
	isGeneralPurpose := !strings.Contains(family, "-") && entry.Priority != nil && isTextModel(entry.ID)
	if !isGPT || !isGeneralPurpose || entry.Output == nil {
		return gptRelease{}, false
	}
	majorText, minorText, _ := strings.Cut(version, ".")
	major, majorErr := strconv.Atoi(majorText)
	minor, minorErr := strconv.Atoi(cmp.Or(minorText, "0"))
	return gptRelease{entry.ID, family, major, minor, *entry.Output}, majorErr == nil && minorErr == nil
}
