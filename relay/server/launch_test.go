package server

import (
	"testing"
	"time"
)

func TestLaunchCodeStore_AcceptsCodeOnceWithinLifetime(t *testing.T) {
	store := newLaunchCodeStore()
	issueTime := time.Unix(1000, 0)
	expiry := issueTime.Add(launchCodeLifetime)
	firstCode := store.issueCode(issueTime)
	secondCode := store.issueCode(issueTime)
	assertValidity := func(code string, now time.Time, expected bool) {
		t.Helper()
		if actual := store.consumeCode(code, now); actual != expected {
			t.Errorf("consumeCode(%q) after %v = %t, expected %t", code, now.Sub(issueTime), actual, expected)
		}
	}
	assertValidity("", issueTime, false)
	assertValidity("unknown", issueTime, false)
	assertValidity(firstCode, expiry.Add(-time.Second), true)
	assertValidity(firstCode, expiry.Add(-time.Second), false)
	assertValidity(secondCode, expiry, false)
}
