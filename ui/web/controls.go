package web

import (
	"strings"

	"github.com/evestore/evestore/ui"
)

// controls are the elements outside the thread that follow the chat.
type controls struct {
	connection, footer, dock, stop shell
	// requests are what the dock's slot holds.
	requests []*requestView
}

type controlsData struct {
	scope
	Chat ui.Chat
}

type requestView struct {
	shell
	look requestLook
}

// A requestLook is all that can change of a request.
type requestLook struct {
	asker, task string
	status      ui.Status
}

type requestData struct {
	scope
	Request ui.Request
}

func newControls() controls {
	return controls{
		connection: shell{id: "eve-connection"},
		footer:     shell{id: "eve-footer"},
		dock:       shell{id: "eve-dock"},
		stop:       shell{id: "eve-stop"},
	}
}

func (c *controls) advance(p *painter, chat ui.Chat) {
	for name, element := range map[string]*shell{"connection": &c.connection, "footer": &c.footer, "dock": &c.dock, "stop": &c.stop} {
		data := controlsData{scope: p.with(element.id), Chat: chat}
		p.reshell(element, data.element(name, data))
	}
	c.advanceRequests(p, chat.Requests())
}

// advanceRequests relies on their keeping their order.
func (c *controls) advanceRequests(p *painter, requests []ui.Request) {
	earlier := make(map[string]*requestView, len(c.requests))
	for _, v := range c.requests {
		earlier[v.id] = v
	}
	c.requests = nil
	after := ""
	for _, request := range requests {
		data := requestData{scope: p.with(childID("request", request.ID) + "-request"), Request: request}
		look := requestLook{asker: request.Asker, task: request.Task, status: request.Status}
		v := earlier[data.ID]
		switch {
		case v == nil:
			v = &requestView{shell: shell{id: data.ID, html: data.element("request", data)}}
			p.emit(edit{Op: opInsert, ID: c.dock.id, After: after, HTML: v.html})
		case v.look != look:
			p.reshell(&v.shell, data.element("request", data))
		}
		v.look = look
		delete(earlier, v.id)
		c.requests = append(c.requests, v)
		after = v.id
	}
	for id := range earlier {
		p.emit(edit{Op: opRemove, ID: id})
	}
}

// wholeDock returns the dock with its requests.
func (c *controls) wholeDock() shell {
	return shell{id: c.dock.id, html: htmlOf(func(out *strings.Builder) {
		c.dock.write(out, func() {
			for _, v := range c.requests {
				out.WriteString(v.html)
			}
		})
	})}
}
