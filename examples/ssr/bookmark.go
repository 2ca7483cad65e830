package main

import (
	"crypto/sha256"
	"fmt"
	"strconv"
	"strings"
)

// digests holds at index i a digest of the HTML of messages 0 to i. Revisions
// belong to one store, but any instance can compare these.
type digests []string

// extend returns the digests with those of more messages.
func (d digests) extend(messages []*node) digests {
	for _, message := range messages {
		hash := sha256.New()
		if len(d) > 0 {
			fmt.Fprint(hash, d[len(d)-1])
		}
		message.write(hash)
		d = append(d, abbreviate(hash.Sum(nil)))
	}
	return d
}

// bookmark describes a page by the digests of all its messages, and of all but
// the last 1, 4, 16 and so on. It stays short, and since changes are mostly
// near the end, one of them mostly still holds when the page comes back.
func (d digests) bookmark() string {
	var marks []string
	for back := 0; back < len(d); back = max(1, 4*back) {
		count := len(d) - back
		marks = append(marks, strconv.Itoa(count)+"."+d[count-1])
	}
	return strings.Join(marks, "~")
}

// shared returns how many leading messages a page with the bookmark has right.
func (d digests) shared(bookmark string) int {
	for mark := range strings.SplitSeq(bookmark, "~") {
		number, digest, _ := strings.Cut(mark, ".")
		if count, _ := strconv.Atoi(number); count > 0 && count <= len(d) && d[count-1] == digest {
			return count
		}
	}
	return 0
}
