package relink_test

import (
	"runtime"
	"strings"
	"testing"
)

// These tests cover control flow that the rewrite could break. `make test-wasm` runs them after the rewrite.

// suspendAtDepth grows the stack by depth frames and suspends the goroutine, so that its callers
// resume in the middle of a function. It returns depth.
func suspendAtDepth(depth int) int {
	if depth == 0 {
		runtime.Gosched()
		return 0
	}
	var frame [128]int
	frame[depth%len(frame)] = suspendAtDepth(depth - 1)
	return frame[depth%len(frame)] + 1
}

// traceIrreducibleLoop runs a loop that has two entries and contains another loop, and returns the visited blocks.
func traceIrreducibleLoop(entryIndex, stepCount int) string {
	var trace strings.Builder
	if entryIndex == 1 {
		goto second
	}
first:
	trace.WriteByte('a')
	stepCount--
	if stepCount <= 0 {
		return trace.String()
	}
second:
	for range suspendAtDepth(stepCount % 3) {
		trace.WriteByte('b')
		suspendAtDepth(1)
	}
	stepCount--
	if stepCount%4 == 0 && stepCount > 0 {
		goto second
	}
	goto first
}

func TestControlFlow_IrreducibleLoop(t *testing.T) {
	const expected = "ababbaababba bbaababba"
	if actual := traceIrreducibleLoop(0, 11) + " " + traceIrreducibleLoop(1, 8); actual != expected {
		t.Errorf("traces = %q, expected %q", actual, expected)
	}
}

func TestControlFlow_ResumesInNestedLoops(t *testing.T) {
	sum := 0
outer:
	for i := range 10 {
		for j := range 10 {
			for k := 0; k < suspendAtDepth(j*20)/20; k++ {
				switch {
				case i == 8:
					break outer
				case j > i:
					continue outer
				}
				sum += 1 + suspendAtDepth(0)
			}
		}
	}
	if sum != 84 {
		t.Errorf("sum = %d, expected 84", sum)
	}
}

// sumWithRecovery defers calls in a loop, so a recovered panic resumes at a call that is not a jump target.
func sumWithRecovery(values []int, addend *int) (total int) {
	for i := range 3 {
		defer func() {
			suspendAtDepth(i)
			if recover() != nil {
				total = -total
			}
		}()
	}
	for i := range 4 {
		total += values[i] + suspendAtDepth(1)
	}
	return total + *addend
}

// isInRange has an open-coded defer, so a recovered panic resumes at code that the compiler appends.
func isInRange(values []int, i int) (ok bool) {
	defer func() { ok = recover() == nil }()
	return values[i] == values[0]
}

func TestControlFlow_ResumesAfterRecoveredPanic(t *testing.T) {
	values := []int{1, 2, 3, 4}
	for index, expected := range map[int]bool{3: true, 4: false} {
		if actual := isInRange(values, index); actual != expected {
			t.Errorf("isInRange(%v, %d) = %t, expected %t", values, index, actual, expected)
		}
	}
	actual := [...]int{sumWithRecovery(values, new(100)), sumWithRecovery(values[:2], nil), sumWithRecovery(values, nil)}
	if expected := [...]int{114, -5, -14}; actual != expected {
		t.Errorf("sums = %v, expected %v", actual, expected)
	}
}
