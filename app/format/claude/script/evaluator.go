package script

import (
	"strconv"

	"github.com/tdewolff/parse/v2/js"

	"github.com/agentic-workflow-viewer/awv/app/run"
)

// Evaluation limits. A text costs one unit of the budget per byte, and a syntax node costs stepCost.
const (
	initialBudget = 32 << 20
	stepCost      = 128
	maxDepth      = 200
	maxAgentCalls = 2000
	maxPhases     = 100
)

// partialEvaluator visits a script in execution order and records its agent() calls.
type partialEvaluator struct {
	scope        *scope
	reassigned   reassignedVariables
	returnValues []value

	budget       int
	depth        int
	unknownCount int

	// metadata is the value of the script's `meta` constant.
	metadata      value
	currentPhase  template
	enteredPhases []run.Phase
	agentCalls    []agentCall
}

func newPartialEvaluator(tree *js.AST) *partialEvaluator {
	evaluator := &partialEvaluator{scope: newScope(nil), reassigned: reassignedVariables{}, budget: initialBudget}
	js.Walk(evaluator.reassigned, tree)
	return evaluator
}

func (e *partialEvaluator) isOverLimit() bool { return e.budget < 0 || e.depth > maxDepth }

// reassignedVariables is a visitor that collects the targets of assignments. Their values are treated as unknown.
type reassignedVariables map[*js.Var]bool

func (r reassignedVariables) Enter(node js.INode) js.IVisitor {
	var target js.IExpr
	switch node := node.(type) {
	case *js.BinaryExpr:
		switch node.Op {
		case js.EqToken, js.AddEqToken, js.SubEqToken, js.MulEqToken, js.OrEqToken, js.NullishEqToken:
			target = node.X
		default:
		}
	case *js.UnaryExpr:
		switch node.Op {
		case js.PreIncrToken, js.PostIncrToken, js.PreDecrToken, js.PostDecrToken:
			target = node.X
		default:
		}
	}
	if variable, ok := target.(*js.Var); ok {
		r[resolveDeclaration(variable)] = true
	}
	return r
}

func (reassignedVariables) Exit(js.INode) {}

// Enter evaluates declarations, for-of loops, returns and calls. For other nodes it visits the children.
func (e *partialEvaluator) Enter(node js.INode) js.IVisitor {
	e.budget -= stepCost
	if e.budget < 0 {
		return nil
	}
	switch node := node.(type) {
	case *js.AST:
		e.hoistFunctions(&node.BlockStmt)
		return e
	case *js.BlockStmt:
		e.hoistFunctions(node)
		return e
	case *js.VarDecl:
		e.evaluateDeclaration(node)
	case *js.ForOfStmt:
		e.evaluateForOf(node)
	case *js.ReturnStmt:
		returnValue := e.evaluate(node.Value)
		e.returnValues = append(e.returnValues, returnValue)
	case *js.CallExpr:
		e.evaluate(node)
	case *js.FuncDecl, *js.ArrowFunc:
	default:
		return e
	}
	return nil
}

func (*partialEvaluator) Exit(js.INode) {}

func (e *partialEvaluator) hoistFunctions(block *js.BlockStmt) {
	for _, statement := range block.List {
		if declaration, ok := statement.(*js.FuncDecl); ok && declaration.Name != nil {
			e.bindVariables(declaration.Name, e.evaluate(declaration))
		}
	}
}

func (e *partialEvaluator) evaluateDeclaration(declaration *js.VarDecl) {
	for _, element := range declaration.List {
		initialValue := e.evaluate(element.Default)
		variable, isVariable := element.Binding.(*js.Var)
		if isVariable && string(variable.Data) == "meta" && e.metadata.fields == nil {
			e.metadata = initialValue
		}
		e.bindVariables(element.Binding, initialValue)
	}
}

func (e *partialEvaluator) evaluateForOf(loop *js.ForOfStmt) {
	outerScope := e.scope
	e.mapItems(e.evaluate(loop.Value), func(item, _ value) value {
		e.scope = newScope(outerScope)
		if declaration, ok := loop.Init.(*js.VarDecl); ok && len(declaration.List) == 1 {
			e.bindVariables(declaration.List[0].Binding, item)
		}
		js.Walk(e, loop.Body)
		return value{}
	})
	e.scope = outerScope
}

// bindVariables assigns source to the variable or the destructuring pattern in binding.
func (e *partialEvaluator) bindVariables(binding js.IBinding, source value) {
	e.budget -= stepCost
	switch binding := binding.(type) {
	case *js.Var:
		declaration := resolveDeclaration(binding)
		if e.reassigned[declaration] {
			source = e.newUnknown()
		}
		e.scope.variables[declaration] = source
	case *js.BindingArray:
		for i, element := range binding.List {
			e.bindVariables(element.Binding, e.getProperty(source, strconv.Itoa(i)))
		}
	case *js.BindingObject:
		for _, element := range binding.List {
			e.bindVariables(element.Value.Binding, e.getProperty(source, decodePropertyName(element.Key)))
		}
	}
}

func (e *partialEvaluator) lookUpVariable(declaration *js.Var) value {
	for current := e.scope; current != nil; current = current.parent {
		if boundValue, ok := current.variables[declaration]; ok {
			return boundValue
		}
	}
	// Every use of a global, such as args, gets the same placeholder.
	return newPlaceholder(string(declaration.Data))
}

// newUnknown returns a placeholder with a unique name.
func (e *partialEvaluator) newUnknown() value {
	e.unknownCount++
	return newPlaceholder(strconv.Itoa(e.unknownCount))
}
