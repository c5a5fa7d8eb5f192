package relayapi

import (
	"bytes"
	"encoding/json"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/analysis/history"
	"github.com/agentic-workflow-viewer/awv/app/codec"
)

// The websocket's subprotocols.
const (
	Protocol = "awv.1"
	// TokenProtocol is followed by the token. A browser cannot set any other header on a websocket.
	TokenProtocol = "awv.token."
)

const (
	// FlowControlWindow is how many unacknowledged bytes the relay may send.
	// A browser's websocket provides no backpressure.
	FlowControlWindow = 4 << 20
	// HeartbeatInterval is the maximum time between two messages from the relay.
	HeartbeatInterval = 5 * time.Second
)

// Request is a websocket message from the page.
type Request struct {
	Watch  *Watch         `json:"watch,omitempty"`
	Search *SearchRequest `json:"search,omitempty"`
	// Ack is the total size of the updates that the page has processed on this connection.
	Ack int64 `json:"ack,omitempty"`
}

// Watch requests the sources of one run, and replaces the previous watch request.
//
// The relay stores no state between connections. It resumes each source at its entry in Positions,
// if the file still starts with those bytes.
type Watch struct {
	// Serial is repeated in each update about the run, so that the page can discard updates for an earlier request.
	Serial    int        `json:"serial"`
	RunID     string     `json:"run"`
	Positions []Position `json:"have,omitempty"`
}

// Position identifies the first Size bytes of the source at Path.
type Position struct {
	Path string `json:"path"`
	Size int64  `json:"size"`
	// Checksum is the CRC-32 of those bytes. It detects a file that was replaced.
	Checksum uint32 `json:"sum"`
}

// Chunk is a range of a source that ends at Position. A chunk at offset 0 replaces the source.
type Chunk struct {
	Position
	// IsVerbatim is set if the source is the file at Path itself, and was not decompressed or decoded.
	IsVerbatim bool `json:"verbatim,omitempty"`
	// ModifiedMillis is the file's modification time since the Unix epoch.
	ModifiedMillis int64  `json:"modified,omitempty"`
	Data           []byte `json:"-"`
}

// Offset returns the offset of Data in the source.
func (c Chunk) Offset() int64 { return c.Size - int64(len(c.Data)) }

// ReadFailure describes a file that the relay could not read.
type ReadFailure struct {
	Path    string `json:"path"`
	Message string `json:"message"`
}

// Update is a websocket message from the relay. An empty update is a heartbeat.
type Update struct {
	// Runs are the new and changed runs, including internal ones. An update with runs has no Chunk.
	Runs []*history.Summary `json:"-"`
	// IsListComplete is set on the last update of each batch of runs.
	IsListComplete bool `json:"listed,omitempty"`
	// IsIndexing is set with it while the relay has unread files, which may add runs and change totals.
	IsIndexing bool `json:"indexing,omitempty"`
	// UnreadableFiles, unless nil, replaces the list of the logs that the relay could not read in full.
	UnreadableFiles []ReadFailure `json:"unreadable,omitzero"`

	Search *SearchUpdate `json:"search,omitempty"`

	Serial int `json:"serial,omitempty"`
	// TotalBytes is the approximate size of the watched run in bytes. It precedes the chunks, for a progress bar.
	TotalBytes int64        `json:"total,omitempty"`
	Chunk      *Chunk       `json:"chunk,omitempty"`
	Failure    *ReadFailure `json:"failure,omitempty"`
	// RemovedPaths are the former paths of the sources that have been moved or compressed.
	RemovedPaths []string `json:"removed,omitempty"`
	// IsSynced is set when the page has every byte that the run's files had at the relay's last read.
	IsSynced bool `json:"synced,omitempty"`
	// IsDeleted is set with IsSynced while the files that were sent no longer exist. The page retains its copy.
	IsDeleted bool `json:"deleted,omitempty"`
}

// Encode returns u as one line of JSON, followed by the raw bytes of its chunk or by its runs.
// The runs are binary, because a page would take seconds to decode thousands of them from JSON.
func (u Update) Encode() []byte {
	message, _ := json.Marshal(u) // An Update holds only strings, finite numbers and booleans.
	message = append(message, '\n')
	switch {
	case u.Chunk != nil:
		message = append(message, u.Chunk.Data...)
	case len(u.Runs) > 0:
		message = append(message, codec.Encode(u.codeRuns)...)
	}
	return message
}

func (u *Update) codeRuns(c *codec.Codec) { codec.Slice(c, &u.Runs, history.CodeSummary) }

// DecodeUpdate is the inverse of [Update.Encode], except that runs have no Requests. The chunk's Data aliases message.
func DecodeUpdate(message []byte) (Update, error) {
	var update Update
	header, data, _ := bytes.Cut(message, []byte{'\n'})
	err := json.Unmarshal(header, &update)
	switch {
	case update.Chunk != nil:
		update.Chunk.Data = data
	case err == nil && len(data) > 0:
		err = codec.Decode(data, update.codeRuns)
	}
	return update, err
}
