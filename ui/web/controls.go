package web

import (
	"html/template"

	"github.com/evestore/evestore/ui"
)

// controls are the elements outside the thread that follow the chat.
type controls struct {
	connection, footer, dock, stop shell
	// requests keeps each one's HTML, since one of thousands may change at a time.
	requests map[requestLook]string
}

type controlsData struct {
	scope
	Chat ui.Chat
	// Requests has an element for each.
	Requests []template.HTML
}

type requestData struct {
	scope
	Request ui.Request
}

// A requestLook is all that can change of a request.
type requestLook struct {
	id, asker, task string
	status          ui.Status
}

func newControls() controls {
	return controls{
		connection: shell{id: "eve-connection"},
		footer:     shell{id: "eve-footer"},
		dock:       shell{id: "eve-dock"},
		stop:       shell{id: "eve-stop"},
	}
}

func (c *controls) all() map[string]*shell {
	return map[string]*shell{"connection": &c.connection, "footer": &c.footer, "dock": &c.dock, "stop": &c.stop}
}

func (c *controls) advance(p *painter, chat ui.Chat) {
	data := controlsData{Chat: chat}
	earlier := c.requests
	c.requests = map[requestLook]string{}
	for _, request := range chat.Requests() {
		look := requestLook{id: request.ID, asker: request.Asker, task: request.Task, status: request.Status}
		html, known := earlier[look]
		if !known {
			s := p.with(childID("request", request.ID))
			html = s.element("request", requestData{scope: s, Request: request})
		}
		c.requests[look] = html
		data.Requests = append(data.Requests, template.HTML(html))
	}
	for name, element := range c.all() {
		data.scope = p.with(element.id)
		p.reshell(element, data.element(name, data))
	}
}
