// Package acctest runs the provider as users do: the real CLI against a sandbox,
// with real engines reading and writing the tables.
package acctest

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"syscall"
	"testing"

	"github.com/hashicorp/go-version"
	"github.com/hashicorp/terraform-plugin-testing/tfversion"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
)

// ProviderSource is the address that test configurations find the provider at.
const ProviderSource = "terraform.local/local/lakehouse"

var root = sync.OnceValues(func() (string, error) {
	dir, err := os.Getwd()
	for ; err == nil && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir, nil
		}
	}
	return "", errors.Join(err, errors.New("no go.mod above the working directory"))
})

// Path is the absolute form of a path in the repository.
func Path(t testing.TB, parts ...string) string {
	t.Helper()
	dir, err := root()
	require.NoError(t, err)
	return filepath.Join(dir, filepath.Join(parts...))
}

// Tool finds a program among those that `make tools` installed, or else on PATH.
// Without it the test is skipped, or under CI=true fails.
func Tool(t testing.TB, name string) string {
	t.Helper()
	for _, candidate := range []string{Path(t, ".tools", "bin", name), name} {
		if path, err := exec.LookPath(candidate); err == nil && (name != "terraform" || isRecentTerraform(t, path)) {
			return path
		}
	}
	missing(t, name)
	return ""
}

var terraformVersions sync.Map

// isRecentTerraform reports whether it has list resources and actions.
func isRecentTerraform(t testing.TB, path string) bool {
	t.Helper()
	output, known := terraformVersions.Load(path)
	if !known {
		output = Start(t, ".", cleanEnv(t.TempDir()), path, "version", "-json").Succeed().Stdout
		terraformVersions.Store(path, output)
	}
	return version.Must(version.NewVersion(gjson.Get(fmt.Sprint(output), "terraform_version").Str)).GreaterThanOrEqual(tfversion.Version1_14_0)
}

// PublicData is a path in the folder of public Iceberg test data that LAKEHOUSE_TEST_DATA names. Without that, the test is skipped.
func PublicData(t testing.TB, parts ...string) string {
	t.Helper()
	root := os.Getenv("LAKEHOUSE_TEST_DATA")
	if root == "" {
		t.Skip("LAKEHOUSE_TEST_DATA is not set")
	}
	return filepath.Join(append([]string{root}, parts...)...)
}

func missing(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatalf("%s is missing or too old: run `make tools`", what)
	}
	t.Skipf("%s is missing or too old: run `make tools`", what)
}

// cleanEnv has none of the user's credentials or settings, and turns off every look-up that leaves the machine.
func cleanEnv(home string) []string {
	return []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + home, "TMPDIR=" + os.TempDir(), "LANG=C.UTF-8",
		"AWS_EC2_METADATA_DISABLED=true", "CHECKPOINT_DISABLE=1",
	}
}

var buildProvider = sync.OnceValues(func() (string, error) {
	source, err := root()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(source, "bin", "acctest")
	if err := os.MkdirAll(dir, 0o750); err != nil {
		return "", err
	}
	// Packages are tested in parallel processes. The first links the binary, and the others find it up to date.
	lock, err := os.Open(dir)
	if err != nil {
		return "", err
	}
	defer lock.Close()
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX); err != nil {
		return "", err
	}
	binary := filepath.Join(dir, "terraform-provider-lakehouse")
	build := exec.CommandContext(context.Background(), "go", "build", "-trimpath", "-ldflags=-s -w", "-o", binary, ".")
	build.Dir, build.Env = source, append(os.Environ(), "CGO_ENABLED=0")
	if output, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building the provider: %w\n%s", err, output)
	}
	return binary, nil
})

// ProviderBinary is the provider, built once from the working tree.
func ProviderBinary(t testing.TB) string {
	t.Helper()
	binary, err := buildProvider()
	require.NoError(t, err)
	return binary
}

func writeFile(t testing.TB, path, content string) {
	t.Helper()
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o750))
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
}
