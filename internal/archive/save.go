package archive

import (
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
)

// saving keeps two saves of one session from each merging with the same old file.
var saving [64]sync.Mutex

// Save merges the archive with the one in a file, and replaces that atomically.
func (a Archive) Save(path string) error {
	mu := &saving[crc32.ChecksumIEEE([]byte(a.SessionID))%uint32(len(saving))]
	mu.Lock()
	defer mu.Unlock()
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	old, err := readFile(path, a.SessionID)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s was left as it is: %w", path, err)
	}
	temp, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+".*")
	if err != nil {
		return err
	}
	if err = cmp.Or(a.merge(old).Write(temp), temp.Sync(), temp.Close()); err == nil {
		err = os.Rename(temp.Name(), path)
	}
	if err != nil {
		return errors.Join(err, os.Remove(temp.Name()))
	}
	return nil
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
		if i, ok := at[name(s)]; !ok {
			a.Sessions = append(a.Sessions, s)
		} else if s.Position > a.Sessions[i].Position {
			a.Sessions[i] = s
		}
	}
	return a
}
