package script_test

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"github.com/agentic-workflow-viewer/awv/app/format/claude/script"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

// parseScript parses source after replacing each tilde with a backtick, which a raw string cannot contain.
func parseScript(source string) *script.Script {
	return script.Parse(strings.ReplaceAll(source, "~", "`"))
}

var longText = strings.Repeat("Context. ", script.MaxPromptSize/8)

var matchTests = []struct {
	name, source, prompt string
	expected             script.Call
}{
	{
		name:     "literal prompt",
		source:   `phase('A'); await agent('One'); phase("B"); return await agent('Two', {label: 'two'})`,
		prompt:   "Two",
		expected: script.Call{Label: "two", Phase: "B"},
	},
	{
		name:     "phase option",
		source:   `phase('A'); agent('One', {'phase': 'B'})`,
		prompt:   "One",
		expected: script.Call{Phase: "B"},
	},
	{
		name:     "placeholder captured from the prompt",
		source:   `pipeline(found, f => agent(~Check ${f.id} in ${f.file}.~, {label: ~check:${f.id}~}))`,
		prompt:   "Check x in a.go.",
		expected: script.Call{Label: "check:x"},
	},
	{
		name: "value from an array literal",
		source: `const D = [{key: 'a', about: 'speed'}, {key: 'b', about: 'size'}]
		parallel(D.map(d => () => agent(~Review ${d.about}~, {label: ~review:${d.key}~})))`,
		prompt:   "Review size",
		expected: script.Call{Label: "review:b"},
	},
	{
		name: "prompt in the array",
		source: `const D = [{key: 'a', prompt: 'Speed'}, {key: 'b', prompt: ~Size of ${args.dir}~}]
		pipeline(D, d => agent(d.prompt, {label: d.key}))`,
		prompt:   "Size of src",
		expected: script.Call{Label: "b"},
	},
	{
		name:     "uncaptured placeholder",
		source:   `found.map(f => agent(~Check ${f.claim}~, {label: ~check:${f.id}~}))`,
		prompt:   "Check it",
		expected: script.Call{Label: "check"},
	},
	{
		name:     "destructuring and index",
		source:   `[{k: 'a'}, {k: 'b'}].map(({k}, i) => agent('Do ' + k, {label: 'job ' + (i + 1)}))`,
		prompt:   "Do b",
		expected: script.Call{Label: "job 2"},
	},
	{
		name:     "index after a filter",
		source:   `['a', 'b'].filter(f).map((k, i) => agent('Do ' + k, {label: ~job-${i}~}))`,
		prompt:   "Do b",
		expected: script.Call{Label: "job"},
	},
	{
		name:     "tuples in a loop",
		source:   `for (const [k, p] of [['a', 'One'], ['b', 'Two']]) await agent(p, {label: k})`,
		prompt:   "Two",
		expected: script.Call{Label: "b"},
	},
	{
		name:     "counter",
		source:   `for (let i = 0; i < 3; i++) await agent(~Round ${i + 1}.~, {label: ~round:${i + 1}~})`,
		prompt:   "Round 3.",
		expected: script.Call{Label: "round:3"},
	},
	{
		name: "later stage",
		source: `pipeline(['a', 'b'], k => agent('Do ' + k),
			(r, k) => agent(~Check ${k}: ${r}~, {label: ~check:${k}~, phase: 'C'}))`,
		prompt:   "Check b: fine",
		expected: script.Call{Label: "check:b", Phase: "C"},
	},
	{
		name: "helper used in a later phase",
		source: `phase('A'); phase('B'); await ask('Why?', 'why')
		function ask(q, label) { return agent(frame(q), {...base, label}) }
		function frame(q) { return ['Answer:', q].join('\n').trim() }`,
		prompt:   "Answer:\nWhy?",
		expected: script.Call{Label: "why", Phase: "B"},
	},
	{
		name:     "thunks pushed to a list",
		source:   `const jobs = []; for (const f of args) jobs.push(() => agent(~Fix ${f}~, {label: f}))`,
		prompt:   "Fix a.go",
		expected: script.Call{Label: "a.go"},
	},
	{
		name:     "inside conditions",
		source:   `try { if (x) { const r = y ? await agent('One', {label: 'one'}) : null } } catch {}`,
		prompt:   "One",
		expected: script.Call{Label: "one"},
	},
	{
		name:     "escapes",
		source:   `agent(~It\'s \~\u00e9\~\n\${x}~, {label: 'one'})`,
		prompt:   "It's `é`\n${x}",
		expected: script.Call{Label: "one"},
	},
	{
		name:     "longest literal match",
		source:   `agent(~Check ${a}~, {label: 'any'}); agent(~Check ${a} twice~, {label: 'twice'})`,
		prompt:   "Check it twice",
		expected: script.Call{Label: "twice"},
	},
	{
		name:     "equal prompts",
		source:   `phase('Vote'); [1, 2].map(i => agent('Vote', {label: ~vote:${i}~}))`,
		prompt:   "Vote",
		expected: script.Call{Label: "vote", Phase: "Vote"},
	},
	{
		name:     "truncated prompt",
		source:   `agent(~Read ${a} and report.~, {label: 'read'})`,
		prompt:   ("Read " + longText)[:script.MaxPromptSize],
		expected: script.Call{Label: "read"},
	},
	{
		name:     "no match",
		source:   `phase('A'); agent('One', {label: 'one'})`,
		prompt:   "One more",
		expected: script.Call{},
	},
	{
		name:     "not JavaScript",
		source:   `agent('One', {label: 'one'`,
		prompt:   "One",
		expected: script.Call{},
	},
	{
		name:     "infinite recursion",
		source:   `agent('One', {label: 'one'}); function f(s) { f(s + s); f(s) } f('a')`,
		prompt:   "One",
		expected: script.Call{Label: "one"},
	},
}

