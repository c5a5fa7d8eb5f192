package summary

import (
	"cmp"
	"slices"

	"github.com/agentic-workflow-viewer/awv/app/run"
)

// UnknownModel is the model name for a request that records none.
const UnknownModel = "unknown"

// NewUsageTable returns an empty table with leadingColumns followed by the columns that [Table.AddUsageRow] fills.
func NewUsageTable(title string, leadingColumns ...Column) Table {
	columns := slices.Concat(leadingColumns, []Column{
		{"Input", TokenSubtotal}, {"Cache read", TokenSubtotal}, {"Cache write", TokenSubtotal}, {"Output", TokenSubtotal},
		{"Tokens", Tokens}, {"Cost", Dollars},
	})
	return Table{Title: title, Columns: columns, SortColumnIndex: len(columns) - 1}
}

// AddUsageRow adds row with the cells of usage appended. If any request has no price, the table is sorted by tokens.
func (t *Table) AddUsageRow(row Row, usage run.Usage) {
	var tokenCells [5]Cell
	if tokens := usage.Tokens; usage.RequestCount > 0 {
		tokenCells = [...]Cell{
			NumberCell(tokens.Input),
			NumberCell(tokens.CacheRead),
			NumberCell(tokens.CacheWrite),
			NumberCell(tokens.Output),
			NumberCell(tokens.Total()),
		}
	}
	row.Cells = slices.Concat(row.Cells, tokenCells[:], []Cell{newCostCell(usage)})
	if usage.UnpricedCount > 0 {
		t.SortColumnIndex = len(row.Cells) - 2
	}
	t.Rows = append(t.Rows, row)
}

// NewAgentCostTable returns a table of each agent's usage up to t, and of its cost including its descendants.
func NewAgentCostTable(r *run.Run, t run.Time) Table {
	states := make([]run.State, len(r.Agents))
	subtreeUsage := make([]run.Usage, len(r.Agents))
	for i, agent := range slices.Backward(r.Agents) {
		states[i] = agent.StateAt(t)
		subtreeUsage[i] = subtreeUsage[i].Plus(states[i].Usage)
		if parent := agent.Parent; parent != nil {
			subtreeUsage[parent.Index] = subtreeUsage[parent.Index].Plus(subtreeUsage[i])
		}
	}
	table := NewUsageTable("Cost by agent", Column{"Agent", Text}, Column{"Model", Text})
	hasChildren := len(r.Agents) > len(r.Roots)
	if hasChildren {
		table.Columns = append(table.Columns, Column{"With children", Dollars})
	}
	for i, agent := range r.Agents {
		if !states[i].Started {
			continue
		}
		cells := []Cell{TextCell(agent.Label), TextCell(states[i].Model)}
		table.AddUsageRow(Row{Cells: cells, Agent: agent, EventIndex: -1}, states[i].Usage)
		if hasChildren {
			row := &table.Rows[len(table.Rows)-1]
			row.Cells = append(row.Cells, newCostCell(subtreeUsage[i]))
		}
	}
	return table
}

// ModelUsage is the usage of one model.
type ModelUsage struct {
	Model string
	run.Usage
}

// SumUsageByModel returns the usage of each model up to t, in the order of first use in r.Agents.
func SumUsageByModel(r *run.Run, t run.Time) []ModelUsage {
	var models []ModelUsage
	indexByModel := map[string]int{}
	forEachRequest(r, t, func(agent *run.Agent, requestIndex int) {
		model := cmp.Or(agent.Requests[requestIndex].Model, UnknownModel)
		modelIndex, isKnown := indexByModel[model]
		if !isKnown {
			modelIndex = len(models)
			indexByModel[model] = modelIndex
			models = append(models, ModelUsage{Model: model})
		}
		models[modelIndex].Usage = models[modelIndex].Plus(agent.RequestUsage(requestIndex))
	})
	return models
}

// NewModelCostTable returns a table of the result of [SumUsageByModel].
func NewModelCostTable(models []ModelUsage) Table {
	table := NewUsageTable("Cost by model", Column{"Model", Text}, Column{"Requests", Count})
	for _, model := range models {
		table.AddUsageRow(Row{Cells: []Cell{TextCell(model.Model), NumberCell(model.RequestCount)}}, model.Usage)
	}
	return table
}

// NewPhaseCostTable returns a table of each phase's usage up to t. The table has no rows if r has no phases.
func NewPhaseCostTable(r *run.Run, t run.Time) Table {
	type phaseTotals struct {
		agentCount int
		usage      run.Usage
	}
	var phases []string
	totalsByPhase := map[string]phaseTotals{}
	for _, agent := range r.Agents {
		state := agent.StateAt(t)
		if !state.Started {
			continue
		}
		totals, isKnown := totalsByPhase[agent.Phase]
		if !isKnown {
			phases = append(phases, agent.Phase)
		}
		totalsByPhase[agent.Phase] = phaseTotals{totals.agentCount + 1, totals.usage.Plus(state.Usage)}
	}
	table := NewUsageTable("Cost by phase", Column{"Phase", Text}, Column{"Agents", Count})
	if !slices.ContainsFunc(phases, func(phase string) bool { return phase != "" }) {
		return table
	}
	for _, phase := range phases {
		totals := totalsByPhase[phase]
		cells := []Cell{TextCell(cmp.Or(phase, "No phase")), NumberCell(totals.agentCount)}
		table.AddUsageRow(Row{Cells: cells}, totals.usage)
	}
	return table
}

// RepriceRequests returns the usage of the requests up to t, priced as if they had all been sent to model.
func RepriceRequests(r *run.Run, t run.Time, model string, pricer run.Pricer) run.Usage {
	var total run.Usage
	forEachRequest(r, t, func(agent *run.Agent, requestIndex int) {
		request := agent.Requests[requestIndex]
		request.Model = model
		request.ReportedUSD = 0
		if agent.Untimed {
			request.Time = 0
		}
		usage := run.PriceRequest(request, pricer)
		if usage.UnpricedCount > 0 {
			// The other model may have only one cache lifetime, speed and service tier.
			request.Tokens.CacheWrite1h = 0
			request.Fast = false
			request.Priority = false
			request.Flex = false
			request.Ultrafast = false
			usage = run.PriceRequest(request, pricer)
		}
		total = total.Plus(usage)
	})
	return total
}

// forEachRequest calls visit for each request of r up to t.
func forEachRequest(r *run.Run, t run.Time, visit func(agent *run.Agent, requestIndex int)) {
	for _, agent := range r.Agents {
		for i := 0; i < len(agent.Requests) && agent.RequestTime(i) <= t; i++ {
			visit(agent, i)
		}
	}
}
