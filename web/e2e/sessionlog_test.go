package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/agentic-workflow-viewer/awv/web/e2e/browser"
)

const checkoutSessionID = "5e551044-0000-4000-8000-000000000016"

// sessionLog builds a Claude Code transcript with one record every five seconds.
type sessionLog struct {
	text        strings.Builder
	recordCount int
}

func (l *sessionLog) addRecord(fields string) {
	timestamp := time.Date(2027, 1, 8, 11, 0, 5*l.recordCount, 0, time.UTC).Format(time.RFC3339)
	l.recordCount++
	fmt.Fprintf(&l.text, `{"uuid":"u%d","sessionId":%q,"cwd":"/shop","gitBranch":"cents","timestamp":%q,%s}`+"\n",
		l.recordCount, checkoutSessionID, timestamp, fields)
}

func (l *sessionLog) addPrompt(text string) {
	l.addRecord(`"type":"user","message":{"role":"user","content":` + browser.Quote(text) + `}`)
}

func (l *sessionLog) addResponse(block, stopReason string) {
	l.addRecord(fmt.Sprintf(`"type":"assistant","message":{"id":"m%d","model":"claude-sonnet-4-5","role":"assistant",`+
		`"content":[%s],"stop_reason":%q,"usage":{"input_tokens":100000,"output_tokens":0}}`,
		l.recordCount, block, stopReason))
}

func (l *sessionLog) addAnswer(text string) {
	l.addResponse(`{"type":"text","text":`+browser.Quote(text)+`}`, "end_turn")
}

func (l *sessionLog) addCall(tool, input, output string, isError bool) {
	callID := fmt.Sprint("call", l.recordCount)
	l.addResponse(fmt.Sprintf(`{"type":"tool_use","id":%q,"name":%q,"input":%s}`, callID, tool, input), "tool_use")
	l.addRecord(fmt.Sprintf(`"type":"user","message":{"role":"user","content":[{"type":"tool_result",`+
		`"tool_use_id":%q,"content":%s,"is_error":%t}]}`, callID, browser.Quote(output), isError))
}

func (l *sessionLog) addTodos(firstStatus, secondStatus string) {
	input := fmt.Sprintf(`{"todos":[{"content":"Cart uses cents","status":%q},{"content":"Fix rounding","status":%q}]}`,
		firstStatus, secondStatus)
	l.addCall("TodoWrite", input, "Todos have been modified successfully.", false)
}

// writeCheckoutSession writes a session of three turns and ten requests, each of which costs $0.30.
// Its last turn runs tests that fail, with an output of 2,000 lines.
func writeCheckoutSession(t *testing.T) (path string) {
	t.Helper()
	var log sessionLog
	log.addPrompt("Move the checkout totals to integer cents, and keep the public interface of the cart unchanged")
	log.addTodos("in_progress", "pending")
	log.addCall("Read", `{"file_path":"/shop/cart.py"}`, "def total(): pass", false)
	log.addCall("Bash", `{"command":"./seed-orders"}`, "Exit code 1\nerror: no database", true)
	log.addCall("Bash", `{"command":"./seed-orders"}`, "seeded 12 orders", false)
	log.addAnswer(strings.Repeat("The cart uses cents.\n\n", 25))

	log.addPrompt("Now fix the rounding")
	log.addTodos("completed", "in_progress")
	log.addCall("Edit", `{"file_path":"/shop/tax.py","old_string":"round(line)","new_string":"round(total)"}`,
		"The file /shop/tax.py has been updated.", false)
	log.addAnswer(strings.Repeat("Tax is rounded once.\n\n", 25))
	log.addRecord(`"type":"system","subtype":"compact_boundary","compactMetadata":{"trigger":"auto","preTokens":100000}`)

	log.addPrompt("Run the tests")
	passingLines := strings.Repeat("tests/test_cart.py::test_total PASSED\n", 999)
	log.addCall("Bash", `{"command":"pytest -vv tests/"}`, "Exit code 1\n"+passingLines+"coupon SPRING25 applied\n"+
		passingLines+"FAILED tests/test_tax.py::test_coupon - assert 1099 == 1100\n"+
		"===== 1 failed, 212 passed in 47.1s =====", true)
	log.addAnswer("One coupon test still fails.")
	return writeTempFile(t, checkoutSessionID+".jsonl", log.text.String())
}

func openCheckoutSession(t *testing.T) *browser.Tab {
	t.Helper()
	tab := openSite(t, "")
	tab.OpenFiles(writeCheckoutSession(t))
	return tab
}
