//go:build unix

package instance

import "syscall"

func newDetachedProcessAttributes() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }
