package acctest

import (
	"path/filepath"
	"strings"
	"testing"
)

// noPyIceberg is the exit code of a Python that lacks the libraries.
const noPyIceberg = 86

const pythonPrelude = `import json, os, sys
try:
    import pyarrow as pa
    from pyiceberg.catalog import load_catalog
except ImportError:
    sys.exit(86)
`

// Python runs a script, after importing json, os, sys, pyarrow as pa and load_catalog, however it ends.
func Python(t testing.TB, script string, env ...string) Result {
	t.Helper()
	dir := t.TempDir()
	writeFile(t, filepath.Join(dir, "script.py"), pythonPrelude+script)
	result := Start(t, dir, append(cleanEnv(dir), env...), Tool(t, "python"), "script.py").Wait()
	if result.ExitCode == noPyIceberg {
		missing(t, "PyIceberg")
	}
	return result
}

// TryPython is Python with `catalog` ready: a PyIceberg catalog given only what a user would give it.
func (c *Catalog) TryPython(script string) Result {
	c.t.Helper()
	properties := c.storage()
	properties["type"], properties["uri"], properties["warehouse"] = "rest", c.URI, c.Warehouse
	if c.Token != "" {
		properties["token"] = c.Token
	}
	connect := `catalog = load_catalog("test", **json.loads(os.environ["CATALOG"]))` + "\n"
	return Python(c.t, connect+script, "CATALOG="+encode(c.t, properties))
}

// Python is TryPython for a script that must succeed. It returns what was printed, trimmed.
func (c *Catalog) Python(script string) string {
	c.t.Helper()
	result := c.TryPython(script)
	if result.ExitCode != 0 {
		c.t.Fatalf("the script failed:\n%s", result.Output)
	}
	return strings.TrimSpace(result.Stdout)
}
