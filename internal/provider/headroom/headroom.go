// Package headroom lets the heap grow a little further before each collection. The CLI starts the provider three
// times for a plan, and each start would otherwise collect again and again while iceberg-go builds its function tables.
// The package imports nothing, so that it is initialised first.
package headroom

// Block counts as live heap, but is never written to and so takes no memory.
var Block = make([]byte, 16<<20)

// Referring to it keeps the linker from dropping it.
func init() { Block = Block[:0] }
