package main

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-lakehouse/internal/acctest"
)

func TestServesUntilStopped(t *testing.T) {
	t.Parallel()
	envFile := filepath.Join(t.TempDir(), "sandbox.env")
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	var out strings.Builder
	ended := make(chan error, 1)
	go func() {
		ended <- run(ctx, []string{"-env-file", envFile, "-fault", "503", "-fault-every", "2", "-fault-match", "^api POST", "-fault-landed"}, &out)
	}()

	env := map[string]string{}
	require.Eventually(t, func() bool {
		content, err := os.ReadFile(envFile)
		for line := range strings.FieldsSeq(string(content)) {
			name, value, _ := strings.Cut(line, "=")
			env[name] = value
		}
		return err == nil
	}, time.Minute, time.Millisecond)
	require.Len(t, env, 5)

	token, buckets := env["CLOUDFLARE_API_TOKEN"], env["CLOUDFLARE_BASE_URL"]+"/accounts/"+env["CLOUDFLARE_ACCOUNT_ID"]+"/r2/buckets"
	assert.Equal(t, 200, acctest.HTTP(t, token, "POST", buckets, `{"name":"one"}`).Status)
	assert.Equal(t, 200, acctest.HTTP(t, token, "GET", buckets, "").Status)
	assert.Equal(t, 503, acctest.HTTP(t, token, "POST", buckets, `{"name":"two"}`).Status)
	assert.Len(t, acctest.HTTP(t, token, "GET", buckets, "").Get("result.buckets").Array(), 2)

	stop()
	require.NoError(t, <-ended)
	assert.NoFileExists(t, envFile)
	for name, value := range env {
		assert.Contains(t, out.String(), "export "+name+"="+value+"\n")
	}
}

func TestBadArguments(t *testing.T) {
	t.Parallel()
	for args, refusal := range map[string]string{
		"-addr 0.0.0.0:0":         "not a loopback address",
		"-fault 418":              "choose one of 401, 403",
		"-fault-match (":          "missing closing )",
		"-fault-every 0":          "at least 1",
		"-clock-speed 0":          "above 0",
		"serve":                   `unexpected argument "serve"`,
		"-env-file absent/my.env": "writing absent/my.env",
	} {
		assert.ErrorContains(t, run(t.Context(), strings.Fields(args), io.Discard), refusal)
	}
}
