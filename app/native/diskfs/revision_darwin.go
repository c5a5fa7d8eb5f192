package diskfs

import "syscall"

func getChangeTime(stat *syscall.Stat_t) syscall.Timespec { return stat.Ctimespec }
