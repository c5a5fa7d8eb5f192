package summary

import (
	"cmp"
	"strconv"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/agentic-workflow-viewer/awv/app/analysis/summary"
	"github.com/agentic-workflow-viewer/awv/app/price"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/run/runfmt"
	"github.com/agentic-workflow-viewer/awv/app/ui/dom"
	"github.com/agentic-workflow-viewer/awv/app/ui/widget"
	"github.com/agentic-workflow-viewer/awv/app/viewer"
)

// pricePanel lets the user enter the price of an unlisted model, and reprice the run with another model.
type pricePanel struct {
	prices *viewer.Prices
	// comparedModel is empty until the user selects one.
	comparedModel string

	saveOverride, removeOverride, selectComparedModel dom.Action
}

func newPricePanel(prices *viewer.Prices) *pricePanel {
	p := &pricePanel{prices: prices}
	p.saveOverride = dom.NewAction(func(e dom.Event) { prices.Save(e.Arg, parseRates(e.Element)) })
	p.removeOverride = dom.NewAction(func(e dom.Event) { prices.Remove(e.Arg) })
	p.selectComparedModel = dom.NewAction(func(e dom.Event) { p.comparedModel = e.FieldValue() })
	return p
}

func parseRates(form app.Value) price.Rates {
	parseField := func(name string) *float64 {
		value, err := strconv.ParseFloat(form.Get("elements").Get(name).Get("value").String(), 64)
		if err != nil {
			return nil
		}
		return &value
	}
	rates := price.Rates{
		Input:      parseField("input"),
		CacheRead:  parseField("read"),
		CacheWrite: parseField("write"),
		Output:     parseField("output"),
	}
	rates.CacheWrite1h = cmp.Or(rates.CacheWrite, rates.Input)
	return rates
}

func (p *pricePanel) render(snapshot run.Snapshot, models []summary.ModelUsage) app.UI {
	var overrides []app.UI
	var totalUsage run.Usage
	for _, model := range models {
		totalUsage = totalUsage.Plus(model.Usage)
		name := model.Model
		switch {
		case p.prices.Table().HasOverride(name):
			overrides = append(overrides, p.renderOverrideNote(name))
		case model.UnpricedCount > 0 && name != summary.UnknownModel:
			// The form is keyed, so that its input does not move to another model's form.
			form := priceForm{model: name, savesOnRelay: p.prices.SavesOnRelay(), submit: p.saveOverride}
			overrides = append(overrides, dom.Keyed(name, dom.Memo(form, form.render)))
		}
	}
	return dom.Div("prices",
		dom.Div("slot", overrides...),
		dom.If(totalUsage.RequestCount > 0, func() app.UI { return p.renderComparison(snapshot, totalUsage) }))
}

func (p *pricePanel) renderOverrideNote(model string) app.UI {
	return dom.El("p", "note muted",
		app.Text(model+" has the price that you entered. "),
		widget.TextButton("link", p.removeOverride, model, "Remove it"))
}

func (p *pricePanel) renderComparison(snapshot run.Snapshot, actualUsage run.Usage) app.UI {
	type selectKey struct {
		priceTable    *price.Table
		comparedModel string
	}
	type resultKey struct {
		selectKey
		snapshot run.Snapshot
	}
	key := selectKey{p.prices.Table(), p.comparedModel}
	return dom.El("p", "note",
		dom.Span("muted", "The same tokens on"),
		dom.Memo(key, p.renderModelSelect),
		dom.Memo(resultKey{key, snapshot}, func() app.UI {
			return dom.Span("repriced", p.describeComparison(snapshot, actualUsage))
		}))
}

func (p *pricePanel) renderModelSelect() app.UI {
	options := []widget.Option{{Value: " ", Label: "another model…"}}
	for _, name := range p.prices.Table().ModelNames() {
		options = append(options, widget.Option{Value: name, Label: name})
	}
	return widget.Select("Model to compare with", options, p.comparedModel, p.selectComparedModel)
}

func (p *pricePanel) describeComparison(snapshot run.Snapshot, actualUsage run.Usage) string {
	if !p.prices.Table().HasModel(p.comparedModel) {
		return ""
	}
	repricedUsage := summary.RepriceRequests(snapshot.Run, snapshot.Time, p.comparedModel, p.prices.Price)
	if !repricedUsage.HasPrice() {
		return "have no price: it lacks a rate that they need"
	}
	description := "would cost " + runfmt.Cost(repricedUsage)
	isFullyPriced := repricedUsage.UnpricedCount == 0 && actualUsage.UnpricedCount == 0
	if isFullyPriced && actualUsage.USD != 0 {
		description += ", " + strconv.FormatFloat(repricedUsage.USD/actualUsage.USD, 'f', 2, 64) + " × this run"
	}
	return description
}

// priceForm is the form for the rates of one model.
type priceForm struct {
	model        string
	savesOnRelay bool
	submit       dom.Action
}

func (f priceForm) render() app.UI {
	destination := dom.ChooseString(f.savesOnRelay, "to prices.json, which the command line also reads", "in this browser")
	return dom.El("form", "price-form",
		dom.El("p", "",
			dom.TextEl("b", "", f.model+" has no price."),
			dom.Span("muted", " Enter one in dollars per million tokens. It is saved "+destination+".")),
		renderRateField("input", "Input", true),
		renderRateField("read", "Cache read", true),
		renderRateField("write", "Cache write", false),
		renderRateField("output", "Output", true),
		dom.TextEl("button", "button", "Save"),
	).Attr(f.submit.On("submit", f.model))
}

func renderRateField(name, label string, isRequired bool) app.UI {
	input := dom.El("input", "field").
		Attr("name", name).
		Attr("type", "number").
		Attr("min", "0").
		Attr("step", "any").
		Attr("required", isRequired)
	if !isRequired {
		input.Attr("placeholder", "as input")
	}
	return dom.El("label", "muted", app.Text(label), input)
}
