// Package enum names numbered constants.
package enum

import "fmt"

// Name returns the name at a value's index or, for a value that has none, its type and number.
func Name[T ~int](value T, names ...string) string {
	if value < 0 || int(value) >= len(names) || names[value] == "" {
		return fmt.Sprintf("%T(%d)", value, int(value))
	}
	return names[value]
}
