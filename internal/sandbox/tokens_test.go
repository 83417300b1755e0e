package sandbox_test

import (
	"crypto/sha256"
	"fmt"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-lakehouse/internal/acctest"
	"terraform-provider-lakehouse/internal/sandbox/store"
)

// tokenBody defines a token with one permission on the account and one on the bucket lake.
func tokenBody(onAccount, onBucket store.Permission, more string) string {
	return fmt.Sprintf(`{"name":"test","policies":[
		{"effect":"allow","permission_groups":[{"id":%q}],"resources":{%q:"*"}},
		{"effect":"allow","permission_groups":[{"id":%q}],"resources":{%q:"*"}}]%s}`,
		onAccount, store.AccountResource, onBucket, store.BucketScope+"."+store.AccountID+"_default_lake", more)
}

// abilities tries a token on each service, and names what worked.
func abilities(t *testing.T, box *acctest.Sandbox, token acctest.JSON) []string {
	t.Helper()
	value := token.Get("value").Str
	catalog := box.Catalog("lake").WithToken(value)
	client := s3Client(box, token.Get("id").Str, fmt.Sprintf("%x", sha256.Sum256([]byte(value))))
	_, err := client.ListObjectsV2(t.Context(), &s3.ListObjectsV2Input{Bucket: aws.String("lake")})
	able := []string{}
	for ability, worked := range map[string]bool{
		"verify":       box.TryAPI(value, "GET", "/tokens/verify", "").Status == 200,
		"see catalog":  len(box.TryAPI(value, "GET", "/basin-catalog", "").Get("result.warehouses").Array()) > 0,
		"see buckets":  box.TryAPI(value, "GET", "/r2/buckets", "").Status == 200,
		"load":         catalog.Try("GET", orders, "").Status == 200,
		"commit":       catalog.Try("POST", orders, `{"requirements":[],"updates":[]}`).Status == 200,
		"list objects": err == nil,
		"put":          put(t, client, "lake", "a") == nil,
		"put to other": put(t, client, "other", "a") == nil,
	} {
		if worked {
			able = append(able, ability)
		}
	}
	return able
}

func TestTokensCanDoOnlyWhatTheyAreGiven(t *testing.T) {
	t.Parallel()
	box := acctest.NewSandbox(t)
	sales(box)
	box.NewCatalog("other")
	reads := []string{"verify", "see catalog", "load", "list objects"}
	writer := func(more string) string { return tokenBody(store.CatalogWrite, store.ItemWrite, more) }
	for body, able := range map[string][]string{
		tokenBody(store.CatalogRead, store.ItemRead, ""):   reads,
		tokenBody(store.ItemWrite, store.CatalogWrite, ""): {"verify"},
		writer(""): append([]string{"commit", "put"}, reads...),
		writer(`,"condition":{"request_ip":{"in":["127.0.0.0/8"]}}`):  append([]string{"commit", "put"}, reads...),
		writer(`,"condition":{"request_ip":{"in":["192.0.2.0/24"]}}`): {},
		writer(`,"condition":{}`):                                     {},
		writer(`,"not_before":"2999-01-01T00:00:00Z"`):                {},
	} {
		assert.ElementsMatch(t, able, abilities(t, box, box.API("POST", "/tokens", body)), body)
	}

	for _, end := range []exchange{
		{method: "DELETE"},
		{method: "PUT", path: "/value", body: "{}"},
		{method: "PUT", body: writer(`,"status":"disabled"`)},
		{method: "PUT", body: writer(`,"expires_on":"2001-01-01T00:00:00Z"`)},
	} {
		token := box.API("POST", "/tokens", writer(""))
		box.API(end.method, "/tokens/"+token.Get("id").Str+end.path, end.body)
		assert.Empty(t, abilities(t, box, token), end)
	}
	assert.Empty(t, box.API("GET", "/tokens?per_page=50", "").Get(`#(status=="expired")#`).Array())
	assert.Len(t, box.API("GET", "/tokens?per_page=50&include_expired=true", "").Get(`#(status=="expired")#`).Array(), 1)

	box.SetTokenDelay(time.Hour)
	assert.Equal(t, []string{"verify"}, abilities(t, box, box.API("POST", "/tokens", writer(""))))
}

func TestTokenRules(t *testing.T) {
	t.Parallel()
	box := acctest.NewSandbox(t)
	reader := tokenBody(store.CatalogRead, store.ItemRead, "")
	play(t, as(box, box.Token), []exchange{
		{"POST", "/tokens", tokenBody(store.TokensWrite, store.ItemRead, ""), "400/1001"},
		{"POST", "/tokens", tokenBody("unknown", store.ItemRead, ""), "400/1001"},
		{"POST", "/tokens", tokenBody(store.CatalogRead, store.ItemRead, `,"expires_on":"2999-01-01T00:00:00.5Z"`), "400/1001"},
		{"POST", "/tokens", tokenBody(store.CatalogRead, store.ItemRead, `,"expires_on":"2999-01-01T00:00:00+02:00"`), "400/1001"},
		{"GET", "/tokens/absent", "", "404/1003"},
	})
	play(t, as(box, box.TokenWith(store.TokensWrite)), []exchange{
		{"POST", "/tokens", reader, "403/9109"},
		{"GET", "/basin-catalog/lake", "", "403/40306"},
		{"GET", "/r2/buckets/lake", "", "403/10000"},
	})

	path := "/tokens/" + box.API("POST", "/tokens", reader).Get("id").Str
	firsts := map[string]bool{}
	for range 64 {
		token := box.API("GET", path, "")
		require.False(t, token.Get("value").Exists())
		firsts[token.Get("policies.0.permission_groups.0.name").Str] = true
	}
	assert.Len(t, firsts, 2, "policies come in any order")
}
