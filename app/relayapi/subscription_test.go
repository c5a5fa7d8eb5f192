package relayapi_test

import (
	"errors"
	"testing"

	"github.com/agentic-workflow-viewer/awv/app/analysis/history"
	"github.com/agentic-workflow-viewer/awv/app/builtin"
	"github.com/agentic-workflow-viewer/awv/app/loader"
	"github.com/agentic-workflow-viewer/awv/app/relayapi"
)

// Package relay tests the subscription against a real relay. These tests construct the updates directly.

// newTestSubscription returns a connected subscription that watches run "a" with serial 1.
func newTestSubscription(target *loader.Loader) *relayapi.Subscription {
	subscription := new(relayapi.Subscription)
	subscription.Connect(func([]byte) {})
	subscription.Watch("a", target)
	return subscription
}

func TestSubscription_RejectsChunkAfterGap(t *testing.T) {
	chunk := relayapi.Chunk{Position: relayapi.Position{Path: "a.jsonl", Size: 10}, Data: []byte("{}")}
	message := relayapi.Update{Serial: 1, Chunk: &chunk}.Encode()
	if _, err := newTestSubscription(builtin.NewLoader()).Receive(message); !errors.Is(err, relayapi.ErrGap) {
		t.Errorf("error = %v, expected %v", err, relayapi.ErrGap)
	}
}

func TestSubscription_RemovesRunsDeletedWhileDisconnected(t *testing.T) {
	subscription := newTestSubscription(builtin.NewLoader())
	for _, runID := range []string{"a", "b"} {
		subscription.Connect(func([]byte) {})
		update := relayapi.Update{Runs: []*history.Summary{{ID: runID}}, IsListComplete: true}
		if _, err := subscription.Receive(update.Encode()); err != nil {
			t.Fatal(err)
		}
		if runs := subscription.Runs(); len(runs) != 1 || runs[0].ID != runID {
			t.Errorf("runs = %v, expected only %s", runs, runID)
		}
	}
}

func FuzzReceive(f *testing.F) {
	f.Add([]byte(`{"serial":1,"synced":true,"chunk":{"path":"a","size":2},"runs":[{"id":"a"}],"listed":true}` + "\n{}"))
	f.Fuzz(func(t *testing.T, message []byte) {
		logs := builtin.NewLoader()
		_, _ = newTestSubscription(logs).Receive(message) // An invalid message may be rejected.
		for _, r := range logs.BuildRuns(t.Context()) {
			if err := r.Validate(); err != nil {
				t.Error(err)
			}
		}
	})
}
