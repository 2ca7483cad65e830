package patch_test

import (
	"fmt"

	"github.com/evestore/evestore/patch"
	"github.com/evestore/evestore/store"
)

func ExampleBetween() {
	s := store.New(nil, &store.Options{SessionID: "s"})
	before := s.Snapshot()
	s.NewSession()

	data, err := patch.Between(before, s.Snapshot())
	fmt.Println(string(data), err)
	// Output: {"from":1,"to":2,"ops":[["delete",["session"]]]} <nil>
}
