package evefyne

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"github.com/evestore/evestore/ui/viewer"
)

// traceTools are the controls above a trace's tree.
type traceTools struct {
	*fyne.Container
	trace         *Trace
	search        *widget.Entry
	filter        *widget.Select
	failure, more *widget.Button
}

func newTraceTools(t *Trace) *traceTools {
	m := t.model
	tools := &traceTools{trace: t, search: widget.NewEntry()}
	tools.search.SetPlaceHolder(m.Words().Search)
	tools.search.OnChanged = func(text string) {
		if text != m.Query() {
			t.do(func() { m.Search(text) })
		}
	}
	tools.search.OnSubmitted = func(string) { t.do(func() { m.NextMatch(1) }) }

	filters := m.Filters()
	var labels []string
	for _, filter := range filters {
		labels = append(labels, filter.Label)
	}
	tools.filter = widget.NewSelect(labels, func(string) {
		if chosen := filters[tools.filter.SelectedIndex()]; chosen != m.Filter() {
			t.do(func() { m.SetFilter(chosen.State) })
		}
	})
	tools.filter.PlaceHolder = filters[0].Label
	tools.failure = widget.NewButton(m.Words().NextFailure, func() { t.do(func() { m.NextFailure(1) }) })
	tools.more = &widget.Button{Icon: theme.MoreVerticalIcon(), Importance: widget.LowImportance, OnTapped: tools.showMenu}
	buttons := container.NewHBox(tools.filter, tools.failure, tools.more)
	tools.Container = container.NewPadded(container.NewBorder(nil, nil, nil, buttons, tools.search))
	return tools
}

func (tools *traceTools) show(summary viewer.Summary) {
	m := tools.trace.model
	if tools.search.Text != m.Query() {
		tools.search.SetText(m.Query())
	}
	if tools.filter.Selected != m.Filter().Label {
		tools.filter.SetSelected(m.Filter().Label)
	}
	if failed := summary.Failures > 0; failed != tools.failure.Visible() {
		showIf(failed, tools.failure)
		tools.Refresh()
	}
}

func (tools *traceTools) showMenu() {
	window := windowOf(tools.more)
	if window == nil {
		return
	}
	t := tools.trace
	m := t.model
	words := m.Words()
	item := func(label string, change func()) *fyne.MenuItem {
		return fyne.NewMenuItem(label, func() { t.do(change) })
	}
	request := item(words.NextRequest, func() { m.NextRequest(1) })
	request.Disabled = m.Summary().Requests == 0
	zoom := item(words.Zoom, m.Zoom)
	zoom.Checked = m.Axis().Zoomed
	menu := fyne.NewMenu("", request, zoom, item(words.FoldAll, m.FoldAll), item(words.UnfoldAll, m.UnfoldAll))
	widget.ShowPopUpMenuAtRelativePosition(menu, window.Canvas(), fyne.NewPos(0, tools.more.Size().Height), tools.more)
}
