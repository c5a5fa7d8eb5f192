package price

import (
	"slices"
	"strings"
	"sync"
)

// priceList is a catalog indexed by provider. A provider's entries are loaded on first use.
type priceList struct {
	date        Date
	loadEntries map[Provider]func() []Entry
}

func newPriceList(date Date, loadEntries func(Provider) []Entry) *priceList {
	list := &priceList{date: date, loadEntries: map[Provider]func() []Entry{}}
	for _, provider := range slices.Concat(vendors, resellers) {
		list.loadEntries[provider] = sync.OnceValue(func() []Entry { return loadEntries(provider) })
	}
	return list
}

// withUpdate gives precedence to the prices with the later date, so that an update
// does not hide those of a newer release. On equal dates update has precedence.
func (l *priceList) withUpdate(update *Catalog) *priceList {
	return newPriceList(max(l.date, update.Date), func(provider Provider) []Entry {
		updated := slices.DeleteFunc(slices.Clone(update.Entries), func(entry Entry) bool {
			return entry.Provider != provider
		})
		if update.Date < l.date {
			return slices.Concat(l.loadEntries[provider](), updated)
		}
		return slices.Concat(updated, l.loadEntries[provider]())
	})
}

// findModel returns the prices for a model name from a log, or nil. Logs do not
// record the provider, so it is inferred from the form of name.
func (l *priceList) findModel(name string) *Model {
	if name == "" {
		return nil
	}
	name = strings.ToLower(trimContextSuffix(name))
	segment := lastPathSegment(name)
	_, isBedrockName := cutBedrockPrefix(segment)
	var model *Model
	switch {
	case isBedrockName:
		model = l.matchName(segment, Bedrock)
	case strings.Contains(segment, "@"):
		model = l.matchName(segment, Vertex)
	case segment != name:
		model = l.matchName(name, OpenRouter)
	default:
		model = l.matchName(name, Anthropic, OpenAI, Google, Copilot)
	}
	if model != nil {
		return model
	}
	base := baseName(name)
	if strings.Contains(base, ":") {
		return nil // A suffix such as ":free" selects different rates.
	}
	return l.matchName(base, vendors...)
}

// matchName returns the first model that matches name, trying providers in order.
func (l *priceList) matchName(name string, providers ...Provider) *Model {
	// A prefix rule for the standard model also matches the name of its more expensive fast edition.
	requiresExactName := strings.HasSuffix(name, "-fast")
	for _, provider := range providers {
		entries := l.loadEntries[provider]()
		for i := range entries {
			entry := &entries[i]
			if !entry.Match.matches(name) {
				continue
			}
			if !requiresExactName || slices.Contains(entry.Match.Names, name) {
				return &entry.Model
			}
		}
	}
	return nil
}
