package handoff

import (
	"cmp"
	"iter"
	"math/bits"
	"slices"
	"unicode"

	"github.com/agentic-workflow-viewer/awv/app/run"
)

const (
	// ngramLength is the number of words in an n-gram.
	ngramLength = 4
	// minSharedNgrams is the number of a result's n-grams that a prompt must contain to quote it.
	// A result with fewer n-grams must be quoted in full.
	minSharedNgrams = 3
	// maxResultNgrams caps the evenly sampled n-grams per result, so that memory is linear in the number of agents.
	maxResultNgrams = 1000
	// firstUnspacedRune is the first code point of the scripts that are written without spaces, such as Japanese.
	firstUnspacedRune = 0x3040
	fnvPrime          = 1099511628211
)

// ngramHash is the hash of ngramLength consecutive words.
type ngramHash uint64

// ngramIndex matches the n-grams of prompts with those of results.
type ngramIndex struct {
	// promptNgrams holds the sorted, distinct n-grams of each agent's prompt.
	promptNgrams map[*run.Agent][]ngramHash
	// authors maps an n-gram to the agent whose result contains it, or to nil if several results do.
	authors           map[ngramHash]*run.Agent
	resultNgramCounts map[*run.Agent]int
}

func newNgramIndex() *ngramIndex {
	return &ngramIndex{
		promptNgrams:      map[*run.Agent][]ngramHash{},
		authors:           map[ngramHash]*run.Agent{},
		resultNgramCounts: map[*run.Agent]int{},
	}
}

func (n *ngramIndex) addPrompt(agent *run.Agent, text string) {
	n.promptNgrams[agent] = slices.Compact(slices.Sorted(hashNgrams(text)))
}

func (n *ngramIndex) addResult(agent *run.Agent, text string) {
	ngrams := slices.Collect(hashNgrams(text))
	stride := 1 + len(ngrams)/maxResultNgrams
	for i := 0; i < len(ngrams); i += stride {
		ngram := ngrams[i]
		if _, isInPrompt := slices.BinarySearch(n.promptNgrams[agent], ngram); isInPrompt {
			continue
		}
		if author, isKnown := n.authors[ngram]; !isKnown {
			n.authors[ngram] = agent
		} else if author != agent {
			n.authors[ngram] = nil
		}
	}
	n.resultNgramCounts[agent] = len(ngrams)
}

// findLinksTo returns a link from each earlier agent of the same workflow whose result the prompt of recipient quotes.
func (n *ngramIndex) findLinksTo(recipient *run.Agent) []Link {
	sharedCounts := map[*run.Agent]int{}
	for _, ngram := range n.promptNgrams[recipient] {
		author := n.authors[ngram]
		if author == nil || author == recipient {
			continue
		}
		if author.WorkflowID == recipient.WorkflowID && author.End <= recipient.Start {
			sharedCounts[author]++
		}
	}
	var links []Link
	for author, sharedCount := range sharedCounts {
		if sharedCount >= min(minSharedNgrams, n.resultNgramCounts[author]) {
			links = append(links, Link{From: author.ID, To: recipient.ID, Time: recipient.Start})
		}
	}
	slices.SortFunc(links, func(a, b Link) int { return cmp.Compare(a.From, b.From) })
	return links
}

// hashNgrams yields the hash of each n-gram in text. It ignores punctuation, whitespace and JSON escapes.
func hashNgrams(text string) iter.Seq[ngramHash] {
	return func(yield func(ngramHash) bool) {
		var window [ngramLength]uint64
		var wordHash uint64
		wordCount := 0
		isEscaped := false
		for _, r := range text + " " {
			isWordRune := (unicode.IsLetter(r) || unicode.IsDigit(r)) && !isEscaped
			isEscaped = r == '\\' && !isEscaped
			if isWordRune {
				wordHash = (wordHash ^ uint64(r)) * fnvPrime
			}
			// In scripts without spaces, each character counts as a word.
			if wordHash == 0 || isWordRune && r < firstUnspacedRune {
				continue
			}
			copy(window[:], window[1:])
			window[ngramLength-1] = wordHash
			wordHash = 0
			wordCount++
			if wordCount >= ngramLength && !yield(combineWordHashes(&window)) {
				return
			}
		}
	}
}

func combineWordHashes(window *[ngramLength]uint64) ngramHash {
	var hash uint64
	for _, wordHash := range window {
		hash = (bits.RotateLeft64(hash, 5) ^ wordHash) * fnvPrime
	}
	return ngramHash(hash)
}
