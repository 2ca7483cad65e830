package web

import (
	"cmp"
	"errors"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"net/url"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/internal/service"
)

// A draft is a message as its form has it.
type draft struct {
	key, text string
	files     []client.FilePart
}

// formSlack is for a form's other fields and its framing.
const formSlack = 64 << 10

// readForm reads a posted form into memory. It stops at the first byte past a limit.
func (v *visit) readForm() (url.Values, error) {
	form := url.Values{}
	var err error
	if mediaType, _, _ := mime.ParseMediaType(v.r.Header.Get("Content-Type")); mediaType == "multipart/form-data" {
		v.r.Body = http.MaxBytesReader(v.w, v.r.Body, 2*MaxText+max(v.opts.MaxUpload, 0)+formSlack)
		err = v.readParts(form)
	} else {
		const longestEscape = len("%FF")
		v.r.Body = http.MaxBytesReader(v.w, v.r.Body, int64(longestEscape)*MaxText+formSlack)
		err = v.r.ParseForm()
		form = v.r.PostForm
	}
	v.draft.text = service.Clean(cmp.Or(form.Get("suggestion"), form.Get("text")))
	v.draft.key = form.Get("key")
	_, overflows := errors.AsType[*http.MaxBytesError](err)
	switch {
	case errors.Is(err, service.ErrTooLarge):
		return nil, err
	case overflows, len(v.draft.text) > MaxText:
		return nil, service.ErrTooLong
	case err != nil:
		return nil, errors.Join(client.ErrInvalidMessage, err)
	}
	return form, nil
}

func (v *visit) readParts(form url.Values) error {
	parts, err := v.r.MultipartReader()
	if err != nil {
		return err
	}
	room := max(v.opts.MaxUpload, 0)
	for range 2 * client.MaxParts {
		part, err := parts.NextPart()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		if part.FileName() == "" {
			value, err := io.ReadAll(part)
			if err != nil {
				return err
			}
			form.Add(part.FormName(), string(value))
			continue
		}
		file, err := readFile(part, room)
		if err != nil {
			return err
		}
		room -= int64(len(file.Data))
		v.draft.files = append(v.draft.files, file)
	}
	return errors.New("web: the form has too many parts")
}

func readFile(part *multipart.Part, room int64) (client.FilePart, error) {
	data, err := io.ReadAll(io.LimitReader(part, room+1))
	if int64(len(data)) > room || room == 0 {
		return client.FilePart{}, service.ErrTooLarge
	}
	mediaType, _, _ := mime.ParseMediaType(part.Header.Get("Content-Type"))
	return client.FilePart{MediaType: cmp.Or(mediaType, "application/octet-stream"), Filename: part.FileName(), Data: data}, err
}
