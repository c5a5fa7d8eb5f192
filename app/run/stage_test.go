package run

import "testing"

func TestProgress_Status(t *testing.T) {
	for progress, expected := range map[Progress]Status{
		{StartedCount: 4, CompleteCount: 4}:                                 Complete,
		{StartedCount: 4, CompleteCount: 3, FailedCount: 1}:                 Failed,
		{StartedCount: 4, CompleteCount: 2, FailedCount: 1}:                 Failed,
		{StartedCount: 4, CompleteCount: 3}:                                 Interrupted,
		{StartedCount: 4, CompleteCount: 2, FailedCount: 1, ActiveCount: 1}: Running,
	} {
		if actual := progress.Status(); actual != expected {
			t.Errorf("status of %+v = %s, expected %s", progress, actual, expected)
		}
	}
}
