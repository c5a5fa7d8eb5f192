package platform

// Notification is a message on the desktop.
type Notification struct {
	// Tag identifies the subject. A notification replaces an earlier one with the same tag, from any tab.
	Tag         string
	Title, Body string
	// OnClick is called on the page's goroutine, after the page has received the focus.
	OnClick func()
}

// Notifier shows desktop notifications.
type Notifier interface {
	// CanNotify reports whether the user has granted the permission.
	CanNotify() bool
	// RequestNotifications asks the user for the permission. It blocks.
	RequestNotifications() error
	Notify(notification Notification)
}
