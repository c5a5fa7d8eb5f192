package datadir

import (
	"encoding/json"
	"fmt"
	"os"

	"github.com/gofrs/flock"
)

// RelayRegistration is the content of relay.json, by which commands find a running relay.
// It is stale after the relay is killed.
type RelayRegistration struct {
	// URL has no path and no token, as in "http://127.0.0.1:8765".
	URL string `json:"url"`
	PID int    `json:"pid"`
}

func (d Dir) registrationFile() string { return d.Path("relay.json") }

// SaveRegistration writes relay to relay.json.
func (d Dir) SaveRegistration(relay RelayRegistration) error {
	content, err := json.Marshal(relay)
	if err != nil {
		return err
	}
	return WriteFile(d.registrationFile(), append(content, '\n'))
}

// ReadRegistration returns the content of relay.json. If the file is missing, the error is [os.ErrNotExist].
func (d Dir) ReadRegistration() (RelayRegistration, error) {
	content, err := os.ReadFile(d.registrationFile())
	if err != nil {
		return RelayRegistration{}, err
	}
	var relay RelayRegistration
	if err := json.Unmarshal(content, &relay); err != nil {
		return RelayRegistration{}, fmt.Errorf("%s: %w", d.registrationFile(), err)
	}
	return relay, nil
}

// NewRelayLock returns a handle for the lock that a relay holds until it exits.
func (d Dir) NewRelayLock() *flock.Flock { return flock.New(d.Path("relay.lock")) }

// FindRunningRelay returns the relay in relay.json and whether it is still running.
// The port of a killed relay may belong to another process.
func (d Dir) FindRunningRelay() (relay RelayRegistration, isRunning bool) {
	relay, err := d.ReadRegistration()
	if err != nil {
		return RelayRegistration{}, false
	}
	lock := d.NewRelayLock()
	isAcquired, err := lock.TryRLock()
	_ = lock.Close() // Process exit also releases the lock.
	return relay, err == nil && !isAcquired
}

// RemoveRegistration deletes relay.json, unless it describes a different relay.
func (d Dir) RemoveRegistration(relay RelayRegistration) error {
	if saved, err := d.ReadRegistration(); err != nil || saved != relay {
		return ignoreNotExist(err)
	}
	return ignoreNotExist(os.Remove(d.registrationFile()))
}
