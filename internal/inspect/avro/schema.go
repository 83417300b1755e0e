// Package avro reads Avro container files without building values: the caller takes the fields that it wants and skips the rest,
// which is most of a manifest. Whatever the input, its time and memory are bounded by the limits that it is given.
package avro

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
)

// Kind is how a value is encoded. Types that are encoded alike share one.
type Kind uint8

// The kinds of Avro's types.
const (
	Null Kind = iota
	Boolean
	Long // int, long and enum
	Float
	Double
	Bytes // bytes and string
	Fixed
	Record
	Array // array, and map as an array of pairs
	Union
)

// NoID is the ID of a field without Iceberg's field-id.
const NoID = -1

const (
	maxSchemaBytes = 1 << 20
	maxDepth       = 32
)

// Node is one type in a schema.
type Node struct {
	Kind Kind
	// Name is a primitive's name in the schema, which tells string from bytes.
	Name string
	// Fields are a record's fields, without those that take no bytes.
	Fields []Field
	// Items is an array's element type.
	Items *Node

	branches []*Node
	size     int // of a boolean, float, double or fixed
	varints  int // how many a value consists of, if it consists of nothing else
	depth    int
}

// Field is one field of a record.
type Field struct {
	ID   int
	Type *Node
}

var primitives = map[string]Node{
	"null":    {Kind: Null},
	"boolean": {Kind: Boolean, size: 1},
	"int":     {Kind: Long, varints: 1},
	"long":    {Kind: Long, varints: 1},
	"float":   {Kind: Float, size: 4},
	"double":  {Kind: Double, size: 8},
	"bytes":   {Kind: Bytes},
	"string":  {Kind: Bytes},
}

// isEmpty types are never walked: a loop over them would not use up its input, and so might not end.
func (n *Node) isEmpty() bool {
	return n.Kind == Null || n.Kind == Record && len(n.Fields) == 0 || n.Kind == Fixed && n.size == 0
}

// Field is the type of a record's field, or nil if it has none with that id. Of an optional field it is the branch that is not null.
func (n *Node) Field(id int) *Node {
	for _, field := range n.Fields {
		if field.ID != id {
			continue
		}
		for _, branch := range field.Type.branches {
			if branch.Kind != Null {
				return branch
			}
		}
		return field.Type
	}
	return nil
}

type definition struct {
	Type   json.RawMessage `json:"type"`
	Name   string          `json:"name"`
	ID     *int            `json:"field-id"`
	Size   int             `json:"size"`
	Fields []definition    `json:"fields"`
	Items  json.RawMessage `json:"items"`
	Values json.RawMessage `json:"values"`
}

// namedTypes gets a type only once it is complete, so none can be recursive.
type namedTypes map[string]*Node

var errTooDeep = errors.New("types are nested too deeply")

func parseSchema(text []byte) (*Node, error) {
	if len(text) > maxSchemaBytes {
		return nil, fmt.Errorf("it is over %d MB", maxSchemaBytes>>20)
	}
	var trimmed json.RawMessage
	if err := json.Unmarshal(text, &trimmed); err != nil {
		return nil, err
	}
	return namedTypes{}.parse(trimmed, 0)
}

func (named namedTypes) parse(text json.RawMessage, depth int) (*Node, error) {
	if depth > maxDepth {
		return nil, errTooDeep
	}
	if len(text) == 0 {
		return nil, errors.New("a type is missing")
	}
	switch text[0] {
	case '"':
		return named.reference(text)
	case '[':
		return named.union(text, depth)
	}
	var def definition
	if err := json.Unmarshal(text, &def); err != nil {
		return nil, err
	}
	node, err := named.define(def, depth)
	if err != nil {
		return nil, err
	}
	if node.depth > maxDepth {
		return nil, errTooDeep
	}
	if def.Name != "" {
		named[shortName(def.Name)] = node
	}
	return node, nil
}

func shortName(name string) string {
	return name[strings.LastIndexByte(name, '.')+1:]
}

func (named namedTypes) reference(text json.RawMessage) (*Node, error) {
	var name string
	if err := json.Unmarshal(text, &name); err != nil {
		return nil, err
	}
	if node, ok := primitives[name]; ok {
		node.Name = name
		return &node, nil
	}
	if node, ok := named[shortName(name)]; ok {
		return node, nil
	}
	return nil, fmt.Errorf("unknown type %.40q", name)
}

func (named namedTypes) union(text json.RawMessage, depth int) (*Node, error) {
	var branches []json.RawMessage
	if err := json.Unmarshal(text, &branches); err != nil {
		return nil, err
	}
	node := &Node{Kind: Union}
	for _, text := range branches {
		branch, err := named.parse(text, depth+1)
		if err != nil {
			return nil, err
		}
		node.branches, node.depth = append(node.branches, branch), max(node.depth, branch.depth+1)
	}
	return node, nil
}

func (named namedTypes) define(def definition, depth int) (*Node, error) {
	switch string(def.Type) {
	case `"record"`:
		return named.record(def.Fields, depth)
	case `"enum"`:
		return &Node{Kind: Long, varints: 1}, nil
	case `"fixed"`:
		if def.Size < 0 {
			return nil, errors.New("a fixed type has a negative size")
		}
		return &Node{Kind: Fixed, size: def.Size}, nil
	case `"array"`:
		return arrayOf(named.parse(def.Items, depth+1))
	case `"map"`:
		return arrayOf(named.record([]definition{{Type: json.RawMessage(`"string"`)}, {Type: def.Values}}, depth))
	}
	return named.parse(def.Type, depth+1)
}

func arrayOf(items *Node, err error) (*Node, error) {
	if err != nil {
		return nil, err
	}
	if items.isEmpty() {
		return nil, errors.New("an array's items hold nothing")
	}
	return &Node{Kind: Array, Items: items, depth: items.depth + 1}, nil
}

func (named namedTypes) record(fields []definition, depth int) (*Node, error) {
	node := &Node{Kind: Record}
	onlyVarints := true
	for _, def := range fields {
		fieldType, err := named.parse(def.Type, depth+1)
		if err != nil {
			return nil, err
		}
		if fieldType.isEmpty() {
			continue
		}
		field := Field{ID: NoID, Type: fieldType}
		if def.ID != nil {
			field.ID = *def.ID
		}
		node.Fields, node.depth = append(node.Fields, field), max(node.depth, fieldType.depth+1)
		onlyVarints = onlyVarints && fieldType.Kind == Long
	}
	if onlyVarints {
		node.varints = len(node.Fields)
	}
	return node, nil
}
