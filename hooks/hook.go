// Package hooks implements `awv hook`, which agent CLIs run on each hook event.
// It posts the payload to the relay or, if that fails, appends it to an offline capture.
//
// The agent blocks on the command and interprets its output and exit status as instructions,
// so the command has a timeout, prints nothing and always succeeds.
package hooks

import (
	"cmp"
	"context"
	"crypto/rand"
	"io"
	"strings"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/format/hooklog"
	"github.com/agentic-workflow-viewer/awv/app/native/agentdir"
	"github.com/agentic-workflow-viewer/awv/app/native/datadir"
	"github.com/agentic-workflow-viewer/awv/app/relayapi"
)

const (
	// relayTimeout limits the handshake and the post, each.
	relayTimeout = 180 * time.Millisecond
	// largeInputTimeout limits reading and encoding a large payload whole. The remaining time is for storing it.
	largeInputTimeout = 1200 * time.Millisecond
	// inputTimeout limits the wait for the end of a small payload.
	inputTimeout = 2 * time.Second
	// hookTimeout ends the command before the CLI's 3 s limit, even if a disk hangs.
	hookTimeout = 2500 * time.Millisecond
)

// Run handles one hook event. The first argument in args that is not a flag is the event's name; flags are ignored.
// The settings files of clis identify the project root for an offline capture.
func Run(args []string, stdin io.Reader, clis []*agentdir.CLI) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		defer ignorePanic()
		input := startReading(stdin)
		newDelivery(args, clis).storeInput(input)
		<-input.done // The CLI must be able to finish its write.
	}()
	select {
	case <-done:
	case <-time.After(hookTimeout):
	}
}

// ignorePanic is deferred by every goroutine: a panic exits with status 2, which blocks the agent.
func ignorePanic() { _ = recover() }

// delivery stores the payload of one hook.
type delivery struct {
	eventName string
	stamp     hooklog.Stamp
	dataDir   datadir.Dir
	clis      []*agentdir.CLI
}

// offlineRecord is a line for the offline capture of a session in cwd.
type offlineRecord struct {
	cwd  string
	line []byte
}

func newDelivery(args []string, clis []*agentdir.CLI) delivery {
	// Without a home directory, the environment and the project can still name a destination.
	dataDir, _ := datadir.Locate()
	return delivery{
		eventName: findEventName(args),
		stamp:     hooklog.Stamp{ID: rand.Text(), Time: time.Now()},
		dataDir:   dataDir,
		clis:      clis,
	}
}

func findEventName(args []string) string {
	for _, arg := range args {
		if !strings.HasPrefix(arg, "-") {
			return arg
		}
	}
	return ""
}

func (d delivery) storeInput(input *inputBuffer) {
	record, isHandled := d.handleWholeInput(input)
	if !isHandled {
		record = d.postOrEncode(input.buildTruncated())
	}
	if record != nil {
		saveOffline(d.dataDir, d.clis, *record)
	}
}

// handleWholeInput calls postOrEncode with the whole input. isHandled is false if the input is too large or too slow.
func (d delivery) handleWholeInput(input *inputBuffer) (record *offlineRecord, isHandled bool) {
	if !d.waitUntil(input.done, largeInputTimeout) {
		if input.receivedSize() > largeInputSize || !d.waitUntil(input.done, inputTimeout) {
			return nil, false
		}
	}
	switch size := input.receivedSize(); {
	case size <= largeInputSize:
		return d.postOrEncode(input.joinChunks()), true
	case size > maxInputSize:
		return nil, false
	}
	var result *offlineRecord
	done := make(chan struct{})
	go func() {
		defer ignorePanic()
		result = d.postOrEncode(input.joinChunks())
		close(done)
	}()
	if !d.waitUntil(done, largeInputTimeout) {
		return nil, false
	}
	return result, true
}

// waitUntil reports whether done is closed within timeout of the hook's start.
func (d delivery) waitUntil(done <-chan struct{}, timeout time.Duration) bool {
	select {
	case <-done:
		return true
	case <-time.After(time.Until(d.stamp.Time.Add(timeout))):
		return false
	}
}

// postOrEncode returns nil if a relay has stored content, and otherwise the record to save offline.
func (d delivery) postOrEncode(content []byte) *offlineRecord {
	payload, fields := parsePayload(content)
	eventName := cmp.Or(d.eventName, fields.Get("hook_event_name").Text(), hooklog.UnknownHook)
	hook := relayapi.Hook{Name: eventName, ID: d.stamp.ID, Time: d.stamp.Time, Payload: payload}
	if relay := FindRelay(d.dataDir); relay != nil && postHook(relay, hook) == nil {
		return nil
	}
	line, err := hooklog.EncodeHook(eventName, payload, d.stamp, true)
	if err != nil {
		line, _ = hooklog.EncodeHook(eventName, wrapRawInput(content), d.stamp, true) // Wrapped input is always valid.
	}
	return &offlineRecord{cwd: fields.Get("cwd").Text(), line: line}
}

// postHook returns nil if relay has stored hook.
func postHook(relay *Relay, hook relayapi.Hook) error {
	handshakeCtx, cancelHandshake := context.WithTimeout(context.Background(), relayTimeout)
	defer cancelHandshake()
	client, err := relay.Connect(handshakeCtx)
	if err != nil {
		return err
	}
	postCtx, cancelPost := context.WithTimeout(context.Background(), relayTimeout)
	defer cancelPost()
	return client.PostHook(postCtx, hook)
}
