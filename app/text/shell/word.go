package shell

import (
	"sort"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// source is the text of a script and its position in the outermost script.
type source struct {
	text string
	// offsets maps each byte of a nested script to the outermost script. It is nil for the outermost.
	offsets []int
}

// newNested returns the script that word holds.
// Removing quotes only deletes bytes, so word.Text is a subsequence of s.text.
func (s *source) newNested(word Word) *source {
	nested := &source{text: word.Text, offsets: make([]int, len(word.Text))}
	index := word.Start
	if s.offsets != nil {
		index = sort.SearchInts(s.offsets, word.Start)
	}
	for i := range len(word.Text) {
		for index < len(s.text)-1 && s.text[index] != word.Text[i] {
			index++
		}
		nested.offsets[i] = s.toOuterOffset(min(index, len(s.text)-1))
		index++
	}
	return nested
}

func (s *source) toOuterOffset(index int) int {
	if s.offsets == nil {
		return index
	}
	return s.offsets[index]
}

// findRange returns the bounds of node in s.text. A node that lacks its closing token extends to the end.
func (s *source) findRange(node syntax.Node) (start, end int) {
	start = min(int(node.Pos().Offset()), len(s.text))
	end = int(node.End().Offset())
	if !node.End().IsValid() || end < start || end > len(s.text) {
		end = len(s.text)
	}
	return start, end
}

func (s *source) convertWord(node *syntax.Word) Word {
	return s.convertParts(node, "")
}

// convertParts converts a word in which a backslash escapes the bytes of escapable, or any byte if that is "".
func (s *source) convertParts(node *syntax.Word, escapable string) Word {
	var word Word
	if node == nil || len(node.Parts) == 0 {
		return word
	}
	if start, end := s.findRange(node); end > start {
		word.Start = s.toOuterOffset(start)
		word.End = s.toOuterOffset(end-1) + 1
	}
	var text strings.Builder
	s.writeParts(&text, &word, node.Parts, escapable)
	word.Text = text.String()
	return word
}

func (s *source) writeParts(text *strings.Builder, word *Word, parts []syntax.WordPart, escapable string) {
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			writeUnescaped(text, part.Value, escapable)
			word.HasPattern = word.HasPattern || escapable == "" && hasPattern(part.Value)
		case *syntax.SglQuoted:
			text.WriteString(part.Value)
		case *syntax.DblQuoted:
			s.writeParts(text, word, part.Parts, "$`\\\"")
		default:
			start, end := s.findRange(part)
			text.WriteString(s.text[start:end])
			word.HasExpansion = true
			if parameter, ok := part.(*syntax.ParamExp); ok && includesValue(parameter) {
				word.Variables = append(word.Variables, parameter.Param.Value)
			}
		}
	}
}

func hasPattern(literal string) bool {
	for i := 0; i < len(literal); i++ {
		switch literal[i] {
		case '\\':
			i++
		case '*', '?', '[', '{':
			return true
		}
	}
	return false
}

func includesValue(parameter *syntax.ParamExp) bool {
	if parameter.Param == nil || parameter.Length {
		return false
	}
	return parameter.Exp == nil ||
		parameter.Exp.Op != syntax.AlternateUnset && parameter.Exp.Op != syntax.AlternateUnsetOrNull
}

func writeUnescaped(text *strings.Builder, literal, escapable string) {
	for {
		index := strings.IndexByte(literal, '\\')
		if index < 0 || index == len(literal)-1 {
			text.WriteString(literal)
			return
		}
		text.WriteString(literal[:index])
		if escapable != "" && strings.IndexByte(escapable, literal[index+1]) < 0 {
			text.WriteByte('\\')
		}
		text.WriteByte(literal[index+1])
		literal = literal[index+2:]
	}
}

func (s *source) convertAssignments(nodes []*syntax.Assign) []Assignment {
	var assignments []Assignment
	for _, node := range nodes {
		if node.Name != nil && !node.Naked {
			assignments = append(assignments, Assignment{Name: node.Name.Value, Value: s.convertWord(node.Value)})
		}
	}
	return assignments
}

func (s *source) convertRedirect(node *syntax.Redirect) Redirection {
	redirection := Redirection{Operator: node.Op.String(), Target: s.convertWord(node.Word)}
	if node.N != nil {
		redirection.Descriptor = node.N.Value
	}
	if node.Op != syntax.Hdoc && node.Op != syntax.DashHdoc {
		return redirection
	}
	body := s.convertParts(node.Hdoc, "$`\\")
	hasQuotedDelimiter := node.Word != nil && node.Word.Lit() != redirection.Target.Text
	if hasQuotedDelimiter && node.Hdoc != nil {
		body.Text = node.Hdoc.Lit()
	}
	redirection.HereDocument = &body
	return redirection
}
