package agentdir

const pluginDirectory = "plugins/cache/awv-local/awv"

// All returns the descriptors of the supported CLIs, in the order in which commands report them.
func All() []*CLI { return []*CLI{Codex(), Claude(), Gemini(), Copilot(), OpenCode()} }

// Codex returns the descriptor of Codex.
func Codex() *CLI {
	return &CLI{
		ID:                "codex",
		Name:              "Codex",
		DirectoryVariable: "CODEX_HOME",
		DefaultDirectory:  "~/.codex",
		LogDirectories:    []string{"sessions", "archived_sessions"},
		IndexFiles:        []string{"session_index.jsonl"},
		Hooks: &Hooks{
			SettingsFile:     "hooks.json",
			ProjectDirectory: ".codex",
			PluginDirectory:  pluginDirectory,
			// PostModelRequest is the only event that reports tokens or a failed turn.
			Events: []string{
				"SessionStart", "UserPromptSubmit", "PreToolUse", "PermissionRequest", "PostToolUse",
				"SubagentStart", "SubagentStop", "Stop", "SessionEnd", "PostModelRequest", "Interrupt",
			},
			Dialect: Dialect{HasDedicatedFile: true, TrustFile: "config.toml"},
		},
	}
}

// Claude returns the descriptor of Claude Code.
func Claude() *CLI {
	// Earlier versions ignore a whole settings file that names one unknown event.
	const firstTolerantVersion = "v2.1.101"
	return &CLI{
		ID:                "claude",
		Name:              "Claude Code",
		DirectoryVariable: "CLAUDE_CONFIG_DIR",
		DefaultDirectory:  "~/.claude",
		LogDirectories:    []string{"projects"},
		SidecarSuffix:     ".jsonl",
		Hooks: &Hooks{
			SettingsFile:      "settings.json",
			LocalSettingsFile: "settings.local.json",
			ProjectDirectory:  ".claude",
			ProjectVariable:   "CLAUDE_PROJECT_DIR",
			PluginDirectory:   pluginDirectory,
			Events: []string{
				"SessionStart", "UserPromptSubmit", "PreToolUse", "PermissionRequest", "PostToolUse",
				"SubagentStart", "SubagentStop", "Stop", "SessionEnd", "PostToolUseFailure", "StopFailure",
				"PermissionDenied", "Elicitation", "ElicitationResult", "Interrupt",
			},
			MinVersions: map[string]string{
				"StopFailure":       firstTolerantVersion,
				"PermissionDenied":  firstTolerantVersion,
				"Elicitation":       firstTolerantVersion,
				"ElicitationResult": firstTolerantVersion,
				"Interrupt":         "v2.1.335",
			},
			Executable: "claude",
			Dialect:    Dialect{AcceptsArgs: true},
		},
	}
}

// Gemini returns the descriptor of the Gemini CLI.
func Gemini() *CLI {
	return &CLI{
		ID:                   "gemini",
		Name:                 "Gemini CLI",
		DirectoryVariable:    "GEMINI_CLI_HOME",
		VariableSubdirectory: ".gemini",
		DefaultDirectory:     "~/.gemini",
		LogDirectories:       []string{"tmp"},
		// A project's directory also holds the shell history and saved tool outputs.
		LogPatterns: []string{"*/chats", "*/.project_root"},
	}
}

// Copilot returns the descriptor of the GitHub Copilot CLI.
func Copilot() *CLI {
	return &CLI{
		ID:                "copilot",
		Name:              "Copilot CLI",
		DirectoryVariable: "COPILOT_HOME",
		DefaultDirectory:  "~/.copilot",
		LogDirectories:    []string{"session-state"},
		// A session's directory also holds backups of edited files. The pattern's first element also
		// admits session-state/ID.jsonl, which old versions write.
		LogPatterns: []string{"*/events.jsonl"},
	}
}

// OpenCode returns the descriptor of OpenCode, which uses the XDG directories on every operating system.
func OpenCode() *CLI {
	return &CLI{
		ID:                   "opencode",
		Name:                 "OpenCode",
		DirectoryVariable:    "XDG_DATA_HOME",
		VariableSubdirectory: "opencode",
		DefaultDirectory:     "~/.local/share/opencode",
		LogDirectories:       []string{"."},
		LogPatterns:          []string{"opencode*.db", "storage"},
		LogFileVariable:      "OPENCODE_DB",
	}
}
