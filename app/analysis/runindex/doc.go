// Package runindex maps log files to run summaries, and searches all of their runs.
//
// It never holds all events at once. Each file is reduced to fragments, which name what it shares with other files.
// Fragments that share a key form a group: the smallest set of files whose runs are the same as in a load of all files.
// A group is loaded, summarized and released, and loaded again only when one of its fragments changes.
package runindex
