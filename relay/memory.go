package relay

import (
	"context"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

const (
	// minReleaseBytes is the allocation since the last release that justifies another one.
	minReleaseBytes = 6 << 20
	// maxIdleBytesPerSecond is the allocation rate below which a burst of work has ended.
	maxIdleBytesPerSecond = 1 << 20
)

// releaseMemoryAfterBursts returns unused memory to the operating system after each burst of allocations.
// A relay runs for days, and the garbage collector alone would retain twice the live heap.
func releaseMemoryAfterBursts(ctx context.Context) {
	samples := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	var bytesAtLastTick, bytesAtLastRelease uint64
	ticks := time.Tick(time.Second)
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
		metrics.Read(samples)
		allocatedBytes := samples[0].Value.Uint64()
		hasBurstEnded := allocatedBytes-bytesAtLastTick < maxIdleBytesPerSecond
		if hasBurstEnded && allocatedBytes-bytesAtLastRelease > minReleaseBytes {
			debug.FreeOSMemory()
			bytesAtLastRelease = allocatedBytes
		}
		bytesAtLastTick = allocatedBytes
	}
}
