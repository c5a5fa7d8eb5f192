package relay

import (
	"io"
	"net/http"

	"github.com/agentic-workflow-viewer/awv/app/native/datadir"
	"github.com/agentic-workflow-viewer/awv/app/native/diskfs"
	"github.com/agentic-workflow-viewer/awv/app/price"
	"github.com/agentic-workflow-viewer/awv/app/relayapi"
	"github.com/agentic-workflow-viewer/awv/relay/server"
)

const maxPriceBodyBytes = 64 << 10

// pricesAPI gives the page the price files in dataDir, so that its costs equal those of the command line.
// It reads the files on every request.
type pricesAPI struct{ dataDir datadir.Dir }

func mountPrices(routes *server.Server, dataDir datadir.Dir) {
	api := pricesAPI{dataDir}
	routes.HandleFunc("GET "+relayapi.RoutePrices, api.handleGet)
	routes.HandleFunc("PUT "+relayapi.RoutePrices, api.handlePut)
	routes.HandleFunc("DELETE "+relayapi.RoutePrices, api.handleDelete)
}

func (api pricesAPI) handleGet(w http.ResponseWriter, _ *http.Request) {
	server.WriteJSON(w, http.StatusOK, ReadPrices(api.dataDir))
}

// ReadPrices returns the price files in dataDir as the response of [relayapi.RoutePrices].
func ReadPrices(dataDir datadir.Dir) relayapi.PricesResponse {
	sources, problems := diskfs.LoadPrices(dataDir)
	response := relayapi.PricesResponse{Sources: sources}
	for _, problem := range problems {
		response.Problems = append(response.Problems, problem.String())
	}
	return response
}

func (api pricesAPI) handlePut(w http.ResponseWriter, r *http.Request) {
	modelName := r.URL.Query().Get(relayapi.ModelParameter)
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxPriceBodyBytes))
	var model price.Model
	if err == nil {
		model, err = price.ParseModel(modelName, body)
	}
	if err != nil {
		server.WriteError(w, http.StatusBadRequest, err.Error())
		return
	}
	api.editOverrides(w, r, func(overrides price.Overrides) (price.Overrides, error) {
		return overrides.WithModel(modelName, model)
	})
}

func (api pricesAPI) handleDelete(w http.ResponseWriter, r *http.Request) {
	modelName := r.URL.Query().Get(relayapi.ModelParameter)
	if modelName == "" {
		server.WriteError(w, http.StatusBadRequest, "model name is empty")
		return
	}
	api.editOverrides(w, r, func(overrides price.Overrides) (price.Overrides, error) {
		return overrides.WithoutModel(modelName), nil
	})
}

type overridesEdit = func(price.Overrides) (price.Overrides, error)

func (api pricesAPI) editOverrides(w http.ResponseWriter, r *http.Request, edit overridesEdit) {
	if err := diskfs.EditOverrides(api.dataDir, edit); err != nil {
		server.WriteError(w, http.StatusInternalServerError, err.Error())
		return
	}
	api.handleGet(w, r)
}
