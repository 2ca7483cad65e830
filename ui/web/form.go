package web

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"net/url"
	"strings"

	"github.com/evestore/evestore/client"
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
	// Forms put CRLF at the ends of lines.
	text := strings.ReplaceAll(cmp.Or(form.Get("suggestion"), form.Get("text")), "\r\n", "\n")
	v.draft.text = strings.ToValidUTF8(strings.TrimSpace(text), "\uFFFD")
	v.draft.key = form.Get("key")
	_, overflows := errors.AsType[*http.MaxBytesError](err)
	switch {
	case errors.Is(err, errTooLarge):
		return nil, err
	case overflows, len(v.draft.text) > MaxText:
		return nil, errTooLong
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
		return client.FilePart{}, errTooLarge
	}
	mediaType, _, _ := mime.ParseMediaType(part.Header.Get("Content-Type"))
	return client.FilePart{MediaType: cmp.Or(mediaType, "application/octet-stream"), Filename: part.FileName(), Data: data}, err
}

// message gives a form that is sent twice one key. The content counts too, since Back
// brings an old form's key with it.
func (d draft) message() client.Message {
	m := client.Text(d.text, d.files...)
	if d.key == "" {
		return m
	}
	sum := sha256.New()
	fmt.Fprintf(sum, "%q%q", d.key, d.text)
	for _, file := range d.files {
		fmt.Fprintf(sum, "%q%d:", file.Filename, len(file.Data))
		sum.Write(file.Data)
	}
	m.IdempotencyKey = fmt.Sprintf("form:%x", sum.Sum(nil)[:16])
	return m
}
