// Package marker writes the record that stands for lines which a stream leaves out.
package marker

import "strconv"

// Append appends the marker that skips from line next to position, if that is later.
func Append(stream []byte, next, position int) []byte {
	if position <= next {
		return stream
	}
	stream = append(stream, `{"$eve":"position","next":`...)
	return append(strconv.AppendInt(stream, int64(position), 10), "}\n"...)
}
