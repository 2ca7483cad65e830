// Panel is a Fyne program outside the module that shows a chat, and prints its reply.
package main

import (
	"context"
	"fmt"
	"log"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/test"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/evetest"
	"github.com/evestore/evestore/store"
	evefyne "github.com/evestore/evestore/ui/fyne"
)

func main() {
	server := evetest.NewServer(nil)
	defer server.Close()
	agent, err := client.New(server.URL, nil)
	if err != nil {
		log.Fatal(err)
	}
	s := store.New(agent, nil)
	if _, err := s.Run(context.Background(), client.Text("hello"), nil); err != nil {
		log.Fatal(err)
	}
	if err := s.Close(); err != nil {
		log.Fatal(err)
	}
	test.NewApp()
	chat := evefyne.NewChat(s, nil)
	chat.Resize(fyne.NewSize(400, 400))
	printReply(chat)
}

func printReply(object fyne.CanvasObject) {
	switch object := object.(type) {
	case *canvas.Text:
		if strings.HasPrefix(object.Text, "You said") {
			fmt.Println(object.Text)
		}
	case *fyne.Container:
		for _, child := range object.Objects {
			printReply(child)
		}
	case fyne.Widget:
		for _, child := range test.WidgetRenderer(object).Objects() {
			printReply(child)
		}
	}
}
