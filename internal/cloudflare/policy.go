package cloudflare

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Permission groups go by id: their names have changed before.
const (
	groupCatalogRead  = "45db74139a62490b9b60eb7c4f34994b"
	groupCatalogWrite = "d229766a2f7f4d299f20eaa8c9b1fde9"
	groupItemRead     = "6a018a9f2fc74eb6b293b0c548f38b39"
	groupItemWrite    = "2efd5506f9c8494dacb1fa10a3e7d5b6"
	groupSQLRead      = "f45430d92e2b4a6cb9f94f2594c141b8"
)

var groupNames = map[string]string{
	groupCatalogRead:  "Workers R2 Data Catalog Read",
	groupCatalogWrite: "Workers R2 Data Catalog Write",
	groupItemRead:     "Workers R2 Storage Bucket Item Read",
	groupItemWrite:    "Workers R2 Storage Bucket Item Write",
	groupSQLRead:      "Workers R2 SQL Read",
}

// Policy is one rule of a token, as the API has it.
type Policy struct {
	Effect string            `json:"effect"`
	Groups []PermissionGroup `json:"permission_groups"`
	// Resources maps each name to "*" or, for an account, to a map of the same kind.
	Resources map[string]json.RawMessage `json:"resources"`
}

// PermissionGroup is a set of rights.
type PermissionGroup struct {
	ID   string `json:"id"`
	Name string `json:"name,omitempty"`
}

// Grant is what a lakehouse token may do.
type Grant struct {
	Write bool
	// Buckets limits object access. Catalog access is always account-wide.
	Buckets []string
	SQL     bool
}

const everything = `"*"`

func accountResource(accountID string) string { return "com.cloudflare.api.account." + accountID }

func bucketResourcePrefix(accountID string) string {
	return "com.cloudflare.edge.r2.bucket." + accountID + "_default_"
}

// Policies are the least that give the grant.
func (g Grant) Policies(accountID string) []Policy {
	catalogGroup, itemGroup := groupCatalogRead, groupItemRead
	if g.Write {
		catalogGroup, itemGroup = groupCatalogWrite, groupItemWrite
	}
	account := Policy{
		Effect:    "allow",
		Groups:    []PermissionGroup{{ID: catalogGroup}},
		Resources: map[string]json.RawMessage{accountResource(accountID): json.RawMessage(everything)},
	}
	if g.SQL {
		account.Groups = append(account.Groups, PermissionGroup{ID: groupSQLRead})
	}
	objects := Policy{Effect: "allow", Groups: []PermissionGroup{{ID: itemGroup}}, Resources: map[string]json.RawMessage{}}
	for _, bucket := range g.Buckets {
		objects.Resources[bucketResourcePrefix(accountID)+bucket] = json.RawMessage(everything)
	}
	return []Policy{account, objects}
}

// Permissions says what policies allow, one right on one resource a line, sorted.
// Policies that differ only in order or grouping give the same lines.
func Permissions(accountID string, policies []Policy) []string {
	var lines []string
	for _, policy := range policies {
		for resource, scope := range policy.Resources {
			target := resource
			bucket, isBucket := strings.CutPrefix(resource, bucketResourcePrefix(accountID))
			switch {
			case string(scope) != everything:
				target += " " + strings.Join(strings.Fields(string(scope)), "")
			case isBucket:
				target = "bucket " + bucket
			case resource == accountResource(accountID):
				target = "the account"
			}
			for _, group := range policy.Groups {
				name := cmp.Or(groupNames[group.ID], strings.TrimSpace(group.Name+" ("+group.ID+")"))
				lines = append(lines, fmt.Sprintf("%s %s on %s", policy.Effect, name, target))
			}
		}
	}
	slices.Sort(lines)
	return slices.Compact(lines)
}

// GrantOf finds the grant that gives exactly these policies. If none does, it returns the nearest, and the difference as an error.
func GrantOf(accountID string, policies []Policy) (Grant, error) {
	var grant Grant
	buckets := map[string]bool{}
	for _, policy := range policies {
		for _, group := range policy.Groups {
			grant.Write = grant.Write || group.ID == groupCatalogWrite
			grant.SQL = grant.SQL || group.ID == groupSQLRead
		}
		for resource := range policy.Resources {
			if bucket, ok := strings.CutPrefix(resource, bucketResourcePrefix(accountID)); ok && BucketName.MatchString(bucket) {
				buckets[bucket] = true
			}
		}
	}
	grant.Buckets = slices.Sorted(maps.Keys(buckets))

	have, want := Permissions(accountID, policies), Permissions(accountID, grant.Policies(accountID))
	var differences []string
	if len(buckets) == 0 {
		differences = append(differences, "it names no bucket")
	}
	for _, line := range have {
		if !slices.Contains(want, line) {
			differences = append(differences, fmt.Sprintf("it has %q", line))
		}
	}
	for _, line := range want {
		if !slices.Contains(have, line) {
			differences = append(differences, fmt.Sprintf("it lacks %q", line))
		}
	}
	if len(differences) > 0 {
		return grant, fmt.Errorf("its policies are not those of a lakehouse reader or writer: %s", strings.Join(differences, "; "))
	}
	return grant, nil
}
