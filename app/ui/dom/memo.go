package dom

import "github.com/maxence-charriere/go-app/v10/pkg/app"

// Memo calls render only if key differs from the key at the same tree position in the previous frame.
// Keys are compared with ==, so pointers are cheap. key must hold everything that render reads.
// render must not contain a virtual list or a canvas, because those measure the document on every frame.
func Memo[K comparable](key K, render func() app.UI) app.UI {
	return &memo{Props: func() (any, func() app.UI) { return key, render }}
}

// memo is updated on every frame, because go-app treats any two functions as different. It passes
// its child a revision number instead of the key, which go-app would compare recursively.
type memo struct {
	app.Compo
	Props func() (key any, render func() app.UI)

	key      any
	render   func() app.UI
	revision int
}

func (m *memo) Render() app.UI {
	key, render := m.Props()
	if m.revision == 0 || key != m.key {
		m.key = key
		m.render = render
		m.revision++
	}
	return &memoContent{Revision: m.revision, parent: m}
}

type memoContent struct {
	app.Compo
	Revision int
	parent   *memo
}

func (m *memoContent) Render() app.UI {
	if element := m.parent.render(); element != nil {
		return element
	}
	return app.Text("")
}

// Cached holds a value that is recomputed only when its key changes. The zero value is empty.
type Cached[K comparable, V any] struct {
	key      K
	value    V
	hasValue bool
}

// Get returns the value for key. It calls compute unless the previous call had the same key.
func (c *Cached[K, V]) Get(key K, compute func() V) V {
	if !c.hasValue || c.key != key {
		c.value = compute()
		c.key = key
		c.hasValue = true
	}
	return c.value
}

// Keyed recreates the elements of content when id changes. Reusing the previous
// elements would preserve their scroll position, focus and listeners.
func Keyed(id string, content app.UI) app.UI {
	return &keyedComponent{id: id, Content: func() app.UI { return content }}
}

type keyedComponent struct {
	app.Compo
	Content func() app.UI
	id      string
}

func (k *keyedComponent) CompoID() string { return k.id }

func (k *keyedComponent) Render() app.UI { return Div("slot", k.Content()) }
