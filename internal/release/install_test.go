package release_test

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-lakehouse/internal/acctest"
)

const platform = runtime.GOOS + "_" + runtime.GOARCH

func TestReleaseInstallsFromItsZip(t *testing.T) {
	t.Parallel()
	dist := snapshotRelease(t)
	archive := only(t, dist, "terraform-provider-lakehouse_*_"+platform+".zip")
	checksums := read(t, only(t, dist, "terraform-provider-lakehouse_*_SHA256SUMS"))
	assert.Contains(t, checksums, fmt.Sprintf("%x  %s\n", sha256.Sum256([]byte(read(t, archive))), filepath.Base(archive)))
	assert.Contains(t, checksums, "_manifest.json\n")

	mirror := t.TempDir()
	require.NoError(t, os.MkdirAll(filepath.Join(mirror, acctest.ProviderSource), 0o750))
	require.NoError(t, os.Rename(archive, filepath.Join(mirror, acctest.ProviderSource, filepath.Base(archive))))

	unpacked := t.TempDir()
	inRepository(t, nil, "tar", "-xzf", only(t, dist, "lakehouse-sandbox_*_"+platform+".tar.gz"), "-C", unpacked)

	acctest.ForEachCLI(t, func(t *testing.T, cli acctest.CLI) {
		dir := t.TempDir()
		acctest.Start(t, dir, []string{}, filepath.Join(unpacked, "lakehouse-sandbox"), "-dir=data", "-env-file=env").AwaitOutput("is ready")
		w := acctest.NewWorkspace(t, cli, strings.Fields(read(t, filepath.Join(dir, "env")))...)
		useMirror(w, mirror)
		applyQuickstart(t, w)
	})
}

// useMirror has the CLI install the provider with init, from a directory and nowhere else.
func useMirror(w *acctest.Workspace, mirror string) {
	w.Write("cli.tfrc", fmt.Sprintf("provider_installation {\nfilesystem_mirror {\npath = %q\n}\n}\n", mirror))
	w.Env = append(w.Env, "TF_CLI_CONFIG_FILE=cli.tfrc")
}

// snapshotRelease builds the release for this platform alone, and returns its directory.
func snapshotRelease(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	config := read(t, acctest.Path(t, ".goreleaser.yml"))
	for all, one := range map[string]string{"[linux, darwin, windows]": runtime.GOOS, "[amd64, arm64]": runtime.GOARCH} {
		require.Contains(t, config, all)
		config = strings.Replace(config, all, "["+one+"]", 1)
	}
	// A CLI installs a prerelease, which is what a snapshot's usual version is, only when asked for it exactly.
	config += fmt.Sprintf("\ndist: %q\nsnapshot:\n  version_template: 0.0.1\n", filepath.Join(dir, "dist"))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "goreleaser.yml"), []byte(config), 0o600))
	inRepository(t, nil, acctest.Tool(t, "goreleaser"), "release", "--snapshot", "--skip=sign", "--config", filepath.Join(dir, "goreleaser.yml"))
	return filepath.Join(dir, "dist")
}

func TestMakeInstallFromAClone(t *testing.T) {
	t.Parallel()
	clone, home := t.TempDir(), t.TempDir()
	inRepository(t, nil, "git", "clone", "--quiet", "--depth=1", "file://"+acctest.Path(t), clone)

	// Go keeps its caches and settings, though the home directory moves.
	configDir, err := os.UserConfigDir()
	require.NoError(t, err)
	env := []string{"HOME=" + home, "XDG_CONFIG_HOME=" + configDir}
	for _, name := range []string{"GOCACHE", "GOMODCACHE", "GOPATH", "GOENV"} {
		env = append(env, name+"="+strings.TrimSpace(inRepository(t, nil, "go", "env", name).Stdout))
	}
	inRepository(t, env, "make", "-C", clone, "install")
	// With the provider here, init asks no registry for it.
	only(t, home, filepath.Join(".terraform.d", "plugins", acctest.ProviderSource, "*", platform, "terraform-provider-lakehouse_v*"))

	acctest.ForEachCLI(t, func(t *testing.T, cli acctest.CLI) {
		w := acctest.NewSandbox(t).Workspace(cli)
		w.Env = append(w.Env, "HOME="+home, "TF_CLI_CONFIG_FILE=")
		applyQuickstart(t, w)
	})
}

func applyQuickstart(t *testing.T, w *acctest.Workspace) {
	t.Helper()
	w.CopyFrom("examples/quickstart")
	assert.Contains(t, w.Run("init").Text(), "Installed "+acctest.ProviderSource)
	assert.Contains(t, w.Apply(), "4 added")
	assert.NotEmpty(t, w.Resource("lakehouse_table.orders").Get("uuid").Str)
}

func only(t *testing.T, dir, pattern string) string {
	t.Helper()
	matches, err := filepath.Glob(filepath.Join(dir, pattern))
	require.NoError(t, err)
	require.Len(t, matches, 1, pattern)
	return matches[0]
}

func read(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(content)
}
