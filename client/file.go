package client

import (
	"cmp"
	"fmt"
	"io"
	"mime"
	"net/http"
	"os"
	"path/filepath"
	"strings"
)

// maxFile is four times what an agent accepts unless it is told otherwise.
const maxFile = 100 << 20

// File reads a file of up to 100 MiB as a part of a message. Its media type comes
// from its extension or, if that is unknown, from its content.
func File(path string) (FilePart, error) {
	file, err := os.Open(path)
	if err != nil {
		return FilePart{}, err
	}
	defer file.Close()
	tooLarge := fmt.Errorf("%w: %s is over the limit of %d bytes", ErrInvalidMessage, path, maxFile)
	if info, err := file.Stat(); err == nil && info.Size() > maxFile {
		return FilePart{}, tooLarge
	}
	data, err := io.ReadAll(io.LimitReader(file, maxFile+1))
	if err != nil {
		return FilePart{}, err
	}
	if len(data) > maxFile { // a pipe has no size
		return FilePart{}, tooLarge
	}
	mediaType, _, _ := strings.Cut(cmp.Or(mime.TypeByExtension(filepath.Ext(path)), http.DetectContentType(data)), ";")
	return FilePart{MediaType: mediaType, Filename: filepath.Base(path), Data: data}, nil
}
