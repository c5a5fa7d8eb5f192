package main

import (
	"os"
	"syscall"
)

// readExitedPeakMemory returns the peak resident size of an exited process.
func readExitedPeakMemory(process *os.ProcessState) int64 {
	return int64(process.SysUsage().(*syscall.Rusage).Maxrss) << 10 //nolint:unconvert // It has 32 bits on some machines.
}
