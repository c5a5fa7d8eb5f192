// Package relayapi is the interface between the relay and its clients: the routes,
// the HTTP client and the websocket protocol. It performs no I/O itself.
package relayapi

import "net/url"

// Routes that serve the page and the CLI.
const (
	RouteHealth = "/health"
	// RouteLive is the websocket.
	RouteLive   = "/live"
	RouteOpen   = "/open"
	RouteStop   = "/stop"
	RoutePrices = "/prices"
	// RouteLaunchCode issues a launch code, and RouteLaunchToken exchanges it for the token.
	RouteLaunchCode  = "/launch/code"
	RouteLaunchToken = "/launch/token"
)

// Routes of the event API. A prefix is followed by the hook's name.
const (
	RouteEvent           = "/event"
	RouteHookPrefix      = "/hook/"
	RouteCodexHookPrefix = "/codex-hook/"
	RouteTraces          = "/v1/traces"
	RouteReset           = "/reset"
	RouteDemo            = "/demo"
	RouteReplayLog       = "/replay-log"
	RouteState           = "/state"
	RouteStream          = "/stream"
	RouteCurrentLog      = "/log/current"
)

// Routes of the builder's API. The prefix is followed by a run id.
const (
	RouteFlowRun          = "/api/run"
	RouteFlowRunStream    = "/api/run-stream"
	RouteFlowResume       = "/api/resume"
	RouteFlowResumeStream = "/api/resume-stream"
	RouteFlowCancel       = "/api/cancel"
	RouteFlowRecordPrefix = "/api/run/"
	RouteFlowHistory      = "/api/runs"
	RouteFlowConfig       = "/api/config"
)

// ModelParameter is the query parameter of [RoutePrices] that names the override to store or delete.
const ModelParameter = "model"

// FormatModelPriceRoute returns the route and query for the price override of model.
func FormatModelPriceRoute(model string) string {
	return RoutePrices + "?" + url.Values{ModelParameter: {model}}.Encode()
}

// Request headers of [RouteEvent] and the hook routes.
const (
	// EventIDHeader and EventTimeHeader identify an event, so that it counts once if it is stored twice.
	EventIDHeader   = "Awv-Event-Id"
	EventTimeHeader = "Awv-Event-Time"
	// PreferNoState is a value of the Prefer header that omits the state from the response.
	PreferNoState = "return=minimal"
)

// Parameters of the page's URL fragment that carry a credential.
const (
	TokenParameter      = "token"
	LaunchCodeParameter = "launch"
)
