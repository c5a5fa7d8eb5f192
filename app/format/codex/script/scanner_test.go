package script_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/agentic-workflow-viewer/awv/app/format/codex/script"
)

var scanCases = []struct {
	source   string
	expected []string
}{
	{`text(await tools.run({"cmd":"ls","ms":300}));`, []string{`run {"cmd":"ls","ms":300}`}},
	{
		`await tools.run({cmd: 'it\'s \u00e9\u{1f600}\x41', tty: true,}); await tools["a-b"]()`,
		[]string{`run {"cmd":"it's \u00e9😀A","tty":true}`, `awaited a-b `},
	},
	{"await Promise.all([tools.a(1), tools.b(2)]); await tools.c(3)", []string{"a 1", "b 2", "awaited c 3"}},
	{"// tools.no()\n/* tools.no() */ const re = /['\"]/; text('tools.no()' + `${`tools.no()`}`); " +
		"my.tools.no(); tools.yes(1)", []string{"yes 1"}},
	{
		"const dir = 'src'\nconst cmd = 'ls ' + dir\nawait tools.run({cmd, at: `${dir}/a`})",
		[]string{`run {"cmd":"ls src","at":"src/a"}`},
	},
	{
		"const patch = ['a', 'b'].join('\\n'); tools.patch(patch); tools.patch(String.raw`\\d$`)",
		[]string{`patch "a\nb"`, `patch "\\d$"`},
	},
	{
		"for (const f of ['a', 'b']) { await tools.run({cmd: `wc ${f}`}); } tools.end()",
		[]string{`run {"cmd":"wc a"}`, `awaited run {"cmd":"wc b"}`, "end "},
	},
	{
		"const jobs = [['x', 'ls'], ['y', 'pwd']]; await Promise.all(jobs.map(async ([name, cmd]) => tools.run({cmd})))",
		[]string{`run {"cmd":"ls"}`, `run {"cmd":"pwd"}`},
	},
	{"await Promise.all([{cmd: 'ls'}].map(job => tools.run({cmd: job.cmd})))", []string{`run {"cmd":"ls"}`}},
	{"for (const f of found) await tools.run({cmd: 'cat ' + f})", []string{`conditional inexact run {"cmd":"cat ${f}"}`}},
	{
		"const r = await tools.a(1); if (r.ok) { await tools.b(r.id) } await tools.c(r.ok ? 1 : 2)",
		[]string{"a 1", `awaited conditional inexact b "${r.id}"`, `awaited inexact c "${r.ok ? 1 : 2}"`},
	},
	{"try { await tools.a(1) } catch (e) { await tools.b(2) }", []string{"a 1", "awaited conditional b 2"}},
	{"tools.run({cmd: 'cut off", []string{`run {"cmd":"cut off"}`}},
}

func TestScanCalls_EvaluatesArguments(t *testing.T) {
	for _, test := range scanCases {
		var actual []string
		for _, call := range new(script.Scanner).ScanCalls(test.source) {
			line := call.Tool + " " + string(call.Input.Raw())
			for _, flag := range []struct {
				name  string
				isSet bool
			}{{"inexact ", !call.IsExact}, {"conditional ", call.IsConditional}, {"awaited ", call.FollowsAwait}} {
				if flag.isSet {
					line = flag.name + line
				}
			}
			actual = append(actual, line)
		}
		if diff := cmp.Diff(test.expected, actual); diff != "" {
			t.Errorf("%s (-expected +actual):\n%s", test.source, diff)
		}
	}
}

func TestScanCalls_LimitsConstantExpansion(t *testing.T) {
	var source strings.Builder
	source.WriteString("const a0 = 'xxxxxxxx';")
	for i := range 30 {
		fmt.Fprintf(&source, "const a%d = a%d + a%[2]d + a%[2]d;", i+1, i)
	}
	calls := new(script.Scanner).ScanCalls(source.String() + "tools.run(a30)")
	if len(calls) != 1 || calls[0].IsExact || len(calls[0].Input.Raw()) > 100*source.Len() {
		t.Errorf("calls are %.200v, expected one inexact call of at most %d bytes", calls, 100*source.Len())
	}
}

func FuzzScanCalls(f *testing.F) {
	for _, test := range scanCases {
		f.Add(test.source)
	}
	f.Fuzz(func(t *testing.T, source string) {
		inputSize := 0
		for _, call := range new(script.Scanner).ScanCalls(source) {
			inputSize += len(call.Input.Raw())
			if call.Tool == "" || call.Line < 1 {
				t.Errorf("call %+v has no tool or line number", call)
			}
		}
		if inputSize > 1000*len(source) {
			t.Errorf("inputs have %d bytes, expected at most 1000 per byte of the %d-byte source", inputSize, len(source))
		}
	})
}
