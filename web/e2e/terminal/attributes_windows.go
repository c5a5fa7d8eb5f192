package terminal

import "syscall"

// newSessionAttributes is never called, because opening a pseudo-terminal fails first.
func newSessionAttributes() *syscall.SysProcAttr { return nil }
