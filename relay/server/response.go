package server

import (
	"encoding/json"
	"net/http"

	"github.com/agentic-workflow-viewer/awv/app/relayapi"
)

// WriteJSON writes a response with status and the JSON encoding of body.
func WriteJSON[T any](w http.ResponseWriter, status int, body T) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // It fails only if the client has disconnected.
}

// WriteError writes a response with status and a [relayapi.Failure] that contains detail.
func WriteError(w http.ResponseWriter, status int, detail string) {
	WriteJSON(w, status, relayapi.Failure{Detail: detail})
}
