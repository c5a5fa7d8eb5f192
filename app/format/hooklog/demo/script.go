package demo

import "github.com/agentic-workflow-viewer/awv/app/format/hooklog"

const (
	rootID    = hooklog.RootAgentID
	shellTool = "shell"
	patchTool = "apply_patch"
)

func buildScript() []event {
	return []event{
		{Type: "user_input", AgentID: rootID, Data: eventData{
			Cwd:    "/srv/checkout",
			Prompt: "Some customers were charged twice last night. Find the cause, fix it and prove the fix.",
		}},
		newSpawn(600, rootID, "logs", "Search the payment logs", "explorer",
			"Find last night's double charges in `logs/payments.log`. What do they have in common?"),
		newSpawn(950, rootID, "trace", "Trace the retry path", "explorer",
			"Follow a charge from `Checkout` to the gateway. Say where it can be sent twice."),
		newCall(1400, "logs", shellTool, "grep -B1 -A2 'gateway timeout' logs/payments.log | tail -n 9"),
		newCall(1750, "trace", shellTool, `rg -n 'IdempotencyKey|retry\.Do' payments/`),
		newResult(2300, "logs", shellTool, 0, paymentLog),
		newResult(2600, "trace", shellTool, 0, searchOutput),
		newSpawn(2950, "logs", "refunds", "List the orders to refund", "worker",
			"List every order with more than one charge since yesterday, from the read replica."),
		newSpawn(3300, "trace", "history", "Find the commit", "explorer",
			"When did the key move inside the retry loop, and why?"),
		newCall(3650, "refunds", shellTool,
			`psql "$REPLICA_URL" -c "select order_id from charges where created_at > 'yesterday' `+
				`group by 1 having count(*) > 1"`),
		newCall(3900, "history", shellTool,
			"git log -n 1 --format='%h %ar%n%s%n%n%b' -L 41,46:payments/charge.go --no-patch"),
		newResult(4500, "history", shellTool, 0, commitLog),
		newCompletion(4900, "history", "complete",
			"Commit `9f3c2ab`, two days ago. It wrapped the whole request in the retry loop, and the key with it."),
		newCompletion(5500, "trace", "complete",
			"`Charge` makes a **new idempotency key on every attempt** (`payments/charge.go:43`), "+
				"so the gateway takes a retry for a second payment. It has done so since `9f3c2ab`."),
		newResult(5900, "refunds", shellTool, 2, replicaError),
		newSpawn(6100, rootID, "fix", "Keep one key per order", "worker",
			"Make every attempt at a charge use the same idempotency key. Change nothing else."),
		newCompletion(6400, "refunds", "failed", "The replica refused the read-only role, so I could not list the orders."),
		newSpawn(6600, rootID, "test", "Add a regression test", "worker",
			"Add a test in which the gateway takes the money, then times out. The retry must not charge again."),
		newCompletion(7100, "logs", "complete",
			"Each double charge follows a gateway timeout, and its two attempts carry **different keys**. "+
				"The full list of orders is missing: the replica refused the query."),
		newCall(7500, "fix", patchTool, fixPatch),
		newResult(7900, "fix", patchTool, 0, "Success. Updated the following files:\nM payments/charge.go\n"),
		newCall(8200, "test", patchTool, testPatch),
		newCompletion(8500, "fix", "complete",
			"The key now comes from the order's id and is made once, before the first attempt."),
		newResult(8700, "test", patchTool, 0, "Success. Updated the following files:\nA payments/retry_test.go\n"),
		newCompletion(9200, "test", "complete",
			"`TestRetryChargesOnce` times out the first attempt after the money is taken."),
		newSpawn(9600, rootID, "verify", "Run the test suite", "reviewer",
			"Run the payment tests with the race detector and report any failure."),
		newCall(10000, "verify", shellTool, "go test -race -v ./payments/..."),
		newResult(11900, "verify", shellTool, 0, testOutput),
		newCompletion(12300, "verify", "complete", "All 4 tests pass, with no race."),
		{
			offsetMillis: 13000,
			Type:         "agent_output",
			AgentID:      rootID,
			Data:         eventData{Status: "complete", Output: finalAnswer},
		},
	}
}

const paymentLog = `23:41:07.112 INFO  charge order=58214 amount=84.90 key=7c1e09d4 attempt=1
23:41:12.118 WARN  gateway timeout order=58214 after=5s
23:41:12.371 INFO  charge order=58214 amount=84.90 key=b52af6e0 attempt=2
23:41:12.904 INFO  captured order=58214 charges=2
--
23:52:30.640 INFO  charge order=58263 amount=19.00 key=e90d4471 attempt=1
23:52:35.644 WARN  gateway timeout order=58263 after=5s
23:52:35.899 INFO  charge order=58263 amount=19.00 key=03bb8c5f attempt=2
23:52:36.310 INFO  captured order=58263 charges=2
`

const searchOutput = `payments/charge.go:41:	return retry.Do(ctx, 3, func() error {
payments/charge.go:43:		req.IdempotencyKey = uuid.NewString()
payments/gateway.go:18:	IdempotencyKey string
payments/gateway.go:57:	r.Header.Set("Idempotency-Key", req.IdempotencyKey)
`

const commitLog = `9f3c2ab 2 days ago
Retry charges when the gateway times out

Timeouts were failing about 0.4% of checkouts.
`

const replicaError = `psql: error: connection to server at "replica.internal", ` +
	`port 5432 failed: FATAL:  role "readonly" is not permitted to log in
`

const fixPatch = `*** Begin Patch
*** Update File: payments/charge.go
@@
 func (s *Service) Charge(ctx context.Context, order Order) error {
+	req := newChargeRequest(order)
+	// The gateway drops a repeat only if its key is the same.
+	req.IdempotencyKey = "charge-" + order.ID
 	return retry.Do(ctx, 3, func() error {
-		req := newChargeRequest(order)
-		req.IdempotencyKey = uuid.NewString()
 		return s.gateway.Charge(ctx, req)
 	})
 }
*** End Patch`

const testPatch = `*** Begin Patch
*** Add File: payments/retry_test.go
+package payments
+
+import "testing"
+
+func TestRetryChargesOnce(t *testing.T) {
+	gateway := &fakeGateway{timeoutsAfterCapture: 1}
+	if err := New(gateway).Charge(t.Context(), Order{ID: "58214", Cents: 8490}); err != nil {
+		t.Fatal(err)
+	}
+	if got := len(gateway.captured); got != 1 {
+		t.Errorf("charged %d times, want once", got)
+	}
+}
*** End Patch`

const testOutput = `=== RUN   TestCharge
--- PASS: TestCharge (0.00s)
=== RUN   TestChargeDeclined
--- PASS: TestChargeDeclined (0.00s)
=== RUN   TestRefund
--- PASS: TestRefund (0.01s)
=== RUN   TestRetryChargesOnce
--- PASS: TestRetryChargesOnce (0.26s)
PASS
ok  	checkout/payments	1.318s
`

const finalAnswer = "## The double charges are fixed\n\n" +
	"When the gateway timed out, `Charge` retried with a **new idempotency key**, " +
	"so a payment that had gone through was taken again.\n\n" +
	"- **Since:** `9f3c2ab`, two days ago\n" +
	"- **Fix:** one key per order, in `payments/charge.go`\n" +
	"- **Proof:** `TestRetryChargesOnce`; all 4 tests pass\n\n" +
	"Still to do: refund the customers. The replica refused the query, so only orders 58214 and 58263 are known."
