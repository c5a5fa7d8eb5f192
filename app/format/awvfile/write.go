package awvfile

import (
	"cmp"
	"encoding/json"
	"io"

	"github.com/klauspost/compress/gzip"

	"github.com/agentic-workflow-viewer/awv/app/run"
)

// BodyIterator calls visit with the body of every event of a run, each agent's in order.
type BodyIterator func(visit func(run.EventID, run.Body) error) error

// Write streams r to w as an .awv file. It calls checkpoint after each agent and request record,
// so that the caller can report progress or cancel.
func Write(w io.Writer, r *run.Run, forEachBody BodyIterator, checkpoint func() error) error {
	threads := r.Threads()
	eventCount, recordBytes := measureEvents(threads)
	compressor, _ := gzip.NewWriterLevel(w, selectCompressionLevel(recordBytes)) // The level is valid.
	encoder := json.NewEncoder(compressor)
	encoder.SetEscapeHTML(false)
	header := headerRecord{
		Type:             typeHeader,
		Version:          Version,
		AgentCount:       len(threads),
		EventCount:       eventCount,
		InitialViewState: r.InitialViewState,
		Omissions:        omissionsRecord(r.Omissions),
	}
	if err := encoder.Encode(header); err != nil {
		return err
	}
	// The agents come first, so that a truncated file still has all of them.
	for _, thread := range threads {
		if err := cmp.Or(encoder.Encode(encodeAgent(thread)), checkpoint()); err != nil {
			return err
		}
	}
	for agentIndex, thread := range threads {
		for _, request := range thread.Requests {
			if err := cmp.Or(encoder.Encode(encodeRequest(agentIndex, request)), checkpoint()); err != nil {
				return err
			}
		}
	}
	if err := writeEvents(encoder, threads, forEachBody); err != nil {
		return err
	}
	if err := encoder.Encode(endRecord{Type: typeEnd}); err != nil {
		return err
	}
	return compressor.Close()
}

// measureEvents returns the number of events in threads and the total size of their original records.
func measureEvents(threads []*run.Thread) (eventCount int, recordBytes int64) {
	for _, thread := range threads {
		eventCount += len(thread.Events)
		for i := range thread.Events {
			recordBytes += int64(thread.Events[i].InputRef.Size) + int64(thread.Events[i].OutputRef.Size)
		}
	}
	return eventCount, recordBytes
}

func writeEvents(encoder *json.Encoder, threads []*run.Thread, forEachBody BodyIterator) error {
	ordinals := numberArguments(threads)
	var record eventRecord // Declared outside the callback to avoid one allocation per event.
	return forEachBody(func(id run.EventID, body run.Body) error {
		event := &threads[id.Agent].Events[id.Event]
		record = encodeEvent(id.Agent, event, body)
		record.ArgumentsID = ordinals[event.ArgumentsHash]
		return encoder.Encode(&record)
	})
}

// numberArguments maps each nonzero ArgumentsHash to an ordinal from 1.
// The hash is never written: it would let a reader confirm a guess of a redacted argument.
func numberArguments(threads []*run.Thread) map[uint32]uint32 {
	ordinals := map[uint32]uint32{}
	for _, thread := range threads {
		for i := range thread.Events {
			hash := thread.Events[i].ArgumentsHash
			if hash != 0 && ordinals[hash] == 0 {
				ordinals[hash] = uint32(len(ordinals) + 1)
			}
		}
	}
	return ordinals
}

// selectCompressionLevel favors size for a small run, so that it may fit in a link, and speed for a large one.
func selectCompressionLevel(recordBytes int64) int {
	const (
		smallRunSize = 4 << 20
		compactLevel = 7
		fastLevel    = 2
	)
	if recordBytes < smallRunSize {
		return compactLevel
	}
	return fastLevel
}
