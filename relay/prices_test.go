package relay_test

import (
	"encoding/json"
	"maps"
	"net/http"
	"os"
	"slices"
	"testing"

	"github.com/agentic-workflow-viewer/awv/app/native/datadir"
	"github.com/agentic-workflow-viewer/awv/app/native/diskfs"
	"github.com/agentic-workflow-viewer/awv/app/native/relayhttp"
	"github.com/agentic-workflow-viewer/awv/app/price"
	"github.com/agentic-workflow-viewer/awv/app/relayapi"
	"github.com/agentic-workflow-viewer/awv/relay/relaytest"
)

// fetchJSON asserts that a GET request to route succeeds, and returns the decoded response body.
func fetchJSON[T any](t *testing.T, client *relayhttp.Client, route string) (decoded T) {
	t.Helper()
	body, err := client.Call(t.Context(), http.MethodGet, route, nil)
	assertNoError(t, err)
	assertNoError(t, json.Unmarshal(body, &decoded))
	return decoded
}

func TestPricesAPI_EditsPricesFile(t *testing.T) {
	config := relaytest.NewConfig(t.TempDir())
	client, _ := relaytest.StartRelay(t, "127.0.0.1:0", config)
	pricesPath := config.DataDir.Path(diskfs.PricesFile)
	const model, freeRates = "gpt-6.2-sol", `{"input": 0, "cache_read": 0, "output": 0}`

	writePrices := func(content string) {
		t.Helper()
		if err := datadir.WriteFile(pricesPath, []byte(content)); err != nil {
			t.Fatal(err)
		}
	}
	assertStatus := func(method, modelName, token, body string, expected int) {
		t.Helper()
		request := relayapi.HTTPRequest{Method: method, Route: relayapi.FormatModelPriceRoute(modelName), Body: []byte(body)}
		response, err := relayapi.WithToken(relayhttp.NewTransport(client.URL), token).Send(t.Context(), request)
		assertNoError(t, err)
		if response.Status != expected || !json.Valid(response.Body) {
			t.Fatalf("%s %q with body %s: response = %d %s, expected %d with JSON",
				method, modelName, body, response.Status, response.Body, expected)
		}
	}
	assertStoredModels := func(expected ...string) {
		t.Helper()
		stored, problems := diskfs.LoadPrices(config.DataDir)
		names := slices.Sorted(maps.Keys(stored.Models))
		hasOtherFields := stored.Source == "contract" && stored.Models["other"].Priority != nil
		if !slices.Equal(names, expected) || len(problems) > 0 || !hasOtherFields {
			t.Fatalf("stored prices = %+v with problems %v, expected the models %q", stored, problems, expected)
		}
	}

	writePrices(`{"source": "contract", "models": {` +
		`"other": {"input": 1, "output": 2, "priority": {"input": 3, "output": 4}}}}`)
	assertStatus(http.MethodPut, model, "wrong", freeRates, http.StatusUnauthorized)
	assertStatus(http.MethodDelete, "other", "wrong", "", http.StatusUnauthorized)
	assertStatus(http.MethodPut, model, config.Token, `{"input": -1, "output": 1}`, http.StatusBadRequest)
	assertStatus(http.MethodPut, "", config.Token, freeRates, http.StatusBadRequest)
	assertStoredModels("other")

	assertStatus(http.MethodPut, model, config.Token, freeRates, http.StatusOK)
	assertStoredModels(model, "other")
	assertStatus(http.MethodDelete, model, config.Token, "", http.StatusOK)
	assertStoredModels("other")

	const invalidJSON = `{"models": {"other": `
	writePrices(invalidJSON)
	assertStatus(http.MethodPut, model, config.Token, freeRates, http.StatusInternalServerError)
	if content, err := os.ReadFile(pricesPath); err != nil || string(content) != invalidJSON {
		t.Errorf("invalid file was changed to %q (%v)", content, err)
	}

	update := &price.Catalog{Entries: []price.Entry{{Provider: price.OpenAI, ID: "next"}}}
	assertNoError(t, diskfs.InstallPriceUpdate(config.DataDir, update))
	response := fetchJSON[relayapi.PricesResponse](t, client, relayapi.RoutePrices)
	if response.Update == nil || len(response.Problems) != 1 {
		t.Errorf("response = %+v, expected the update and one problem", response)
	}
}
