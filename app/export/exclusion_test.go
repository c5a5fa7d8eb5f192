package export_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"html"
	"path"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/agentic-workflow-viewer/awv/app/export"
	"github.com/agentic-workflow-viewer/awv/app/export/exporttest"
	"github.com/agentic-workflow-viewer/awv/app/fixture"
	"github.com/agentic-workflow-viewer/awv/app/loader"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

// escapeDecoder undoes the JSON escapes that would join two words, and breaks lines at quotes and table cells.
var escapeDecoder = strings.NewReplacer(
	`\\`, " ", `\n`, "\n", `\r`, " ", `\t`, " ", `\u001b`, " ", `"`, "\n", "` |", "\n",
)

// collectPhrases adds to phrases every sequence of four words within one line or string of text.
func collectPhrases(phrases map[string]bool, text string) {
	const wordCount = 4
	isSeparator := func(character rune) bool { return !unicode.IsLetter(character) && !unicode.IsDigit(character) }
	for line := range strings.Lines(escapeDecoder.Replace(html.UnescapeString(text))) {
		words := strings.FieldsFunc(line, isSeparator)
		for i := 0; i+wordCount <= len(words); i++ {
			phrases[strings.Join(words[i:i+wordCount], " ")] = true
		}
	}
}

func isWithin(agent *run.Agent, ancestorIDs []string) bool {
	return agent != nil && (slices.Contains(ancestorIDs, agent.ID) || isWithin(agent.Parent, ancestorIDs))
}

// listExclusivePhrases returns the phrases of the parts that options exclude, except those that also occur
// independently in an included part. Text in deliveries, such as notifications and the outputs of wait calls, is not
// independent.
func listExclusivePhrases(r *run.Run, readBodies map[run.EventID]run.Body, options export.Options) map[string]bool {
	excluded := map[string]bool{}
	included := map[string]bool{}
	collectPhrases(included, r.Cwd+"\n"+r.ID+"\n"+export.ExcludedPlaceholder)
	for _, workflow := range r.Workflows {
		collectPhrases(included, fmt.Sprintln(workflow.ID, workflow.Name, workflow.Description, workflow.Phases))
	}
	for id, body := range readBodies {
		agent, event := r.Event(id)
		peer := r.Peer(id)
		input := strings.Join(
			[]string{body.Text, body.Command, body.Input, fmt.Sprint(body.Edits), event.Tool, event.CallID}, "\n",
		)
		output := body.Output + "\n" + event.Result
		isDelivery := event.Kind == run.KindAgentMessage && peer == nil
		switch {
		case isWithin(agent, options.ExcludedAgentIDs) || isWithin(peer, options.ExcludedAgentIDs):
			collectPhrases(excluded, input+"\n"+output)
			continue
		case options.NoThinking && event.Kind == run.KindThinking, options.NoOutputs && isDelivery:
			collectPhrases(excluded, input)
			continue
		case !isDelivery && event.Kind != run.KindNotice:
			collectPhrases(included, input+"\n"+event.Title)
		case !isDelivery:
			collectPhrases(included, input)
		}
		collectPhrases(
			included, strings.Join([]string{agent.ID, agent.Label, agent.Title, agent.Model, agent.Cwd, event.Peer}, "\n"),
		)
		isIndependentOutput := len(agent.Children) == 0 || event.Action != run.ActionWait && event.Action != run.ActionOther
		if options.NoOutputs {
			collectPhrases(excluded, output)
		} else if isIndependentOutput || len(options.ExcludedAgentIDs) == 0 {
			collectPhrases(included, output)
		}
	}
	for phrase := range included {
		delete(excluded, phrase)
	}
	return excluded
}

// listExclusions returns options that exclude outputs, thinking and each sub-agent.
func listExclusions(r *run.Run) []export.Options {
	exclusions := []export.Options{{NoOutputs: true}, {NoThinking: true}}
	for _, agent := range r.Agents[1:] {
		exclusions = append(exclusions, export.Options{ExcludedAgentIDs: []string{agent.ID}})
	}
	return exclusions
}

