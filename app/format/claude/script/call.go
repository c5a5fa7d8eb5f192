package script

import (
	"slices"

	"github.com/tdewolff/parse/v2/js"

	"github.com/agentic-workflow-viewer/awv/app/run"
)

func (e *partialEvaluator) evaluateCall(call *js.CallExpr) value {
	var callee, receiver value
	var globalName, methodName string
	if member, ok := call.X.(*js.DotExpr); ok {
		receiver = e.evaluate(member.X)
		methodName = member.Y.String()
		callee = receiver.fields[methodName]
	} else {
		callee = e.evaluate(call.X)
		if len(callee.text) == 1 {
			globalName = callee.text[0].placeholder
		}
	}
	args := make([]value, len(call.Args.List))
	for i, arg := range call.Args.List {
		args[i] = e.evaluate(arg.Value)
	}

	switch {
	case callee.function != nil:
		return e.callFunction(callee, args...)
	case globalName == "agent":
		e.recordAgentCall(getArgument(args, 0), getArgument(args, 1))
	case globalName == "phase":
		e.enterPhase(getArgument(args, 0))
	case globalName == "pipeline" && len(args) > 1:
		e.evaluatePipeline(args[0], args[1:])
	default:
		return e.evaluateMethodCall(receiver, methodName, args)
	}
	return e.newUnknown()
}

// getArgument returns args[index], or the zero value if the call has fewer arguments.
func getArgument(args []value, index int) value {
	if index >= len(args) {
		return value{}
	}
	return args[index]
}

func (e *partialEvaluator) evaluatePipeline(array value, stages []value) {
	e.mapItems(array, func(item, index value) value {
		result := item
		for _, stage := range stages {
			result = e.callFunction(stage, result, item, index)
		}
		return result
	})
}

// evaluateMethodCall evaluates the array and string methods that scripts use to build prompts.
// Any other call returns an unknown value.
func (e *partialEvaluator) evaluateMethodCall(receiver value, methodName string, args []value) value {
	isArray := receiver.items != nil
	switch {
	case methodName == "map" || methodName == "forEach" || methodName == "flatMap":
		callback := getArgument(args, 0)
		results := e.mapItems(receiver, func(item, index value) value { return e.callFunction(callback, item, index) })
		if isArray && methodName == "map" {
			return results
		}
		e.callNestedFunctions(results)
	case methodName == "filter" && isArray:
		return value{items: receiver.items, isFiltered: true}
	case methodName == "join" && isArray && !receiver.isFiltered && len(args) == 1:
		text := receiver.items[0]
		for _, item := range receiver.items[1:] {
			text = e.concatValues(e.concatValues(text, args[0]), item)
		}
		return text
	case methodName == "trim" && receiver.text != nil:
		e.budget -= receiver.text.size()
		return value{text: receiver.text.trimSpace()}
	default:
		e.callNestedFunctions(value{items: args})
	}
	return e.newUnknown()
}

// mapItems calls transform for each item of array, or once with an unknown item if the items are not known.
func (e *partialEvaluator) mapItems(array value, transform func(item, index value) value) value {
	if array.items == nil {
		return value{items: []value{transform(e.newUnknown(), e.newUnknown())}}
	}
	results := value{isFiltered: array.isFiltered}
	for i, item := range array.items {
		e.budget -= stepCost
		if e.budget < 0 {
			break
		}
		index := newNumber(i)
		if array.isFiltered {
			index = e.newUnknown()
		}
		results.items = append(results.items, transform(item, index))
	}
	return results
}

func (e *partialEvaluator) callFunction(callee value, args ...value) value {
	e.budget -= stepCost
	if callee.function == nil || e.isOverLimit() {
		return e.newUnknown()
	}
	callerScope := e.scope
	callerReturnValues := e.returnValues
	e.scope = newScope(callee.function.scope)
	e.returnValues = nil
	for i, param := range callee.function.params.List {
		if i < len(args) {
			e.bindVariables(param.Binding, args[i])
		} else {
			e.bindVariables(param.Binding, e.evaluate(param.Default))
		}
	}
	js.Walk(e, callee.function.body)
	returnValues := e.returnValues
	e.scope = callerScope
	e.returnValues = callerReturnValues
	if len(returnValues) == 1 {
		return returnValues[0]
	}
	e.callNestedFunctions(value{items: returnValues})
	return e.newUnknown()
}

// callNestedFunctions calls every function in container, because the unknown code that receives it may do so.
func (e *partialEvaluator) callNestedFunctions(container value) {
	e.budget -= stepCost
	if e.isOverLimit() {
		return
	}
	e.depth++
	if container.function != nil {
		e.callNestedFunctions(e.callFunction(container))
	}
	for _, item := range container.items {
		e.callNestedFunctions(item)
	}
	e.depth--
}

func (e *partialEvaluator) recordAgentCall(prompt, options value) {
	call := agentCall{
		prompt: e.toTemplate(prompt).trimSpace(),
		label:  options.fields["label"].text,
		phase:  options.fields["phase"].text,
	}
	if call.phase == nil {
		call.phase = e.currentPhase
	}
	e.budget -= call.prompt.size()
	if len(e.agentCalls) < maxAgentCalls {
		e.agentCalls = append(e.agentCalls, call)
	}
}

func (e *partialEvaluator) enterPhase(title value) {
	e.currentPhase = title.text
	phase := run.Phase{Title: title.singleLine()}
	if phase.Title != "" && len(e.enteredPhases) < maxPhases && !slices.Contains(e.enteredPhases, phase) {
		e.enteredPhases = append(e.enteredPhases, phase)
	}
}
