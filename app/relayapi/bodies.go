package relayapi

import (
	"github.com/agentic-workflow-viewer/awv/app/price"
)

// Failure is the body of an error response. The builder's routes set Error, and all others set Detail.
type Failure struct {
	Detail string `json:"detail,omitempty"`
	Error  string `json:"error,omitempty"`
}

// Acknowledgement is the body of a successful response that carries no other result.
type Acknowledgement struct {
	OK bool `json:"ok"`
}

// HealthResponse is the body of a response from [RouteHealth].
type HealthResponse struct {
	Status string `json:"status"`
}

// OpenRequest is the body of a request to [RouteOpen].
type OpenRequest struct {
	// Paths are the absolute paths of the files and directories to follow.
	Paths []string `json:"paths"`
}

// OpenResponse is the body of a response from [RouteOpen].
type OpenResponse struct {
	// RunID identifies the newest run in the requested paths.
	RunID string `json:"run"`
}

// LaunchCode is the body of a response from [RouteLaunchCode] and of a request to [RouteLaunchToken].
type LaunchCode struct {
	Code string `json:"code"`
}

// TokenResponse is the body of a response from [RouteLaunchToken].
type TokenResponse struct {
	Token string `json:"token"`
}

// PricesResponse is the body of every successful response from [RoutePrices].
type PricesResponse struct {
	price.Sources
	// Problems describe the price files that were ignored.
	Problems []string `json:"problems,omitempty"`
}
