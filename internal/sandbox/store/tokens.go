package store

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"time"
)

// Token is an account's API token.
type Token struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	// Hash is the SHA-256 of the value, which is also the secret S3 key.
	Hash       string     `json:"hash"`
	Status     string     `json:"status"`
	Policies   []Policy   `json:"policies"`
	Condition  *Condition `json:"condition,omitempty"`
	NotBefore  time.Time  `json:"not_before,omitzero"`
	ExpiresOn  time.Time  `json:"expires_on,omitzero"`
	IssuedOn   time.Time  `json:"issued_on"`
	ModifiedOn time.Time  `json:"modified_on"`
	// Propagated is when the policies start to count.
	Propagated time.Time `json:"propagated"`
}

// Condition limits where a token may be used from.
type Condition struct {
	RequestIP struct {
		In    []netip.Prefix `json:"in,omitempty"`
		NotIn []netip.Prefix `json:"not_in,omitempty"`
	} `json:"request_ip"`
}

// Policy allows or denies permission groups on resources.
type Policy struct {
	ID        string                     `json:"id"`
	Effect    string                     `json:"effect"`
	Groups    []Group                    `json:"permission_groups"`
	Resources map[string]json.RawMessage `json:"resources"`
}

// Group is a permission group in a policy.
type Group struct {
	ID   Permission `json:"id"`
	Name string     `json:"name"`
}

const (
	// Tokens are keyed by id.
	Tokens Collection[Token] = "tokens"

	tokenIDsByHash Collection[string] = "token-ids"
	settings       Collection[string] = "settings"

	vendedPrefix = "vended"
)

// NewID returns 32 random hexadecimal digits.
func NewID() string { return hash(rand.Text())[:32] }

func hash(value string) string {
	sum := sha256.Sum256([]byte(value))
	return hex.EncodeToString(sum[:])
}

// Roll saves the token with a new value, and returns that.
func (tx *Tx) Roll(token *Token) string {
	value := "cfat_" + NewID()
	tokenIDsByHash.Delete(tx, token.Hash)
	token.Hash = hash(value)
	tokenIDsByHash.Put(tx, token.Hash, &token.ID)
	Tokens.Put(tx, token.ID, token)
	return value
}

// DeleteToken revokes a token.
func (tx *Tx) DeleteToken(token *Token) {
	tokenIDsByHash.Delete(tx, token.Hash)
	Tokens.Delete(tx, token.ID)
}

// DashboardToken makes a token as the dashboard would: for the whole account, and free to manage tokens.
func (tx *Tx) DashboardToken(permissions []Permission) string {
	policy := Policy{ID: NewID(), Effect: "allow", Resources: map[string]json.RawMessage{AccountResource: json.RawMessage(`"*"`)}}
	for _, permission := range permissions {
		policy.Groups = append(policy.Groups, Group{permission, PermissionNames[permission]})
	}
	now := time.Now().UTC().Truncate(time.Second)
	return tx.Roll(&Token{ID: NewID(), Name: "sandbox", Status: "active", Policies: []Policy{policy}, IssuedOn: now, ModifiedOn: now})
}

// OwnerToken is the value of a token that may do everything. It stays the same unless it is revoked.
func (tx *Tx) OwnerToken() string {
	const key = "owner-token"
	if value := settings.Get(tx, key); value != nil && tx.TokenByValue(*value) != nil {
		return *value
	}
	value := tx.DashboardToken([]Permission{StorageWrite, CatalogWrite, SQLRead, TokensWrite})
	settings.Put(tx, key, &value)
	return value
}

// TokenByValue returns nil if no token has that value.
func (tx *Tx) TokenByValue(value string) *Token {
	if id := tokenIDsByHash.Get(tx, hash(value)); id != nil {
		return Tokens.Get(tx, *id)
	}
	return nil
}

// Bearer returns the token that a request carries, or nil.
func (tx *Tx) Bearer(r *http.Request) *Token {
	value, found := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer ")
	if !found {
		return nil
	}
	return tx.TokenByValue(value)
}

// VendedKeys are the S3 keys that the catalog hands to the token's holder. They carry
// the token's rights, but differ from its own keys so that a leak of either can be traced.
func (t *Token) VendedKeys() (id, secret string) {
	return vendedPrefix + t.ID, hash(vendedPrefix + t.Hash)
}

// TokenByAccessKey finds the token behind an S3 key id, and the matching secret.
func (tx *Tx) TokenByAccessKey(keyID string) (token *Token, secret string) {
	id, vended := strings.CutPrefix(keyID, vendedPrefix)
	if token = Tokens.Get(tx, id); token == nil {
		return nil, ""
	}
	if vended {
		_, secret = token.VendedKeys()
		return token, secret
	}
	return token, token.Hash
}

// CurrentStatus is the status, given the time.
func (t *Token) CurrentStatus() string {
	if !t.ExpiresOn.IsZero() && time.Now().After(t.ExpiresOn) {
		return "expired"
	}
	return t.Status
}

// Accepts reports whether the token exists, is in force, and may be used from the request's address.
func (t *Token) Accepts(r *http.Request) bool {
	if t == nil || t.CurrentStatus() != "active" || time.Now().Before(t.NotBefore) {
		return false
	}
	if t.Condition == nil {
		return true
	}
	remote, _ := netip.ParseAddrPort(r.RemoteAddr) // The zero address is in no range.
	holdsRemote := func(prefix netip.Prefix) bool { return prefix.Contains(remote.Addr()) }
	ranges := t.Condition.RequestIP
	if len(ranges.In) == 0 && len(ranges.NotIn) == 0 {
		return false // An empty condition locks a token out at Cloudflare too.
	}
	return (len(ranges.In) == 0 || slices.ContainsFunc(ranges.In, holdsRemote)) && !slices.ContainsFunc(ranges.NotIn, holdsRemote)
}
