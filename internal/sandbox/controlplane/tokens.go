package controlplane

import (
	"cmp"
	"maps"
	"math"
	"math/rand/v2"
	"net/http"
	"slices"
	"time"

	"terraform-provider-lakehouse/internal/sandbox/store"
)

// tokenBody is a token in requests and replies.
type tokenBody struct {
	ID         string           `json:"id"`
	Name       string           `json:"name,omitempty"`
	Status     string           `json:"status"`
	Value      string           `json:"value,omitempty"`
	Policies   []store.Policy   `json:"policies,omitempty"`
	Condition  *store.Condition `json:"condition,omitempty"`
	NotBefore  time.Time        `json:"not_before,omitzero"`
	ExpiresOn  time.Time        `json:"expires_on,omitzero"`
	IssuedOn   time.Time        `json:"issued_on,omitzero"`
	ModifiedOn time.Time        `json:"modified_on,omitzero"`
}

// describeToken gives policies and groups in any order, as Cloudflare does.
func describeToken(token *store.Token) tokenBody {
	shuffle(token.Policies)
	for _, policy := range token.Policies {
		shuffle(policy.Groups)
	}
	return tokenBody{
		ID: token.ID, Name: token.Name, Status: token.CurrentStatus(), Policies: token.Policies, Condition: token.Condition,
		NotBefore: token.NotBefore, ExpiresOn: token.ExpiresOn, IssuedOn: token.IssuedOn, ModifiedOn: token.ModifiedOn,
	}
}

func shuffle[T any](items []T) {
	rand.Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
}

func onToken(handle func(*call, *store.Token) (reply, error)) func(*call) (reply, error) {
	return func(c *call) (reply, error) {
		token := store.Tokens.Get(c.tx, c.PathValue("token"))
		if token == nil {
			return reply{}, refuse(http.StatusNotFound, 1003, "Token not found")
		}
		return handle(c, token)
	}
}

// define replaces all of a token's mutable fields with the request's.
func (c *call) define(token *store.Token) error {
	var body tokenBody
	if err := c.decode(&body); err != nil {
		return err
	}
	if body.Name == "" || len(body.Policies) == 0 {
		return invalidToken("a token needs a name and a policy")
	}
	for _, moment := range []time.Time{body.NotBefore, body.ExpiresOn} {
		if moment.Nanosecond() != 0 || moment.Location() != time.UTC {
			return invalidToken("times must be in UTC, in whole seconds")
		}
	}
	for i := range body.Policies {
		if err := c.admit(&body.Policies[i]); err != nil {
			return err
		}
	}
	token.Name, token.Status, token.Policies, token.Condition = body.Name, cmp.Or(body.Status, "active"), body.Policies, body.Condition
	token.NotBefore, token.ExpiresOn, token.ModifiedOn = body.NotBefore, body.ExpiresOn, time.Now().UTC().Truncate(time.Second)
	return nil
}

func invalidToken(why string) error { return refuse(http.StatusBadRequest, 1001, "%s", why) }

func (c *call) admit(policy *store.Policy) error {
	if !slices.Contains([]string{"allow", "deny"}, policy.Effect) || len(policy.Groups) == 0 || len(policy.Resources) == 0 {
		return invalidToken("a policy needs an effect, permission groups and resources")
	}
	policy.ID = store.NewID()
	for i, group := range policy.Groups {
		name, known := store.PermissionNames[group.ID]
		switch {
		case !known:
			return invalidToken("permission group " + string(group.ID) + " not found")
		case group.ID == store.TokensRead || group.ID == store.TokensWrite:
			return invalidToken("sub-token is not allowed to have permissions to manage other tokens")
		case !c.caller.Can(group.ID, ""):
			return refuse(http.StatusForbidden, 9109, "Unauthorized to grant %s", name)
		}
		policy.Groups[i].Name = name
	}
	return nil
}

func (c *call) createToken() (reply, error) {
	token := &store.Token{ID: store.NewID(), Propagated: time.Now().Add(c.TokenDelay())}
	if err := c.define(token); err != nil {
		return reply{}, err
	}
	if token.CurrentStatus() == "expired" {
		return reply{}, invalidToken("expires_on must be in the future")
	}
	token.IssuedOn = token.ModifiedOn
	result := describeToken(token)
	result.Value = c.tx.Roll(token)
	return ok(result)
}

func (*call) getToken(token *store.Token) (reply, error) { return ok(describeToken(token)) }

func (c *call) updateToken(token *store.Token) (reply, error) {
	if err := c.define(token); err != nil {
		return reply{}, err
	}
	store.Tokens.Put(c.tx, token.ID, token)
	return ok(describeToken(token))
}

func (c *call) deleteToken(token *store.Token) (reply, error) {
	c.tx.DeleteToken(token)
	return ok(map[string]string{"id": token.ID})
}

func (c *call) rollToken(token *store.Token) (reply, error) { return ok(c.tx.Roll(token)) }

// verifyToken succeeds for a token whose permissions have yet to propagate.
func (c *call) verifyToken() (reply, error) {
	return ok(tokenBody{ID: c.caller.ID, Status: c.caller.Status, NotBefore: c.caller.NotBefore, ExpiresOn: c.caller.ExpiresOn})
}

func (c *call) listTokens() (reply, error) {
	all := []tokenBody{}
	for token := range store.Tokens.Scan(c.tx, "", "") {
		if token.CurrentStatus() != "expired" || c.query("include_expired") == "true" {
			all = append(all, describeToken(token))
		}
	}
	info := &resultInfo{Page: c.number("page", 1, math.MaxInt32), PerPage: c.number("per_page", 20, 50), TotalCount: len(all)}
	page := all[min((info.Page-1)*info.PerPage, len(all)):min(info.Page*info.PerPage, len(all))]
	info.Count = len(page)
	return reply{page, info}, nil
}

func (c *call) listPermissionGroups() (reply, error) {
	type group struct {
		store.Group
		Scopes     []string `json:"scopes"`
		Selectable bool     `json:"is_selectable"`
	}
	var groups []group
	for _, id := range slices.Sorted(maps.Keys(store.PermissionNames)) {
		groups = append(groups, group{store.Group{ID: id, Name: store.PermissionNames[id]}, []string{id.Scope()}, c.caller.Can(id, "")})
	}
	return ok(groups)
}
