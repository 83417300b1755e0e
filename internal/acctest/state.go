package acctest

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"
)

// JSON is a value to pick from by path, as in Get("snapshots.0.snapshot_id").String(). Integers stay exact.
type JSON = gjson.Result

// Strings is a list's items.
func Strings(list JSON) []string {
	items := []string{}
	for _, item := range list.Array() {
		items = append(items, item.String())
	}
	return items
}

// State is the state file. Reading it, like all in this file, costs no command.
func (w *Workspace) State() JSON {
	w.t.Helper()
	if _, err := os.Stat(filepath.Join(w.Dir, "terraform.tfstate")); os.IsNotExist(err) {
		return JSON{}
	}
	return gjson.Parse(w.Read("terraform.tfstate"))
}

// Output is an output's value as of the last apply.
func (w *Workspace) Output(name string) JSON {
	w.t.Helper()
	return w.State().Get("outputs." + name + ".value")
}

// Resources has the attributes of all that is in state, by addresses such as `data.lakehouse_table.t["a"]`.
// A dynamic attribute's content is under "value", as in "columns.value.0.name".
func (w *Workspace) Resources() map[string]JSON {
	w.t.Helper()
	resources := map[string]JSON{}
	for _, resource := range w.State().Get("resources").Array() {
		address := resource.Get("type").Str + "." + resource.Get("name").Str
		if resource.Get("mode").Str == "data" {
			address = "data." + address
		}
		address = strings.TrimPrefix(resource.Get("module").Str+"."+address, ".")
		for _, instance := range resource.Get("instances").Array() {
			index := ""
			if key := instance.Get("index_key"); key.Exists() {
				index = "[" + key.Raw + "]"
			}
			resources[address+index] = instance.Get("attributes")
		}
	}
	return resources
}

// Resource is one of Resources, which must exist.
func (w *Workspace) Resource(address string) JSON {
	w.t.Helper()
	attributes, found := w.Resources()[address]
	if !found {
		w.t.Fatalf("%s is not in state", address)
	}
	return attributes
}
