package shell

import (
	"net/url"
	"strconv"

	"github.com/agentic-workflow-viewer/awv/app/ui/dom"
)

// tabIcon shows the number of runs that need the user in the browser's tab.
type tabIcon struct {
	count int
	// defaultURL is the icon of index.html, once it has been replaced.
	defaultURL string
}

func (i *tabIcon) setCount(count int) {
	if count == i.count {
		return
	}
	link := dom.Document().Call("querySelector", "link[rel=icon]")
	if i.count == 0 {
		i.defaultURL = link.Get("href").String()
	}
	i.count = count
	if count == 0 {
		link.Set("href", i.defaultURL)
	} else {
		link.Set("href", formatCountIcon(count))
	}
}

// formatCountIcon returns the data URL of an icon that shows count.
func formatCountIcon(count int) string {
	const maxCount = 9
	label := strconv.Itoa(count)
	if count > maxCount {
		label = "9+"
	}
	return "data:image/svg+xml," + url.PathEscape(`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 16 16">`+
		`<rect width="16" height="16" rx="4" fill="#f0b641"/><text x="8" y="12" text-anchor="middle" fill="#1b2029" `+
		`font-family="sans-serif" font-size="11" font-weight="700">`+label+`</text></svg>`)
}
