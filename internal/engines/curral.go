package engines

import (
	"cmp"
	"errors"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"
)

type curralFile struct {
	Extensions []string         `yaml:"extensions,flow"`
	Secrets    []curralSecret   `yaml:"secrets,omitempty"`
	Databases  []curralDatabase `yaml:"databases"`
	Default    string           `yaml:"default"`
}

type curralSecret struct {
	Name   string            `yaml:"name"`
	Type   string            `yaml:"type"`
	Params map[string]string `yaml:"params"`
}

type curralDatabase struct {
	Name     string            `yaml:"name"`
	Path     string            `yaml:"path"`
	Schema   string            `yaml:"schema"`
	CacheTTL string            `yaml:"cache_ttl"`
	Options  map[string]string `yaml:"options"`
}

// curral writes a value for curral, which expands ${VAR} once and has no escape.
// A literal "${" is therefore split, with its "$" as the default of a variable that is never set.
func (v value) curral() string {
	text := strings.ReplaceAll(v.literal, "${", "${LAKEHOUSE_NEVER_SET:-$}{")
	if v.env != "" {
		text += "${" + v.env + "}"
	}
	return text
}

func (s settings) curral() map[string]string {
	values := map[string]string{}
	for _, entry := range s {
		values[entry.key] = entry.curral()
	}
	return values
}

// Curral writes curral's catalog.yaml. It fails if curral lacks a setting that the catalog needs.
func (c Connection) Curral(cacheTTL time.Duration) (string, error) {
	a, err := c.attachment()
	switch {
	case err != nil:
		return "", err
	case c.Warehouse == "":
		return "", errors.New("curral needs a warehouse: set catalog, or rest.warehouse in the provider")
	case len(c.headers()) > 0:
		return "", errors.New("curral has no documented setting for the headers that this catalog needs")
	}
	a.options.text("TYPE", "iceberg")
	a.options.text("SECRET", a.secret)
	file := curralFile{Extensions: a.extensions, Default: c.Name, Databases: []curralDatabase{{
		Name:     c.Name,
		Path:     value{literal: c.Warehouse}.curral(),
		Schema:   value{literal: cmp.Or(strings.Join(c.Namespace, "."), "default")}.curral(),
		CacheTTL: cacheTTL.String(),
		Options:  a.options.curral(),
	}}}
	for _, secret := range a.secrets {
		file.Secrets = append(file.Secrets, curralSecret{Name: secret.name, Type: secret.kind, Params: secret.params.curral()})
	}
	var b strings.Builder
	encoder := yaml.NewEncoder(&b)
	encoder.SetIndent(2)
	err = errors.Join(encoder.Encode(file), encoder.Close())
	return b.String(), err
}
