// Package release has only tests, of what the project ships: its packages, installation, demo, schema, docs and examples.
package release