// assertExclusionsComplete returns the number of phrases that it searched for.
func assertExclusionsComplete(t *testing.T, logs *loader.Loader, r *run.Run) (phraseCount int) {
	t.Helper()
	originalBodies := readBodies(t, logs, r)
	for _, options := range listExclusions(r) {
		options.NoRedact = true
		exclusive := listExclusivePhrases(r, originalBodies, options)
		if len(exclusive) == 0 {
			continue
		}
		phraseCount += len(exclusive)
		copied, err := export.NewDraft(logs, r).BuildCopy(options, ignoreProgress)
		if err != nil {
			t.Fatal(err)
		}
		for _, format := range export.Formats {
			var file bytes.Buffer
			if err := format.Write(&file, copied, testEnvironment); err != nil {
				t.Fatal(err)
			}
			exported := map[string]bool{}
			collectPhrases(exported, exporttest.ExtractText(t, file.Bytes()))
			var leaked []string
			for phrase := range exported {
				if exclusive[phrase] {
					leaked = append(leaked, phrase)
				}
			}
			if len(leaked) > 0 {
				slices.Sort(leaked)
				t.Errorf(
					"%s with %+v contains %d excluded phrases: %q", format.Name, options, len(leaked), leaked[:min(len(leaked), 5)],
				)
				break
			}
		}
	}
	return phraseCount
}

// A hook log or stream is also tested alone, because a transcript of the same run takes precedence.
func TestCopy_ContainsNoExcludedText(t *testing.T) {
	phraseCount := 0
	for _, input := range slices.Concat(fixture.ListCases(t, "*/*/*"), fixture.ListCases(t, "*/*/*/*.jsonl")) {
		logs := fixture.Load(t, fixture.Files(t, input)...)
		for _, r := range logs.ListedRuns() {
			t.Run(path.Join(input, r.ID), func(t *testing.T) {
				phraseCount += assertExclusionsComplete(t, logs, r)
			})
		}
	}
	if phraseCount == 0 {
		t.Fatal("no fixture has text that only an excluded part contains")
	}
}

// newTeamLog returns an .awv file in which agent 1 gives answer, followed by events. Agent 0 is the root, and agent 2
// is a sibling that a script started.
func newTeamLog(answer string, events ...string) []byte {
	return []byte(strings.Join(append([]string{
		`{"type":"awv","version":1}`,
		`{"type":"agent","id":"root"}`,
		`{"type":"agent","id":"child-5f3a9c1e7b","parent":"root"}`,
		`{"type":"agent","id":"sibling","parent":"root"}`,
		`{"type":"event","agent":0,"kind":"prompt","time":1800000001000,"title":"Start","text":"Start"}`,
		`{"type":"event","agent":1,"kind":"answer","time":1800000002000,"text":` + quoteJSON(answer) + `}`,
	}, append(events, `{"type":"end"}`)...), "\n"))
}

func quoteJSON(text string) string {
	quoted, _ := json.Marshal(text) // A string always encodes.
	return string(quoted)
}

func newCallRecord(action, input, output string) string {
	return fmt.Sprintf(`{"type":"event","agent":0,"kind":"call","time":1800000003000,"end":1800000004000,`+
		`"outcome":"ok","tool":"unknown","action":%q,"input":%s,"output":%s}`,
		action, quoteJSON(input), quoteJSON(output))
}

func TestCopy_RemovesDeliveredAnswers(t *testing.T) {
	const answer = "The merger with <Initech> closes on Friday,\nand \"Bluebird\" is its code name."
	const unrelated = "All 14 tests of the parser pass on the main branch."
	tests := map[string]struct{ answer, record, expected string }{
		"escaped twice": {
			answer:   answer,
			record:   newCallRecord("", "", quoteJSON(quoteJSON(answer))),
			expected: export.ExcludedPlaceholder,
		},
		"XML entities": {
			answer:   answer,
			record:   newCallRecord("", "", html.EscapeString(answer)),
			expected: export.ExcludedPlaceholder,
		},
		"truncated": {
			answer:   answer,
			record:   newCallRecord("", "", strings.ToUpper(answer[:50])),
			expected: export.ExcludedPlaceholder,
		},
		"short answer": {
			answer:   "42",
			record:   newCallRecord("", "", `{"result":"42"}`),
			expected: export.ExcludedPlaceholder,
		},
		"JSON field": {
			answer:   `{"name":"Bluebird","count":2}`,
			record:   newCallRecord("", "", "name: Bluebird"),
			expected: export.ExcludedPlaceholder,
		},
		"no spaces": {
			answer:   "合併は金曜日に完了し、コード名は青い鳥です",
			record:   newCallRecord("", "", "結果合併は金曜日に完了し、コード名は青"),
			expected: export.ExcludedPlaceholder,
		},
		"named in call": {
			answer:   answer,
			record:   newCallRecord("", `{"id":"child-5f3a9c1e7b"}`, "A paraphrase"),
			expected: export.ExcludedPlaceholder,
		},
		"in a command": {
			answer:   answer,
			record:   newCallRecord("command", "", "before\n"+answer+"\nafter"),
			expected: "before\n" + export.ExcludedPlaceholder + ".\nafter",
		},
		"in a task": {
			answer: answer,
			record: `{"type":"event","agent":2,"kind":"task","time":1800000003000,"text":` +
				quoteJSON("Review: "+answer+" Be brief.") + `}`,
			expected: "Review: " + export.ExcludedPlaceholder + ". Be brief.",
		},
		"unrelated output": {
			answer:   answer,
			record:   newCallRecord("", "", unrelated),
			expected: unrelated,
		},
		"short answer within prose": {
			answer:   "14",
			record:   newCallRecord("", "", unrelated),
			expected: unrelated,
		},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			draft := export.NewDraft(openExport(t, newTeamLog(test.answer, test.record)))
			logs, r := openExport(
				t, exportFile(t, export.AWV, draft, export.Options{NoRedact: true, ExcludedAgentIDs: []string{"child-5f3a9c1e7b"}}),
			)
			eventIDs := r.EventsByTime()
			body := readBodies(t, logs, r)[eventIDs[len(eventIDs)-1]]
			if actual := body.Text + body.Output; actual != test.expected {
				t.Errorf("text is %q, expected %q", actual, test.expected)
			}
		})
	}
}

