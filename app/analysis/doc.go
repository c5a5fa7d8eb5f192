// Package analysis groups the packages that derive information from runs: problems (findings),
// time attribution (timing), cost tables (summary, usage), edited files (changes), data flow between
// agents (handoff) and full-text matches (search). Its tests run them together on captured logs.
package analysis
