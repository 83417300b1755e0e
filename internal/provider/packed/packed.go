// Package packed carries a table's two large attributes through the framework as one value each.
//
// The framework walks every value of a resource some thirty times for each plan, and looks each one up
// in the schema. For `columns` and `field_ids`, which it has no business in, that was most of a plan's time.
// So on the way in their wire form is wrapped in a single string, and on the way out it is put back.
package packed

import (
	"bytes"
	"context"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/vmihailenco/msgpack/v5"
	"github.com/vmihailenco/msgpack/v5/msgpcode"
)

// marker starts a packed string. It is not UTF-8, so no string of Terraform's does.
const marker = "\xffpacked"

// wrapping is the MessagePack around a packed string that makes it a value of the attribute's type.
type wrapping struct{ before, after string }

var wrappings = map[string]wrapping{
	// A dynamic value: its type, then the string.
	"columns": {before: "\x92\xc4\x08\"string\""},
	// A map of numbers with the string as its only key.
	"field_ids": {before: "\x81", after: "\x00"},
}

// pack leaves null and unknown values as they are, since the framework acts on those.
func (w wrapping) pack(value []byte) ([]byte, error) {
	if len(value) == 0 || value[0] == msgpcode.Nil || msgpcode.IsExt(value[0]) {
		return value, nil
	}
	text, err := msgpack.Marshal(marker + string(value))
	return append(append([]byte(w.before), text...), w.after...), err
}

func (w wrapping) unpack(value []byte) ([]byte, error) {
	var text string
	if rest, ok := bytes.CutPrefix(value, []byte(w.before)); ok && msgpack.Unmarshal(rest, &text) == nil && strings.HasPrefix(text, marker) {
		return []byte(text[len(marker):]), nil
	}
	return value, nil
}

// rewrite changes the large attributes of resource objects in place.
func rewrite(change func(wrapping, []byte) ([]byte, error), objects ...*tfprotov6.DynamicValue) error {
	for _, object := range objects {
		if object == nil || len(object.MsgPack) == 0 || object.MsgPack[0] == msgpcode.Nil {
			continue
		}
		var attributes map[string]msgpack.RawMessage
		err := msgpack.Unmarshal(object.MsgPack, &attributes)
		for name, value := range attributes {
			if len(value) == 0 {
				attributes[name] = msgpack.RawMessage{msgpcode.Nil}
			} else if w, large := wrappings[name]; large && err == nil {
				attributes[name], err = change(w, value)
			}
		}
		if err == nil {
			object.MsgPack, err = msgpack.Marshal(attributes)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Wire returns the wire form that a dynamic value holds, if it is packed. Equal forms are equal values.
func Wire(value types.Dynamic) (wire string, ok bool) {
	text, _ := value.UnderlyingValue().(types.String)
	return strings.CutPrefix(text.ValueString(), marker)
}

// Open returns what a dynamic value holds, packed or not.
func Open(value types.Dynamic) (attr.Value, error) {
	wire, ok := Wire(value)
	if !ok {
		return value, nil
	}
	decoded, err := tfprotov6.DynamicValue{MsgPack: []byte(wire)}.Unmarshal(tftypes.DynamicPseudoType)
	if err != nil {
		return nil, err
	}
	return types.DynamicType.ValueFromTerraform(context.Background(), decoded)
}
