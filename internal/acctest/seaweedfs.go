package acctest

import (
	"fmt"
	"net/http"
	"testing"
)

// NewSeaweedFS starts SeaweedFS, whose catalog and S3 share no code with the sandbox's.
// Its tables' and namespaces' names may have only a-z, 0-9 and _.
func NewSeaweedFS(t testing.TB) *Catalog {
	t.Helper()
	program, dir, ports := Tool(t, "weed"), t.TempDir(), freePorts(t, 9)
	catalog := &Catalog{
		URI: fmt.Sprintf("http://127.0.0.1:%d", ports[0]), Warehouse: "warehouse", Bucket: "warehouse", t: t,
		S3: S3{Endpoint: fmt.Sprintf("http://127.0.0.1:%d", ports[1]), AccessKeyID: "test", SecretAccessKey: "testsecret"},
	}
	// Not `weed mini`, which listens on every interface.
	args := []string{
		"server", "-dir=" + dir, "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-s3",
		"-master.telemetry=false", "-master.peers=none", "-master.volumeSizeLimitMB=64", "-volume.max=100",
	}
	for i, flag := range []string{
		"s3.port.iceberg", "s3.port", "s3.port.grpc", "master.port", "master.port.grpc",
		"volume.port", "volume.port.grpc", "filer.port", "filer.port.grpc",
	} {
		args = append(args, fmt.Sprintf("-%s=%d", flag, ports[i]))
	}
	env := append(cleanEnv(dir), "AWS_ACCESS_KEY_ID="+catalog.S3.AccessKeyID, "AWS_SECRET_ACCESS_KEY="+catalog.S3.SecretAccessKey)
	server := Start(t, dir, env, program, args...)
	server.Await(func() bool { return answers(t, catalog.URI+"/v1/config") && answers(t, catalog.S3.Endpoint+"/status") })
	HTTP(t, "", "PUT", catalog.S3.Endpoint+"/buckets", `{"name":"warehouse"}`).ok(t)
	return catalog
}

func answers(t testing.TB, url string) bool {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
	if err != nil {
		t.Fatal(err)
	}
	response, err := http.DefaultClient.Do(request)
	return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK
}
