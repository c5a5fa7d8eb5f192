package price

import (
	"slices"
	"testing"
)

func TestLoadEmbeddedList_DecodesTheWholeCatalog(t *testing.T) {
	expected, err := ParseCatalog([]byte(embeddedJSON))
	if err != nil {
		t.Fatal(err)
	}
	list := loadEmbeddedList()
	actual := Catalog{Date: list.date}
	for _, provider := range slices.Concat(vendors, resellers) {
		actual.Entries = append(actual.Entries, list.loadEntries[provider]()...)
	}
	expectedJSON, expectedErr := expected.Encode()
	actualJSON, actualErr := actual.Encode()
	if expectedErr != nil || actualErr != nil || !slices.Equal(actualJSON, expectedJSON) {
		t.Errorf("decoding by provider gives %d entries of %s (%v), expected the %d of %s (%v)",
			len(actual.Entries), actual.Date, actualErr, len(expected.Entries), expected.Date, expectedErr)
	}
}
