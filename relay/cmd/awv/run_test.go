package main

import (
	"path/filepath"
	"testing"

	"github.com/agentic-workflow-viewer/awv/app/fixture"
	"github.com/agentic-workflow-viewer/awv/app/flow"
	"github.com/agentic-workflow-viewer/awv/relay/flowapi/openai/openaitest"
)

func TestRun_ExitStatusReflectsWorkflowStatus(t *testing.T) {
	modelServer := openaitest.Start(t, openaitest.RespondWithItems(openaitest.FormatMessage("From the model.")))
	env := newTestEnv(t)
	for fileName, sample := range map[string]string{"review.json": "v1/approval-approved", "broken.json": "v2/error"} {
		env.writeFile(fileName, string(fixture.Read(t, fixture.ListCases(t, "builder/"+sample+"/run_*")[0])))
	}
	env.assertFails(exitUsage, `not "deny"`, "run", "review.json", "--decide", "approve,deny")
	env.assertFails(exitFailed, "is a directory", "run", ".")
	env.assertFails(exitFailed, "Auditor (node_2) failed: mock model failure",
		"run", "broken.json", "--mock", "--runs-dir", "other-runs")
	env.assertFails(exitPaused, "It asks: Publish this draft?", "run", "review.json", "--input", "Closed on Monday")

	recordPaths, _ := filepath.Glob(filepath.Join(env.dataDir().RunsDirectory(), "*"))
	if len(recordPaths) != 1 {
		t.Fatalf("run records = %q, expected one", recordPaths)
	}
	recordPath := recordPaths[0]
	env.assertFails(exitFailed, "began on a real model", "run", recordPath, "--mock")
	record, err := flow.ParseRecord([]byte(env.mustRun("run", recordPath, "--decide", "approve", "--json")))
	failOnError(t, err)
	assertEqual(t, "status", record.Status, flow.Completed)
	assertEqual(t, "record file name", flow.FileName(record.RunID), filepath.Base(recordPath))

	requestBodies := modelServer.Bodies()
	if len(requestBodies) != 2 {
		t.Fatalf("model requests = %q, expected 2", requestBodies)
	}
	assertContains(t, requestBodies[0], "Closed on Monday")
	inspectOutput := env.mustRun("inspect", recordPath)
	assertContains(t, inspectOutput, "Publisher")
	assertContains(t, inspectOutput, "3.0k tokens")
}
