package flowtest

import "errors"

// Settings is an in-memory implementation of edit.Settings.
type Settings map[string]string

// Setting returns the value of key, or "".
func (s Settings) Setting(key string) string { return s[key] }

// SetSetting sets key to value. An empty value deletes key.
func (s Settings) SetSetting(key, value string) error {
	s[key] = value
	if value == "" {
		delete(s, key)
	}
	return nil
}

// FullSettings is an implementation of edit.Settings whose quota is exhausted.
type FullSettings struct{ Settings }

// SetSetting always fails.
func (FullSettings) SetSetting(string, string) error { return errors.New("quota exceeded") }
