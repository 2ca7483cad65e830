package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/evestore/evestore/store"
	"github.com/evestore/evestore/ui/web"
)

// writeHTML writes the trace as a page. It replaces a file whole or not at all.
func writeHTML(path string, snap *store.Snapshot) error {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return writeInPlace(path, snap)
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	temp, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+".*")
	if err != nil {
		return fmt.Errorf("writing %s: %w", path, errors.Unwrap(err)) // not the name of a file that never was
	}
	err = cmp.Or(web.WriteTrace(temp, snap, nil), temp.Sync(), temp.Close())
	if err == nil {
		err = os.Rename(temp.Name(), path)
	}
	if err != nil {
		return errors.Join(err, os.Remove(temp.Name()))
	}
	return nil
}

// writeInPlace is for a pipe or a device, which a rename would replace.
func writeInPlace(path string, snap *store.Snapshot) error {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	return cmp.Or(web.WriteTrace(file, snap, nil), file.Close())
}
