package cloudflare_test

import (
	"encoding/json"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"terraform-provider-lakehouse/internal/cloudflare"
)

const account = "0123456789abcdef0123456789abcdef"

func TestWriterGetsTheCatalogOnTheAccountAndObjectsOnItsBuckets(t *testing.T) {
	sent, err := json.Marshal(cloudflare.TokenSpec{Name: "w", Policies: cloudflare.Grant{Write: true, Buckets: []string{"lake"}}.Policies(account)})
	require.NoError(t, err)
	require.JSONEq(t, `{"name": "w", "policies": [
		{"effect": "allow", "permission_groups": [{"id": "d229766a2f7f4d299f20eaa8c9b1fde9"}], "resources": {"com.cloudflare.api.account.`+account+`": "*"}},
		{"effect": "allow", "permission_groups": [{"id": "2efd5506f9c8494dacb1fa10a3e7d5b6"}], "resources": {"com.cloudflare.edge.r2.bucket.`+account+`_default_lake": "*"}}
	]}`, string(sent))
}

func TestGrantSurvivesAnyOrderAndGrouping(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		grant := cloudflare.Grant{Write: random.IntN(2) == 0, SQL: random.IntN(2) == 0, Buckets: []string{"aaa", "bbb", "ccc"}[:1+random.IntN(3)]}
		var split []cloudflare.Policy
		for _, policy := range grant.Policies(account) {
			for _, group := range policy.Groups {
				for name, scope := range policy.Resources {
					group.Name = "renamed by Cloudflare"
					split = append(split, cloudflare.Policy{Effect: policy.Effect, Groups: []cloudflare.PermissionGroup{group}, Resources: map[string]json.RawMessage{name: scope}})
				}
			}
		}
		random.Shuffle(len(split), func(i, j int) { split[i], split[j] = split[j], split[i] })
		found, err := cloudflare.GrantOf(account, split)
		require.NoError(t, err)
		require.Equal(t, grant, found)
	}
}

func TestOtherPoliciesFitNoGrant(t *testing.T) {
	for want, extra := range map[string]string{
		`it has "allow Zone Read (z) on the account"`: `{"effect": "allow", "permission_groups": [{"id": "z", "name": "Zone Read"}], "resources": {"com.cloudflare.api.account.` + account + `": "*"}}`,
		`it has "deny Workers R2 Storage Bucket Item`: `{"effect": "deny", "permission_groups": [{"id": "6a018a9f2fc74eb6b293b0c548f38b39"}], "resources": {"com.cloudflare.edge.r2.bucket.` + account + `_default_lake": "*"}}`,
		`com.cloudflare.edge.r2.bucket.*`:             `{"effect": "allow", "permission_groups": [{"id": "6a018a9f2fc74eb6b293b0c548f38b39"}], "resources": {"com.cloudflare.api.account.` + account + `": {"com.cloudflare.edge.r2.bucket.*": "*"}}}`,
		`_eu_lake`:                                    `{"effect": "allow", "permission_groups": [{"id": "6a018a9f2fc74eb6b293b0c548f38b39"}], "resources": {"com.cloudflare.edge.r2.bucket.` + account + `_eu_lake": "*"}}`,
	} {
		var policy cloudflare.Policy
		require.NoError(t, json.Unmarshal([]byte(extra), &policy))
		_, err := cloudflare.GrantOf(account, append(cloudflare.Grant{Buckets: []string{"lake"}}.Policies(account), policy))
		require.ErrorContains(t, err, want)
	}
}
