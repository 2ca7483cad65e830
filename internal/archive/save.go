package archive

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// Save merges the archive with the one in a file, and replaces that atomically.
func (a Archive) Save(path string) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	dir := filepath.Dir(path)
	hidden := "." + filepath.Base(path) + "."
	// Without it, two saves could each merge with the same old file.
	unlock, err := lock(filepath.Join(dir, hidden+"lock"))
	if err != nil {
		return err
	}
	defer unlock()

	old, err := readFile(path, a.SessionID)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s was left as it is: %w", path, err)
	}
	removeLeftovers(dir, hidden)
	temp, err := os.CreateTemp(dir, hidden+"*")
	if err != nil {
		return err
	}
	err = cmp.Or(a.merge(old).Write(temp), temp.Sync(), temp.Close())
	if err == nil {
		err = os.Rename(temp.Name(), path)
	}
	if err != nil {
		return errors.Join(err, os.Remove(temp.Name()))
	}
	return syncDir(dir)
}

// removeLeftovers removes the copies that killed saves were writing.
func removeLeftovers(dir, prefix string) {
	entries, _ := os.ReadDir(dir) // the save needs none of this
	for _, entry := range entries {
		suffix, ok := strings.CutPrefix(entry.Name(), prefix)
		if ok && suffix != "" && strings.Trim(suffix, "0123456789") == "" {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}

// syncDir makes a rename outlast a power cut. Windows has no such call.
func syncDir(path string) error {
	if runtime.GOOS == "windows" {
		return nil
	}
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	return cmp.Or(dir.Sync(), dir.Close())
}

func readFile(path, sessionID string) (Archive, error) {
	file, err := os.Open(path)
	if err != nil {
		return Archive{}, err
	}
	defer file.Close()
	// An empty file, such as mktemp makes, holds nothing to lose.
	if info, err := file.Stat(); err == nil && info.Mode().IsRegular() && info.Size() == 0 {
		return Archive{}, nil
	}
	return Read(file, sessionID)
}

// merge keeps, of each session, the longer stream. Streams only grow, so the
// longer holds the shorter.
func (a Archive) merge(old Archive) Archive {
	a.Sessions = slices.Clone(a.Sessions)
	name := func(s Session) string { return fmt.Sprintf("%q", s.Path) }
	at := make(map[string]int, len(a.Sessions))
	for i, s := range a.Sessions {
		at[name(s)] = i
	}
	for _, s := range old.Sessions {
		i, ok := at[name(s)]
		switch {
		case !ok:
			a.Sessions = append(a.Sessions, s)
		case s.Position > a.Sessions[i].Position:
			a.Sessions[i] = s
		case s.Position == a.Sessions[i].Position && a.Sessions[i].Unchecked:
			a.Sessions[i].Gap = s.Gap
		}
	}
	return a
}
