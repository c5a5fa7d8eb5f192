package window

import "slices"

// Key binds keys to a command.
type Key struct {
	// Names are key names as in a KeyboardEvent, with prefixes such as "Shift+".
	Names []string
	// Group and Help describe the binding in the list that ? shows.
	Group, Help string
	// When reports whether the binding is enabled. If nil, it is enabled on the run screen.
	When func() bool
	Do   func(name string)
}

// NewKeyPair returns a binding that calls step with -1 for backwardName and with 1 for forwardName.
func NewKeyPair(backwardName, forwardName, group, help string, step func(direction int)) Key {
	command := func(name string) {
		if name == backwardName {
			step(-1)
		} else {
			step(1)
		}
	}
	return Key{Names: []string{backwardName, forwardName}, Group: group, Help: help, Do: command}
}

// Keymap is the page's key bindings.
type Keymap struct {
	keys       []Key
	isRunShown func() bool
}

// NewKeymap returns an empty keymap. isRunShown is the default for [Key.When].
func NewKeymap(isRunShown func() bool) *Keymap { return &Keymap{isRunShown: isRunShown} }

// Add appends bindings. Later ones take precedence, so a view can override a general key.
func (k *Keymap) Add(keys ...Key) { k.keys = append(k.keys, keys...) }

// Keys returns the bindings in the order in which they were added.
func (k *Keymap) Keys() []Key { return k.keys }

// Press runs the enabled binding for the key name, and reports whether there is one.
func (k *Keymap) Press(name string) bool {
	for _, key := range slices.Backward(k.keys) {
		if slices.Contains(key.Names, name) && k.isEnabled(key) {
			key.Do(name)
			return true
		}
	}
	return false
}

func (k *Keymap) isEnabled(key Key) bool {
	if key.When == nil {
		return k.isRunShown()
	}
	return key.When()
}
