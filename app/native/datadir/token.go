package datadir

import (
	"crypto/rand"
	"os"
	"strings"
)

// TokenFile returns the path of the file that stores the relay's access token.
func (d Dir) TokenFile() string { return d.Path("token") }

// EnsureToken returns the relay's access token, and generates it on first use.
func (d Dir) EnsureToken() (string, error) {
	if token, err := d.ReadToken(); token != "" || err != nil {
		return token, err
	}
	// The lock makes concurrent commands agree on one token.
	release, err := d.AcquireLock("token.lock")
	if err != nil {
		return "", err
	}
	defer release()
	if token, err := d.ReadToken(); token != "" || err != nil {
		return token, err
	}
	token := rand.Text()
	return token, WriteFile(d.TokenFile(), []byte(token+"\n"))
}

// ReadToken returns the stored token, or "" if none has been generated.
func (d Dir) ReadToken() (string, error) {
	content, err := os.ReadFile(d.TokenFile())
	return strings.TrimSpace(string(content)), ignoreNotExist(err)
}
