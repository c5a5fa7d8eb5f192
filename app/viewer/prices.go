package viewer

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"strings"
	"sync/atomic"

	"github.com/agentic-workflow-viewer/awv/app/price"
	"github.com/agentic-workflow-viewer/awv/app/relayapi"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

const pricesSettingKey = "prices"

// Prices combines the embedded price table with the user's overrides in the local settings and on the relay.
type Prices struct {
	env         Environment
	relayClient *relayapi.Client
	onChange    func()
	// table is atomic because loads read it in the background.
	table atomic.Pointer[price.Table]

	local price.Overrides
	// relay holds the relay's price files, decoded from relayResponse.
	relay         price.Sources
	relayResponse []byte
}

// newPrices returns the prices with the overrides in the local settings. It calls onChange after each later change.
func newPrices(env Environment, relayClient *relayapi.Client, onChange func()) *Prices {
	local, err := price.ParseOverrides([]byte(env.Storage.Setting(pricesSettingKey)))
	if err != nil {
		env.Display.ShowToast("The prices stored in this browser could not be read: " + err.Error())
	}
	p := &Prices{env: env, relayClient: relayClient, onChange: onChange, local: local}
	p.rebuildTable()
	return p
}

// Table returns the current table. Every change gives a new pointer. Any goroutine may call it.
func (p *Prices) Table() *price.Table { return p.table.Load() }

// Price is the [run.Pricer] of the current table. Any goroutine may call it.
func (p *Prices) Price(request run.Request) (usd float64, ok bool) { return p.Table().Price(request) }

// SavesOnRelay reports whether [Prices.Save] writes to the relay's prices.json rather than to the local settings.
func (p *Prices) SavesOnRelay() bool { return p.env.Relay != nil && p.env.Relay.HasToken() }

// FetchFromRelay applies the relay's price files, so that costs equal those of the command line.
func (p *Prices) FetchFromRelay() {
	p.callRelay(relayapi.MethodGet, relayapi.RoutePrices, nil, func(err error) {
		// After a connection error the prices are fetched again on reconnect.
		if _, isHTTPError := errors.AsType[relayapi.HTTPError](err); isHTTPError {
			p.env.Display.ShowToast("The relay's prices could not be read: " + err.Error())
		}
	})
}

// Save stores rates as the user's price for the model name.
func (p *Prices) Save(name string, rates price.Rates) {
	model := price.Model{RateCard: price.RateCard{Rates: rates}}
	overrides, validationErr := p.local.WithModel(name, model)
	body, encodeErr := json.Marshal(model)
	switch {
	case validationErr != nil || encodeErr != nil:
		p.reportSaveError(errors.Join(validationErr, encodeErr))
	case p.SavesOnRelay():
		p.callRelay(relayapi.MethodPut, relayapi.FormatModelPriceRoute(name), body, p.reportSaveError)
	default:
		p.saveLocalOverrides(overrides)
	}
}

// Remove deletes the user's price for the model name, locally and on the relay.
func (p *Prices) Remove(name string) {
	if _, ok := p.local.Models[name]; ok {
		p.saveLocalOverrides(p.local.WithoutModel(name))
	}
	if _, ok := p.relay.Models[name]; ok {
		p.callRelay(relayapi.MethodDelete, relayapi.FormatModelPriceRoute(name), nil, p.reportSaveError)
	}
}

func (p *Prices) reportSaveError(err error) {
	p.env.Display.ShowToast("The price change was not saved: " + err.Error())
}

func (p *Prices) saveLocalOverrides(overrides price.Overrides) {
	p.local = overrides
	p.rebuildTable()
	p.onChange()
	data, err := overrides.Encode()
	if err == nil {
		err = p.env.Storage.SetSetting(pricesSettingKey, string(data))
	}
	if err != nil {
		p.reportSaveError(err)
	}
}

// callRelay sends a request in the background and applies the price files in its response.
func (p *Prices) callRelay(method, route string, body []byte, onError func(error)) {
	call := func(ctx context.Context) ([]byte, error) { return p.relayClient.Call(ctx, method, route, body) }
	runInBackground(p.env.Scheduler, call, func(response []byte, err error) {
		if err == nil {
			err = p.applyRelayResponse(response)
		}
		if err != nil {
			onError(err)
		}
	})
}

func (p *Prices) applyRelayResponse(data []byte) error {
	if bytes.Equal(data, p.relayResponse) {
		return nil
	}
	var response relayapi.PricesResponse
	if err := json.Unmarshal(data, &response); err != nil {
		return err
	}
	if len(response.Problems) > 0 {
		p.env.Display.ShowToast(strings.Join(response.Problems, " "))
	}
	hasChanged := !p.relay.IsEmpty() || !response.IsEmpty()
	p.relay = response.Sources
	p.relayResponse = data
	if hasChanged {
		p.rebuildTable()
		p.onChange()
	}
	return nil
}

func (p *Prices) rebuildTable() {
	sources := p.relay
	sources.Overrides = p.local.Merge(sources.Overrides)
	p.table.Store(price.NewTable(sources))
}