func TestCopy_KeepsFileContentThatAnExcludedAgentQuoted(t *testing.T) {
	const line = "func ParseConfiguration(path string) (*Configuration, error)"
	childRead := strings.Replace(newCallRecord("read", "", line), `"agent":0`, `"agent":1`, 1)
	draft := export.NewDraft(openExport(t, newTeamLog("I found "+line, childRead, newCallRecord("read", "", line))))
	logs, r := openExport(
		t, exportFile(t, export.AWV, draft, export.Options{ExcludedAgentIDs: []string{"child-5f3a9c1e7b"}}),
	)
	if actual := readBodies(t, logs, r)[run.EventID{Event: 1}].Output; actual != line {
		t.Errorf("text is %q, expected %q", actual, line)
	}
}

func TestCopy_DoesNotOpenAtAnExcludedAgent(t *testing.T) {
	options := export.Options{
		ExcludedAgentIDs: []string{"child-5f3a9c1e7b"},
		InitialViewState: "agent=child-5f3a9c1e7b&event=0&view=feed",
	}
	_, r := openExport(t, exportFile(t, export.AWV, export.NewDraft(openExport(t, newTeamLog("Done"))), options))
	if r.InitialViewState != "view=feed" {
		t.Errorf("view state is %q, expected view=feed", r.InitialViewState)
	}
}

func TestCopy_RemovesCommandOutputFromTitlesAndReasons(t *testing.T) {
	const output = "payroll.csv has 214 rows"
	log := strings.Join([]string{
		`{"type":"awv","version":1}`,
		`{"type":"agent","id":"root","statuses":[{"status":"failed","reason":"` + output + `"}],` +
			`"workflows":[{"id":"w","status":"failed","error":"` + output + `"}]}`,
		`{"type":"event","agent":0,"kind":"notice","title":"/context","text":"/context","output":"` + output + `"}`,
		`{"type":"event","agent":0,"kind":"notice","title":"` + output + `","output":"` + output + `"}`,
		`{"type":"event","agent":0,"kind":"mail","peer":"task-1","title":"` + output + `","text":"` + output + `"}`,
		`{"type":"end"}`,
	}, "\n")
	text := exporttest.ExtractText(
		t, exportFile(t, export.AWV, export.NewDraft(openExport(t, []byte(log))), export.Options{NoOutputs: true}),
	)
	if strings.Contains(text, "payroll") || !strings.Contains(text, `"title":"/context"`) {
		t.Errorf("expected the command without its output, actual:\n%s", text)
	}
}

func TestCopy_DoesNotRedactThePlaceholder(t *testing.T) {
	const call = `{"type":"event","agent":0,"kind":"call","action":"command","outcome":"ok",` +
		`"title":"printenv API_TOKEN","command":"printenv API_TOKEN","output":"hunter2hunter2"}`
	draft := export.NewDraft(openExport(t, newTeamLog("Done", call)))
	logs, r := openExport(t, exportFile(t, export.AWV, draft, export.Options{NoOutputs: true}))
	if actual := readBodies(t, logs, r)[run.EventID{Event: 1}].Output; actual != export.ExcludedPlaceholder {
		t.Errorf("text is %q, expected %q", actual, export.ExcludedPlaceholder)
	}
}
