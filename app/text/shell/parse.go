package shell

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"
)

const (
	// maxDepth bounds nested statements and maxScriptDepth nested scripts, each of which is parsed again.
	maxDepth       = 64
	maxScriptDepth = 4
	// maxInherited bounds the redirections and assignments that are copied to each nested command.
	maxInherited = 16
	// maxRecoveredErrors lets a truncated script parse despite its missing closing tokens.
	maxRecoveredErrors = 4
)

// depthLimitReader fails once the call stack is too deep. The parser is recursive and has no
// limit of its own, and a stack overflow cannot be recovered from.
type depthLimitReader struct{ *strings.Reader }

func (r depthLimitReader) Read(buffer []byte) (int, error) {
	const maxFrames, chunkSize = 600, 256
	var frame [1]uintptr
	// Walking the stack is slow, and the stack is shallow at the first read.
	isFirstRead := int64(r.Len()) == r.Size()
	if r.Size() > chunkSize && !isFirstRead && runtime.Callers(maxFrames, frame[:]) > 0 {
		return 0, ErrTooDeep
	}
	return r.Reader.Read(buffer[:min(len(buffer), chunkSize)])
}

// scope is what a statement inherits from the statements around it.
type scope struct {
	// inherited holds every field of a Command except its Invocation.
	inherited          Command
	depth, scriptDepth int
	inPipeline         bool
}

type collector struct {
	commands      []Command
	pipelineCount int
	err           error
}

// parserPool reuses parsers, whose buffers are larger than most commands.
var parserPool = sync.Pool{New: func() any { return syntax.NewParser(syntax.RecoverErrors(maxRecoveredErrors)) }}

func (c *collector) parseScript(script *source, parent scope) {
	parser, _ := parserPool.Get().(*syntax.Parser)
	file, err := parser.Parse(depthLimitReader{strings.NewReader(script.text)}, "")
	parserPool.Put(parser)
	if err != nil && c.err == nil {
		c.err = fmt.Errorf("parse shell script: %w", err)
	}
	if file != nil {
		c.addStatements(script, file.Stmts, parent)
	}
}

func (c *collector) addStatements(script *source, statements []*syntax.Stmt, parent scope) {
	for i, statement := range statements {
		current := parent
		current.inherited.SetsExitStatus = parent.inherited.SetsExitStatus && i == len(statements)-1
		c.addStatement(script, statement, current)
	}
}

func (c *collector) addStatement(script *source, statement *syntax.Stmt, current scope) {
	current.depth++
	if current.depth > maxDepth {
		c.err = cmp.Or(c.err, ErrTooDeep)
		return
	}
	if !current.inPipeline {
		c.pipelineCount++
		current.inherited.PipelineID = c.pipelineCount
	}
	if statement.Background || statement.Negated {
		current.inherited.SetsExitStatus = false
	}
	if statement.Background {
		current.inherited.InBackground = true
		current.inherited.enterSubshell()
	}
	current.inherited.Redirections = copyInherited(current.inherited.Redirections)
	for _, redirect := range statement.Redirs {
		current.inherited.Redirections = append(current.inherited.Redirections, script.convertRedirect(redirect))
	}
	switch node := statement.Cmd.(type) {
	case nil:
		c.commands = append(c.commands, current.inherited)
	case *syntax.BinaryCmd:
		c.addChain(script, node, current)
	case *syntax.CallExpr:
		c.addCall(script, node, current)
		c.addNested(script, node, current)
	case *syntax.DeclClause:
		command := current.inherited
		command.Name = node.Variant.Value
		command.Assignments = script.convertAssignments(node.Args)
		c.commands = append(c.commands, command)
		c.addNested(script, node, current)
	case *syntax.TestClause:
		command := current.inherited
		command.Name = "[["
		c.commands = append(c.commands, command)
		c.addNested(script, node, current)
	default:
		c.addCompound(script, node, current)
	}
	for _, redirect := range statement.Redirs {
		c.addNested(script, redirect, current)
	}
}

