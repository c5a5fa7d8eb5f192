// Package price estimates the cost of requests at API list prices.
//
// A [Table] combines the embedded [Catalog], an installed update and the user's [Overrides].
// catalog.json is generated from pydantic/genai-prices by web/build/pricegen; see LICENSE.genai-prices.
package price

import (
	"maps"
	"slices"
	"sync"

	"github.com/agentic-workflow-viewer/awv/app/run"
)

// Sources are the inputs of a [Table] other than the embedded catalog.
type Sources struct {
	Overrides
	// Update is nil if none is installed.
	Update *Catalog `json:"update,omitempty"`
}

// IsEmpty reports whether s leaves the embedded prices unchanged.
func (s Sources) IsEmpty() bool { return len(s.Models) == 0 && s.Update == nil }

// Table prices requests. It is immutable and safe for concurrent use.
type Table struct {
	overrides Overrides
	loadList  func() *priceList
	// matches caches the match for each model name, because name rules are evaluated linearly.
	matches sync.Map
}

// match is the result of a lookup. model is nil for an unlisted name.
type match struct {
	model      *Model
	isOverride bool
}

// NewTable returns the table of sources on top of the embedded catalog.
func NewTable(sources Sources) *Table {
	table := &Table{overrides: sources.Overrides, loadList: loadEmbeddedList}
	if sources.Update != nil {
		table.loadList = sync.OnceValue(func() *priceList { return loadEmbeddedList().withUpdate(sources.Update) })
	}
	return table
}

var embeddedTable = NewTable(Sources{})

// Embedded returns the table of the embedded catalog alone.
func Embedded() *Table { return embeddedTable }

// Date returns the day on which the list prices were current.
func (t *Table) Date() Date { return t.loadList().date }

// Price is a [run.Pricer]. A request without a timestamp pays the latest rates.
func (t *Table) Price(request run.Request) (usd float64, ok bool) {
	found := t.findMatch(request.Model)
	if request.ReportedUSD > 0 && !found.isOverride {
		return request.ReportedUSD, true
	}
	if found.model == nil {
		// A rejected request has no model and no tokens, and costs nothing.
		return 0, request.Model == "" && request.Tokens == run.Tokens{}
	}
	card := found.model.findRateCardAt(request.Time)
	if found.isOverride && !request.Fast && card.selectVariant(request) == nil {
		// The user's rates cover every service tier for which the entry has no separate ones.
		return card.computeCost(request)
	}
	return card.priceRequest(request)
}

// HasModel reports whether name has an entry. Some of its requests may still have no price.
func (t *Table) HasModel(name string) bool { return t.findMatch(name).model != nil }

// HasOverride reports whether the user's prices have an entry with exactly this name.
func (t *Table) HasOverride(name string) bool {
	_, ok := t.overrides.Models[name]
	return ok
}

func (t *Table) findMatch(name string) match {
	if cached, ok := t.matches.Load(name); ok {
		return cached.(match)
	}
	found := match{model: t.overrides.findModel(name), isOverride: true}
	if found.model == nil {
		found = match{model: t.loadList().findModel(name)}
	}
	t.matches.Store(name, found)
	return found
}

// ModelNames returns the sorted names of the overrides and of the vendors' models that support prompt caching.
func (t *Table) ModelNames() []string {
	names := slices.Collect(maps.Keys(t.overrides.Models))
	for _, vendor := range vendors {
		for _, entry := range t.loadList().loadEntries[vendor]() {
			if entry.CacheRead != nil && isTextModel(entry.ID) && t.HasModel(entry.ID) {
				names = append(names, entry.ID)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
