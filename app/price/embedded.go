package price

import (
	_ "embed" // For catalog.json.
	"encoding/json"
	"strings"
	"sync"
)

// embeddedJSON is in the line format of [Catalog.Encode].
//
//go:embed catalog.json
var embeddedJSON string

// loadEmbeddedList decodes only the date. Decoding all entries at once would delay the first run that a page shows.
var loadEmbeddedList = sync.OnceValue(func() *priceList {
	header, _, _ := strings.Cut(embeddedJSON, "\n")
	return newPriceList(mustDecode[Catalog](header+"]}").Date, decodeEmbeddedEntries)
})

func decodeEmbeddedEntries(provider Provider) []Entry {
	prefix := `{"provider":"` + string(provider) + `"`
	var entries []Entry
	for line := range strings.Lines(embeddedJSON) {
		if strings.HasPrefix(line, prefix) {
			entries = append(entries, mustDecode[Entry](strings.TrimRight(line, ",\r\n")))
		}
	}
	return entries
}

func mustDecode[T any](text string) T {
	var value T
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		panic("invalid embedded price catalog: " + err.Error())
	}
	return value
}
