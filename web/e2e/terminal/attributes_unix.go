//go:build unix

package terminal

import "syscall"

// newSessionAttributes makes standard output the controlling terminal of the process.
func newSessionAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setsid: true, Setctty: true, Ctty: 1}
}
