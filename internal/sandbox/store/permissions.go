package store

import (
	"encoding/json"
	"slices"
	"time"
)

// Permission is the id of one of Cloudflare's permission groups.
type Permission string

// The permission groups that a lakehouse needs.
const (
	StorageRead  Permission = "b4992e1108244f5d8bfbd5744320c2e1"
	StorageWrite Permission = "bf7481a1826f439697cb59a20b22293e"
	ItemRead     Permission = "6a018a9f2fc74eb6b293b0c548f38b39"
	ItemWrite    Permission = "2efd5506f9c8494dacb1fa10a3e7d5b6"
	CatalogRead  Permission = "45db74139a62490b9b60eb7c4f34994b"
	CatalogWrite Permission = "d229766a2f7f4d299f20eaa8c9b1fde9"
	SQLRead      Permission = "f45430d92e2b4a6cb9f94f2594c141b8"
	TokensRead   Permission = "eb56a6953c034b9d97dd838155666f06"
	TokensWrite  Permission = "5bc3f8b21c554832afc660159ab75fa4"
)

// The scopes of permission groups, and the account as a policy's resource.
const (
	AccountScope    = "com.cloudflare.api.account"
	BucketScope     = "com.cloudflare.edge.r2.bucket"
	AccountResource = AccountScope + "." + AccountID
)

// PermissionNames has every permission group.
var PermissionNames = map[Permission]string{
	StorageRead:  "Workers R2 Storage Read",
	StorageWrite: "Workers R2 Storage Write",
	ItemRead:     "Workers R2 Storage Bucket Item Read",
	ItemWrite:    "Workers R2 Storage Bucket Item Write",
	CatalogRead:  "Workers R2 Data Catalog Read",
	CatalogWrite: "Workers R2 Data Catalog Write",
	SQLRead:      "Workers R2 SQL Read",
	TokensRead:   "Account API Tokens Read",
	TokensWrite:  "Account API Tokens Write",
}

var impliedBy = map[Permission][]Permission{
	StorageRead: {StorageWrite},
	ItemRead:    {ItemWrite, StorageRead, StorageWrite},
	ItemWrite:   {StorageWrite},
	CatalogRead: {CatalogWrite},
	TokensRead:  {TokensWrite},
}

// Scope is the kind of resource on which the permission counts.
func (p Permission) Scope() string {
	if p == ItemRead || p == ItemWrite {
		return BucketScope
	}
	return AccountScope
}

// Can reports whether the token has a permission. The bucket matters only for ItemRead and ItemWrite.
func (t *Token) Can(wanted Permission, bucket string) bool {
	if time.Now().Before(t.Propagated) {
		return false
	}
	allowed := false
	for _, policy := range t.Policies {
		for _, group := range policy.Groups {
			switch {
			case !policy.covers(group.ID.Scope(), bucket):
			case policy.Effect == "deny":
				if group.ID == wanted {
					return false
				}
			case group.ID == wanted || slices.Contains(impliedBy[wanted], group.ID):
				allowed = true
			}
		}
	}
	return allowed
}

func (p Policy) covers(scope, bucket string) bool {
	account := p.Resources[AccountResource]
	if scope == AccountScope {
		return string(account) == `"*"`
	}
	var nested map[string]string
	_ = json.Unmarshal(account, &nested) // "*" leaves it empty.
	resource := BucketScope + "." + AccountID + "_default_" + bucket
	return p.Resources[resource] != nil || nested[resource] != "" || nested[BucketScope+".*"] != ""
}