func (c *collector) addCompound(script *source, compound syntax.Command, current scope) {
	flow := &current.inherited.ControlFlow
	switch node := compound.(type) {
	case *syntax.Subshell:
		flow.enterSubshell()
		c.addStatements(script, node.Stmts, current)
		return
	case *syntax.Block:
		c.addStatements(script, node.Stmts, current)
		return
	case *syntax.TimeClause:
		c.addNested(script, node, current)
		return
	case *syntax.FuncDecl:
		flow.IsFallback = true
		flow.enterSubshell()
	case *syntax.ForClause:
		if iteration, ok := node.Loop.(*syntax.WordIter); ok && iteration.Name != nil {
			flow.LoopVariables = append(copyInherited(flow.LoopVariables), iteration.Name.Value)
		}
	}
	flow.InBranch = true
	flow.SetsExitStatus = false
	c.addNested(script, compound, current)
}

func copyInherited[T any](items []T) []T {
	return slices.Clone(items[max(len(items)-maxInherited, 0):])
}

func isPipe(node *syntax.BinaryCmd) bool { return node.Op == syntax.Pipe || node.Op == syntax.PipeAll }

// chainLink is an operand of a pipeline or list, with the operator that precedes it.
type chainLink struct {
	statement *syntax.Stmt
	operator  syntax.BinCmdOperator
}

// flattenChain lists the operands of root iteratively, since its tree is as deep as it is long.
func flattenChain(root *syntax.BinaryCmd) []chainLink {
	var links []chainLink
	pending := []chainLink{{root.Y, root.Op}, {statement: root.X}}
	for len(pending) > 0 {
		link := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if link.statement == nil {
			continue
		}
		chain, isChain := link.statement.Cmd.(*syntax.BinaryCmd)
		if isChain && isPipe(chain) == isPipe(root) && len(link.statement.Redirs) == 0 {
			pending = append(pending, chainLink{chain.Y, chain.Op}, chainLink{chain.X, link.operator})
		} else {
			links = append(links, link)
		}
	}
	return links
}

func (c *collector) addChain(script *source, root *syntax.BinaryCmd, parent scope) {
	links := flattenChain(root)
	// The links from statusIndex on decide the exit status: the last stage, or those from the last "||".
	statusIndex := 0
	for i, link := range links {
		if isPipe(root) || link.operator == syntax.OrStmt {
			statusIndex = i
		}
	}
	for i, link := range links {
		current := parent
		flow := &current.inherited.ControlFlow
		flow.SetsExitStatus = flow.SetsExitStatus && i >= statusIndex
		flow.FollowsAnd = flow.FollowsAnd || link.operator == syntax.AndStmt
		flow.IsFallback = flow.IsFallback || link.operator == syntax.OrStmt
		if isPipe(root) {
			flow.enterSubshell()
			current.inPipeline = true
			current.inherited.PipelineIndex += i
		}
		c.addStatement(script, link.statement, current)
	}
}

// addNested adds the statements of a compound command and of the substitutions below root.
func (c *collector) addNested(script *source, root syntax.Node, current scope) {
	captured := scope{inherited: Command{InSubstitution: true}, depth: current.depth, scriptDepth: current.scriptDepth}
	captured.inherited.ControlFlow = current.inherited.ControlFlow
	captured.inherited.SetsExitStatus = false
	syntax.Walk(root, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Stmt:
			c.addStatement(script, node, current)
		case *syntax.CmdSubst:
			c.addSubstitution(script, node.Stmts, captured)
		case *syntax.ProcSubst:
			c.addSubstitution(script, node.Stmts, captured)
		case *syntax.BinaryArithm:
			// A long sum is a tree as deep as it is long.
		default:
			return true
		}
		return false
	})
}

func (c *collector) addSubstitution(script *source, statements []*syntax.Stmt, captured scope) {
	captured.inherited.enterSubshell()
	c.addStatements(script, statements, captured)
}

func (c *collector) addCall(script *source, call *syntax.CallExpr, current scope) {
	command := current.inherited
	command.Assignments = append(copyInherited(command.Assignments), script.convertAssignments(call.Assigns)...)
	words := make([]Word, len(call.Args))
	for i, argument := range call.Args {
		words[i] = script.convertWord(argument)
	}
	scriptWord := command.unwrap(words)
	if scriptWord == nil {
		c.commands = append(c.commands, command)
		return
	}
	if current.scriptDepth == maxScriptDepth {
		c.err = cmp.Or(c.err, ErrTooDeep)
		return
	}
	current.scriptDepth++
	current.inherited = command
	current.inherited.enterSubshell()
	c.parseScript(script.newNested(*scriptWord), current)
}
