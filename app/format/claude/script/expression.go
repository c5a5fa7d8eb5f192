package script

import (
	"strconv"

	"github.com/tdewolff/parse/v2/js"
)

func (e *partialEvaluator) evaluate(expression js.IExpr) value {
	e.budget -= stepCost
	if e.isOverLimit() {
		return e.newUnknown()
	}
	e.depth++
	defer func() { e.depth-- }()
	switch node := expression.(type) {
	case *js.Var:
		return e.lookUpVariable(resolveDeclaration(node))
	case *js.LiteralExpr:
		return e.evaluateLiteral(node)
	case *js.TemplateExpr:
		return e.evaluateTemplate(node)
	case *js.GroupExpr:
		return e.evaluate(node.X)
	case *js.UnaryExpr:
		operand := e.evaluate(node.X)
		if node.Op == js.AwaitToken {
			return operand
		}
	case *js.BinaryExpr:
		left := e.evaluate(node.X)
		right := e.evaluate(node.Y)
		if node.Op == js.AddToken {
			return e.addValues(left, right)
		}
	case *js.DotExpr:
		return e.getProperty(e.evaluate(node.X), node.Y.String())
	case *js.IndexExpr:
		object := e.evaluate(node.X)
		index := e.evaluate(node.Y)
		if name, ok := index.text.asLiteral(); ok {
			return e.getProperty(object, name)
		}
	case *js.ArrayExpr:
		return e.evaluateArray(node)
	case *js.ObjectExpr:
		return e.evaluateObject(node)
	case *js.ArrowFunc:
		return value{function: &closure{params: node.Params, body: &node.Body, scope: e.scope}}
	case *js.FuncDecl:
		return value{function: &closure{params: node.Params, body: &node.Body, scope: e.scope}}
	case *js.CallExpr:
		return e.evaluateCall(node)
	case nil:
	default:
		js.Walk(e, node)
	}
	return e.newUnknown()
}

func (e *partialEvaluator) evaluateLiteral(literal *js.LiteralExpr) value {
	e.budget -= len(literal.Data)
	if literal.TokenType == js.StringToken {
		return newString(unescapeLiteral(literal.Data[1 : len(literal.Data)-1]))
	}
	if number, err := strconv.Atoi(string(literal.Data)); err == nil {
		return newNumber(number)
	}
	return e.newUnknown()
}

func (e *partialEvaluator) evaluateTemplate(literal *js.TemplateExpr) value {
	text := newString("")
	// Each part includes its delimiters: a backtick or "}" at the start, and "${" or a backtick at the end.
	for _, part := range literal.List {
		text = e.concatValues(text, newString(unescapeLiteral(part.Value[1:len(part.Value)-2])))
		text = e.concatValues(text, e.evaluate(part.Expr))
	}
	if len(literal.Tail) < 2 {
		return text
	}
	return e.concatValues(text, newString(unescapeLiteral(literal.Tail[1:len(literal.Tail)-1])))
}

func (e *partialEvaluator) evaluateArray(literal *js.ArrayExpr) value {
	var array value
	for _, element := range literal.List {
		item := e.evaluate(element.Value)
		switch {
		case !element.Spread:
			array.items = append(array.items, item)
		case item.items == nil:
			array.items = append(array.items, e.newUnknown())
		default:
			array.items = append(array.items, item.items...)
			e.budget -= stepCost * len(item.items)
		}
	}
	return array
}

func (e *partialEvaluator) evaluateObject(literal *js.ObjectExpr) value {
	object := value{fields: map[string]value{}}
	for _, property := range literal.List {
		propertyValue := e.evaluate(property.Value)
		if !property.Spread {
			object.fields[decodePropertyName(property.Name)] = propertyValue
			continue
		}
		for name, field := range propertyValue.fields {
			object.fields[name] = field
			e.budget -= stepCost
		}
	}
	return object
}

// addValues evaluates the + operator. A placeholder plus an integer, such as i + 1, is a derived placeholder.
func (e *partialEvaluator) addValues(left, right value) value {
	leftNumber, isLeftInteger := left.asInteger()
	rightNumber, isRightInteger := right.asInteger()
	switch {
	case isLeftInteger && isRightInteger:
		return newNumber(leftNumber + rightNumber)
	case isRightInteger && left.isPlaceholder():
		return e.getProperty(left, "+"+strconv.Itoa(rightNumber))
	}
	return e.concatValues(left, right)
}

func (e *partialEvaluator) concatValues(left, right value) value {
	e.budget -= left.text.size() + right.text.size()
	if e.budget < 0 {
		return e.newUnknown()
	}
	if text, ok := right.text.asLiteral(); ok && text == "" {
		return value{text: e.toTemplate(left)}
	}
	return value{text: e.toTemplate(left).concat(e.toTemplate(right))}
}

func (e *partialEvaluator) toTemplate(operand value) template {
	if operand.text == nil {
		return e.newUnknown().text
	}
	return operand.text
}

func (e *partialEvaluator) getProperty(object value, name string) value {
	if field, ok := object.fields[name]; ok {
		return field
	}
	if index, err := strconv.Atoi(name); err == nil && index >= 0 && index < len(object.items) {
		return object.items[index]
	}
	if object.isPlaceholder() {
		objectName := object.text[0].placeholder
		e.budget -= len(objectName) + len(name)
		return newPlaceholder(objectName + "." + name)
	}
	return e.newUnknown()
}

func decodePropertyName(property *js.PropertyName) string {
	if property == nil {
		return ""
	}
	name := property.Literal.Data
	if property.Literal.TokenType == js.StringToken && len(name) >= 2 {
		return unescapeLiteral(name[1 : len(name)-1])
	}
	return string(name)
}
