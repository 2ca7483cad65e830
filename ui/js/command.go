package js

import (
	"cmp"
	"context"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/internal/service"
)

// run carries out a command. It returns the id of the chat that it made or sent to.
func run(ctx context.Context, v service.Visit, asked request) (chat string, err error) {
	switch asked.Do {
	case "send":
		return v.Send(ctx, service.Message(asked.Key, asked.Text, filesOf(asked.Files)))
	case "create":
		chat, err = v.Pool.Create(ctx, v.Who, asked.Text)
		return chat, service.FromStorage(err)
	case "answer":
		err = v.Answer(ctx, event.Answer{InteractionID: asked.Target, OptionID: asked.Option, Text: asked.Text})
	case "stop":
		err = v.Stop(ctx, asked.Target)
	case "retry":
		err = v.Retry(ctx, asked.Target)
	case "discard":
		err = v.Discard(ctx, asked.Target)
	case "rename":
		err = v.Rename(ctx, asked.Text)
	case "delete":
		err = v.Delete(ctx)
	default:
		err = client.ErrInvalidMessage
	}
	return "", err
}

func filesOf(attachments []attachment) (files []client.FilePart) {
	for _, a := range attachments {
		files = append(files, client.FilePart{Filename: a.Name, MediaType: cmp.Or(a.MediaType, "application/octet-stream"), Data: a.Data})
	}
	return files
}
