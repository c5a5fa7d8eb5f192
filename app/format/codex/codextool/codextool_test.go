package codextool_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/agentic-workflow-viewer/awv/app/format/codex/codextool"
	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

func parseJSON(text string) jsonl.Value { return jsonl.Parse([]byte(text)) }

func TestCall_IsSummarizedFromInputAndOutput(t *testing.T) {
	for _, test := range []struct{ tool, input, output, expected string }{
		{
			tool:     "exec_command",
			input:    `"{\"cmd\":\"ls\\n  -l\"}"`,
			output:   `"Chunk ID: 1\nProcess exited with code 0\nOutput:\na.txt\n"`,
			expected: "command · exec_command · ls -l · ok · a.txt",
		},
		{
			tool:     "Bash",
			input:    `{"command":"make"}`,
			output:   `"Exit code: 2\nWall time: 1 seconds\nOutput:\ncc a.c\na.c:1: error: no\nstop\n"`,
			expected: "command · Bash · make · failed · Exit code 2: a.c:1: error: no",
		},
		{
			tool:     "shell",
			input:    `{"command":["bash","-lc","false"]}`,
			output:   `"{\"output\":\"\",\"metadata\":{\"exit_code\":1}}"`,
			expected: "command · shell · false · failed · Exit code 1",
		},
		{
			tool:     "shell",
			input:    `{"command":["C:\\W\\powershell.exe","-NoProfile","-Command","dir"]}`,
			output:   `"aborted by user after 2.0s"`,
			expected: "command · shell · dir · aborted · aborted by user after 2.0s",
		},
		{
			tool:     "shell",
			input:    `{"command":["grep","-c","a b"]}`,
			output:   `"exec command rejected by user"`,
			expected: "command · shell · grep -c 'a b' · failed · exec command rejected by user",
		},
		{
			tool:     "exec_command",
			input:    `{"cmd":"cat log"}`,
			output:   `"Process exited with code 0\nOutput:\nExit code: 1"`,
			expected: "command · exec_command · cat log · ok · Exit code: 1",
		},
		{
			tool:     "shell",
			input:    `{"command":["apply_patch","*** Begin Patch\n*** Delete File: a\n*** End Patch"]}`,
			output:   `"apply_patch verification failed: no a"`,
			expected: "edit · shell · a · failed · apply_patch verification failed: no a",
		},
		{
			tool:     "collaborationspawn_agent",
			input:    `{"task_name":"tax","message":"gAAAAAx"}`,
			output:   `"{\"task_name\":\"/root/tax\"}"`,
			expected: "spawn · spawn_agent · tax · /root/tax · ok · /root/tax",
		},
		{
			tool:     "spawn_agent",
			input:    `{"message":"Count rows."}`,
			output:   `"agent thread limit reached"`,
			expected: "spawn · spawn_agent · Count rows. · failed · agent thread limit reached",
		},
		{
			tool:     "collaborationsend_message",
			input:    `{"target":"/root","message":"gAAAAAx"}`,
			output:   `""`,
			expected: "message · send_message · (encrypted) · /root · ok",
		},
		{
			tool:     "multi_agent_v1__wait_agent",
			input:    `{"targets":["a"]}`,
			output:   `"{\"status\":{\"a\":{\"errored\":\"{\\\"error\\\":{\\\"message\\\":\\\"No.\\\"}}\"}}}"`,
			expected: "wait · wait_agent · a · ok · errored: No.",
		},
		{
			tool:     "mcp__docs__find",
			input:    `{"n":1,"what":["rates"]}`,
			output:   `{"content":[{"type":"text","text":"down"}],"isError":true}`,
			expected: "other · mcp__docs__find · rates · failed · down",
		},
	} {
		var event run.Event
		codextool.DescribeCall(&event, test.tool, parseJSON(test.input))
		codextool.ApplyOutput(&event, parseJSON(test.output))
		actual := textfmt.Join(
			event.Action.String(), event.Tool, event.Title, event.Peer, event.Outcome.String(), event.Result,
		)
		if actual != test.expected {
			t.Errorf("%s %s:\nactual   %s\nexpected %s", test.tool, test.input, actual, test.expected)
		}
	}
}

func TestDecodeInput_ParsesPatch(t *testing.T) {
	const patch = `*** Begin Patch\n*** Add File: new.md\n+++ a\n*** Update File: a.sql\n*** Move to: b.sql\n` +
		`--- old\n+-- new\n@@ select\n x\n-y\n*** End of File\n*** Delete File: gone\n*** End Patch\n`
	expected := run.Body{Edits: []run.FileEdit{
		{Path: "new.md", Op: run.EditWrite, Hunks: []run.Hunk{{OldStart: 1, NewStart: 1, Lines: []string{"+++ a"}}}},
		{Path: "a.sql", MovedTo: "b.sql", Op: run.EditUpdate, Hunks: []run.Hunk{
			{Lines: []string{"--- old", "+-- new"}},
			{Lines: []string{" x", "-y"}},
		}},
		{Path: "gone", Op: run.EditDelete},
	}}
	for _, call := range []struct{ tool, input string }{
		{"apply_patch", `"` + patch + `"`},
		{"apply_patch", `{"command":"` + patch + `"}`},
		{"shell", `{"command":["bash","-lc","apply_patch <<'EOF'\n` + patch + `EOF"]}`},
	} {
		if diff := cmp.Diff(expected, codextool.DecodeInput(call.tool, parseJSON(call.input))); diff != "" {
			t.Errorf("%s (-expected +actual):\n%s", call.input, diff)
		}
		var event run.Event
		codextool.DescribeCall(&event, call.tool, parseJSON(call.input))
		if expectedTitle := "new.md, a.sql, b.sql, gone"; event.Title != expectedTitle {
			t.Errorf("title of %s is %q, expected %q", call.input, event.Title, expectedTitle)
		}
	}
}

func TestDecodeOutput_DecodesImagesAndExitCode(t *testing.T) {
	var body run.Body
	codextool.DecodeOutput(&body, parseJSON(`[{"text":"Exit code: 3\nOutput:\nno"},`+
		`{"type":"input_image","image_url":"data:image/png;base64,AAAA"}]`))
	expected := run.Body{Output: "no", ExitCode: new(3), Images: []run.Image{{MediaType: "image/png", Base64: "AAAA"}}}
	if diff := cmp.Diff(expected, body); diff != "" {
		t.Errorf("body differs (-expected +actual):\n%s", diff)
	}
}