func TestScript_MatchPrompt(t *testing.T) {
	for _, test := range matchTests {
		if actual := parseScript(test.source).MatchPrompt(test.prompt); actual != test.expected {
			t.Errorf("%s: got call %+v, expected %+v", test.name, actual, test.expected)
		}
	}
}

func TestParse_ReadsMetadata(t *testing.T) {
	parsed := parseScript(`// A comment
		export const meta = { name: "audit", description: ~Audit
		it~, phases: [{ title: 'Scan', detail: 'all files' }, /* later */ { 'title': 'Fix' },], }
		phase('Scan'); return 1`)
	if parsed.Name != "audit" || parsed.Description != "Audit it" {
		t.Errorf(`got name %q and description %q, expected "audit" and "Audit it"`, parsed.Name, parsed.Description)
	}
	if diff := cmp.Diff([]run.Phase{{Title: "Scan", Detail: "all files"}, {Title: "Fix"}}, parsed.Phases); diff != "" {
		t.Errorf("phases (-expected +actual):\n%s", diff)
	}
}

func TestParse_ListsEnteredPhasesIfNoneAreDeclared(t *testing.T) {
	parsed := parseScript(`export const meta = {name: 'a'}; phase('A'); phase('B'); phase('A')`)
	if diff := cmp.Diff([]run.Phase{{Title: "A"}, {Title: "B"}}, parsed.Phases); diff != "" {
		t.Errorf("phases (-expected +actual):\n%s", diff)
	}
}

func FuzzParse(f *testing.F) {
	for _, test := range matchTests {
		f.Add(test.source, test.prompt[:min(len(test.prompt), 100)])
	}
	f.Fuzz(func(t *testing.T, source, prompt string) {
		parsed := parseScript(source)
		call := parsed.MatchPrompt(prompt)
		for _, line := range []string{parsed.Name, parsed.Description, call.Label, call.Phase} {
			if !utf8.ValidString(line) || strings.ContainsAny(line, "\n\x1b") {
				t.Errorf("got %q, expected a single line of valid UTF-8 without escape characters", line)
			}
		}
	})
}
