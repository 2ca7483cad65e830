package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"

	"github.com/evestore/evestore/reducer"
)

// foldFile reads the -file. If that names its session, cfg.session does from then on.
func (cfg *config) foldFile() (*reducer.Conversation, error) {
	input, name := cfg.stdin, "standard input"
	if cfg.file != "-" {
		file, err := os.Open(cfg.file)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		input, name = file, cfg.file
	}
	saved, err := reducer.Read(input)
	if err == nil && cfg.db != "" {
		err = cfg.checkKeepable(saved)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	for _, warning := range saved.Warnings {
		cfg.log.Warn("part of the file was not understood", "file", name, "error", warning)
	}
	cfg.session = cmp.Or(cfg.session, saved.SessionID)
	return saved.Conversation, nil
}

// checkKeepable refuses lines that -db would keep in the place of others.
func (cfg *config) checkKeepable(saved *reducer.File) error {
	if saved.SessionID != "" && saved.SessionID != cfg.session {
		return fmt.Errorf("it holds the session %q, not %q", saved.SessionID, cfg.session)
	}
	for _, warning := range saved.Warnings {
		if errors.Is(warning, reducer.ErrNoBeginning) {
			return warning
		}
	}
	return nil
}
