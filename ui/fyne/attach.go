package evefyne

import (
	"context"
	"io"
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/dialog"
	"fyne.io/fyne/v2/storage"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/ui"
)

// Attach adds files to the draft, such as those that were dropped on a window.
func (c *Composer) Attach(uris ...fyne.URI) {
	c.reading++
	c.draw()
	chat := c.chat
	opts := c.feed.opts
	room := max(opts.MaxUpload, 0) - sizeOf(c.files)
	go func() {
		files, problem := readFiles(uris, room, opts)
		onLoop(context.Background(), func() {
			c.reading--
			c.feed.setProblem(problem)
			c.addFiles(chat, files)
			c.draw()
		})
	}()
}

func (c *Composer) addFiles(chat chatKey, files []client.FilePart) {
	switch {
	case len(files) == 0:
	case !chat.is(c.chat):
		c.addTo(chat, draft{files: files})
	case sizeOf(c.files)+sizeOf(files) > c.feed.opts.MaxUpload: // others came meanwhile
		c.feed.setProblem(tooLarge(c.feed.opts))
	default:
		c.setFiles(slices.Concat(c.files, files))
	}
}

func sizeOf(files []client.FilePart) (size int64) {
	for _, file := range files {
		size += int64(len(file.Data))
	}
	return size
}

func tooLarge(opts Options) string {
	return ui.Fill(opts.Words.TooLarge, "size", opts.Words.Size(max(opts.MaxUpload, 0)))
}

// readFiles returns those that can be read and fit, and words what is wrong with any other.
func readFiles(uris []fyne.URI, room int64, opts Options) (files []client.FilePart, problem string) {
	for _, uri := range uris {
		data, err := readUpTo(uri, room+1)
		switch {
		case err != nil:
			problem = ui.Fill(opts.Words.FileUnreadable, "name", uri.Name())
		case int64(len(data)) > room || opts.MaxUpload < 0:
			problem = tooLarge(opts)
		default:
			room -= int64(len(data))
			files = append(files, client.FilePart{MediaType: uri.MimeType(), Filename: uri.Name(), Data: data})
		}
	}
	return files, problem
}

func readUpTo(uri fyne.URI, limit int64) ([]byte, error) {
	file, err := storage.Reader(uri)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, limit))
}

func (c *Composer) chooseFile() {
	window := windowOf(c)
	if window == nil {
		return
	}
	chooser := dialog.NewFileOpen(func(file fyne.URIReadCloser, err error) {
		if err != nil {
			c.feed.setProblem(ui.Fill(c.feed.opts.Words.FileUnreadable, "name", c.feed.opts.Words.File))
		} else if file != nil {
			_ = file.Close() // nothing was written
			c.Attach(file.URI())
		}
	}, window)
	chooser.Show()
	chooser.Resize(window.Canvas().Size())
}
