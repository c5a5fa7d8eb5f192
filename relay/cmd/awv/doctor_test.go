package main

import (
	"strings"
	"testing"
)

func TestDoctor_TracksInstallAndUninstall(t *testing.T) {
	t.Parallel()
	env := newTestEnv(t)
	assertContains(t, env.mustRun("doctor"), "not installed")
	codexSettingsPath := env.writeFile(".codex/hooks.json", "{\n oops")
	env.assertFails(exitFailed, "line 2 is not valid JSON", "install")
	env.assertFails(exitFailed, "line 2 is not valid JSON", "doctor")
	assertContains(t, env.mustRun("install", "--claude"), "already in "+env.resolvePath(".claude/settings.json"))

	env.writeFile(".codex/hooks.json", `{"hooks":{"Stop":[{"hooks":[{"type":"command","command":"/gone/awv hook"}]}]}}`)
	env.assertFails(exitFailed, "/gone/awv, which is not there", "doctor")
	assertContains(t, env.mustRun("install", "--codex"), "trust")
	assertContains(t, env.mustRun("doctor"), "not trusted yet")
	env.mustRun("relay", "--detach", "--no-browser", "--port", "0")
	assertContains(t, env.mustRun("doctor"), "running at")

	env.mustRun("uninstall")
	assertNotExist(t, codexSettingsPath)
	assertContains(t, env.mustRun("uninstall", "--claude"), "no hooks of awv")
}

func TestDoctor_VerifiesRelayOfOtherDataDirectory(t *testing.T) {
	t.Parallel()
	serverEnv := newTestEnv(t)
	_, relayURL := serverEnv.startRelay()
	for _, token := range []string{"", serverEnv.mustRun("token")} {
		clientEnv := newTestEnv(t)
		clientEnv.addVariables("AWV_URL="+relayURL, "AWV_TOKEN="+token)
		assertContains(t, clientEnv.mustRun("doctor"), "running at "+relayURL)
		clientEnv.addVariables("OTEL_EXPORTER_OTLP_ENDPOINT=" + relayURL)
		assertContains(t, clientEnv.mustRun("doctor"), "OTEL_EXPORTER_OTLP_ENDPOINT points to the relay")
	}
}

func TestDoctor_ReportsDisabledHooks(t *testing.T) {
	t.Parallel()
	env := newTestEnv(t)
	env.mustRun("install", "--codex")
	for _, config := range []string{
		"[features]\nhooks = false # off",
		"features.hooks=false",
		"features = { codex_hooks = false }",
		"profile = 'work'\n[profiles.work.features]\nhooks = false",
	} {
		env.writeFile(".codex/config.toml", config)
		env.assertFails(exitFailed, "hooks = false", "doctor")
	}
	env.writeFile(".codex/config.toml", "[features]\n# hooks = false\n[profiles.unused.features]\nhooks = false")
	env.mustRun("doctor")

	env.writeFile(".claude/settings.json", `{"disableAllHooks":true}`)
	env.mustRun("doctor")
	env.mustRun("install", "--claude")
	env.assertFails(exitFailed, "disableAllHooks", "doctor")
}

func TestDoctor_ReportsJournalSize(t *testing.T) {
	t.Parallel()
	env := newTestEnv(t)
	for _, name := range []string{"workflow-1.jsonl", "workflow-2.jsonl"} {
		env.writeFile(".awv/logs/"+name, strings.Repeat("x", 1<<20))
	}
	assertContains(t, env.mustRun("doctor"), "2 journals (2")
}
