package relay

import (
	"encoding/json"
	"net/http"
	"path/filepath"
	"slices"

	"github.com/agentic-workflow-viewer/awv/app/relayapi"
	"github.com/agentic-workflow-viewer/awv/relay/catalog"
	"github.com/agentic-workflow-viewer/awv/relay/server"
)

const maxOpenBodyBytes = 16 << 20

// newOpenHandler returns the handler that adds the paths of `awv open` to the roots of runCatalog.
func newOpenHandler(runCatalog *catalog.Catalog) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var request relayapi.OpenRequest
		err := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxOpenBodyBytes)).Decode(&request)
		if err != nil || slices.ContainsFunc(request.Paths, isRelativePath) {
			server.WriteError(w, http.StatusBadRequest, `"paths" must be a list of absolute paths`)
			return
		}
		runID, err := runCatalog.OpenPaths(r.Context(), request.Paths)
		if err != nil {
			server.WriteError(w, http.StatusUnprocessableEntity, err.Error())
			return
		}
		server.WriteJSON(w, http.StatusOK, relayapi.OpenResponse{RunID: runID})
	}
}

func isRelativePath(path string) bool { return !filepath.IsAbs(path) }
