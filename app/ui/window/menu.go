package window

// MenuItem is a secondary action in the header's menu.
type MenuItem struct {
	Label string
	// Hint is the tooltip, and Key the name of the key that has the same effect. Both are optional.
	Hint, Key string
	// IsVisible and IsEnabled default to true.
	IsVisible, IsEnabled func() bool
	// IsChecked, if set, makes the item a toggle.
	IsChecked func() bool
	Do        func()
}

// AddMenuItem appends item to the header's menu.
func (w *Window) AddMenuItem(item MenuItem) { w.menuItems = append(w.menuItems, item) }

// MenuItems returns the items in the order in which they were added.
func (w *Window) MenuItems() []MenuItem { return w.menuItems }
