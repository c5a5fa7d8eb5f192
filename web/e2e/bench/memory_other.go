//go:build !linux

package main

import "os"

func readExitedPeakMemory(*os.ProcessState) int64 { return 0 }
