package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/reducer"
)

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
	var f fileFold
	if err := f.read(transform.NewReader(input, unicode.BOMOverride(transform.Nop))); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	for _, flaw := range f.flaws {
		cfg.log.Warn("a line was not understood", "file", name, "error", flaw)
	}
	return f.Conversation(), nil
}

// A fileFold folds a saved stream. Flaws are reported only once it is clear that
// the file is a stream at all.
type fileFold struct {
	reducer.Reducer
	number     int // of the current line in the file, from 1
	understood bool
	heartbeat  bool
	flaws      []error
	// invalid takes its position only if a newline ends it. Otherwise it is a
	// line that was cut short.
	invalid event.Line
}

const maxFlaws = 20

func (f *fileFold) read(input io.Reader) error {
	for lines, err := range (event.Reader{}).Batches(io.MultiReader(input, strings.NewReader("\n"))) {
		for i := 0; i < len(lines) && err == nil; i++ {
			err = f.take(lines[i])
		}
		if err != nil {
			return err
		}
	}
	if f.understood || f.heartbeat && len(f.flaws) == 0 {
		return nil
	}
	return fmt.Errorf("not an eve stream: %w", cmp.Or(append(f.flaws, errors.New("it is empty"))...))
}

func (f *fileFold) take(line event.Line) error {
	f.number++
	f.Apply(f.invalid)
	switch {
	case errors.Is(line.Err, event.ErrOldFormat) && f.understood:
		return fmt.Errorf("line %d: %w", f.number, line.Err)
	case errors.Is(line.Err, event.ErrOldFormat):
		return fmt.Errorf("not an eve stream of version %d: line %d is a bare event, as in version 26", event.StreamVersion, f.number)
	case strings.HasPrefix(line.Text(), `{"$eve":"archive"`):
		return errors.New("this is an archive; open it with -archive")
	case line.Err != nil && len(f.flaws) < maxFlaws:
		f.flaws = append(f.flaws, fmt.Errorf("line %d: %w", f.number, line.Err))
	}
	if line.Kind == event.LineInvalid {
		f.invalid = line
		return nil
	}
	f.Apply(line)
	f.understood = f.understood || len(line.Events) > 0 || line.Kind == event.LineCommit && line.Err == nil
	f.heartbeat = f.heartbeat || line.Kind >= event.LineSkipped && strings.TrimSpace(line.Text()) != ""
	return nil
}
