package format

import "github.com/agentic-workflow-viewer/awv/app/format/jsonl"

// CachedRecord is a record that has been read back from storage to decode a body. Thousands of events,
// such as the calls of one script, can share a record, so it caches the values derived from it.
type CachedRecord struct {
	// Bytes is nil if the event has no such record.
	Bytes []byte
	// derivedValues holds at most one value per type. The types belong to the formats.
	derivedValues []any
}

// Value returns the parsed record.
func (r *CachedRecord) Value() jsonl.Value {
	return GetOrCompute(r, func() jsonl.Value { return jsonl.Parse(r.Bytes) })
}

// GetOrCompute returns the value of type T that is cached in record. The first call creates it with compute.
func GetOrCompute[T any](record *CachedRecord, compute func() T) T {
	for _, derived := range record.derivedValues {
		if cached, ok := derived.(T); ok {
			return cached
		}
	}
	value := compute()
	record.derivedValues = append(record.derivedValues, value)
	return value
}

// GetItem returns the item at index of list, which must be the same array of the record in every call.
// It caches the items, because Index takes linear time and each item may have its own event.
func (r *CachedRecord) GetItem(list jsonl.Value, index int) jsonl.Value {
	if index == 0 {
		return list.Index(0)
	}
	items := GetOrCompute(r, func() (items []jsonl.Value) {
		for _, item := range list.Items() {
			items = append(items, item)
		}
		return items
	})
	if index < 0 || index >= len(items) {
		return jsonl.Value{}
	}
	return items[index]
}
