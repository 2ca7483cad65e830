package sheet

// A Node is a leaf, or has children that are made when they are needed.
type Node struct {
	// Key is unique among its siblings, and stays while the node does.
	Key   string
	Len   int
	Child func(i int) Node
	// Nested sets it in, behind a bar.
	Nested bool

	content any // comparable
	draw    func(*Pen)
}

// Leaf returns a node that is drawn again only when its content differs.
func Leaf[T comparable](key string, content T, draw func(*Pen)) Node {
	return Node{Key: key, content: content, draw: draw}
}

// Group returns a node that has these children.
func Group(key string, children ...Node) Node {
	return Node{Key: key, Len: len(children), Child: func(i int) Node { return children[i] }}
}

// A place is a node with the way to it.
type place struct {
	parent *place
	node   Node
	index  int
	// id is unique in the tree.
	id    string
	depth int
	// nesting counts the nested nodes on the way.
	nesting int
}

type direction int

const (
	backward direction = -1
	forward  direction = +1
)

func (p *place) child(i int) *place {
	node := p.node.Child(i)
	child := &place{parent: p, node: node, index: i, id: p.id + "\x00" + node.Key, depth: p.depth + 1, nesting: p.nesting}
	if node.Nested {
		child.nesting++
	}
	return child
}

// enter returns the first leaf that is met when going into p.
func (p *place) enter(going direction) *place {
	for p.node.Len > 0 {
		if going == forward {
			p = p.child(0)
		} else {
			p = p.child(p.node.Len - 1)
		}
	}
	return p
}

// next returns the neighbouring leaf, or nil.
func (p *place) next(going direction) *place {
	for ; p.parent != nil; p = p.parent {
		if i := p.index + int(going); i >= 0 && i < p.parent.node.Len {
			return p.parent.child(i).enter(going)
		}
	}
	return nil
}

// within returns the same place in a newer tree or, if it is gone, one near it.
func (p *place) within(root Node) *place {
	if p.parent == nil {
		return &place{node: root}
	}
	parent := p.parent.within(root)
	if parent.id != p.parent.id || parent.node.Len == 0 {
		return parent
	}
	const farthest = 64
	near := min(p.index, parent.node.Len-1)
	for distance := range farthest {
		for _, i := range [...]int{near + distance, near - distance - 1} {
			if i < 0 || i >= parent.node.Len {
				continue
			}
			if child := parent.child(i); child.id == p.id {
				return child
			}
		}
	}
	return parent.child(near)
}

// compare orders two leaves of one tree.
func (p *place) compare(q *place) int {
	switch {
	case p.depth > q.depth:
		return p.parent.compare(q)
	case p.depth < q.depth:
		return p.compare(q.parent)
	case p.parent == nil:
		return 0
	}
	if order := p.parent.compare(q.parent); order != 0 {
		return order
	}
	return p.index - q.index
}
