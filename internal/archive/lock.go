package archive

import (
	"context"
	"fmt"
	"os"
	"runtime"
	"time"

	"github.com/gofrs/flock"
)

const lockPatience = time.Minute

// lock takes a lock file, which exists only while it is held or after a crash.
func lock(path string) (unlock func(), err error) {
	ctx, cancel := context.WithTimeout(context.Background(), lockPatience)
	defer cancel()
	for {
		file := flock.New(path)
		_, err := file.TryLockContext(ctx, 5*time.Millisecond)
		if err != nil {
			return nil, fmt.Errorf("store: locking the archive: %w", err)
		}
		if isCurrent(file) {
			return func() { release(file) }, nil
		}
		_ = file.Close() // its last holder has removed it
	}
}

func isCurrent(file *flock.Flock) bool {
	held, heldErr := file.Stat()
	named, namedErr := os.Stat(file.Path())
	return heldErr == nil && namedErr == nil && os.SameFile(held, named)
}

// release removes the file while nobody else can hold it. Windows removes no open
// file, which serves as well. One that stays does no harm.
func release(file *flock.Flock) {
	if runtime.GOOS == "windows" {
		_ = file.Close()
		_ = os.Remove(file.Path())
		return
	}
	_ = os.Remove(file.Path())
	_ = file.Close()
}
