package cloudflare

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/cloudflare/cloudflare-go/v7/accounts"
	"github.com/cloudflare/cloudflare-go/v7/option"

	"terraform-provider-lakehouse/internal/transport"
)

// TokenActive is the status of a token that is neither expired, disabled nor revoked.
const TokenActive = "active"

const (
	tokensPerPage = 50
	// cleanupGrace is what an interrupted create gets for removing a token that it may have left.
	cleanupGrace = time.Second
)

// TokenSpec is the part of an account token that can be set.
type TokenSpec struct {
	Name      string    `json:"name"`
	Policies  []Policy  `json:"policies"`
	ExpiresOn time.Time `json:"expires_on,omitzero"`
	NotBefore time.Time `json:"not_before,omitzero"`
	// An empty condition is omitted: sending one has locked tokens out.
	Condition Condition `json:"condition,omitzero"`
}

// Condition limits where a token can be used from.
type Condition struct {
	IP IPFilter `json:"request_ip"`
}

// IPFilter lists address ranges in CIDR notation.
type IPFilter struct {
	In    []string `json:"in,omitempty"`
	NotIn []string `json:"not_in,omitempty"`
}

// IsZero reports whether the condition limits nothing.
func (c Condition) IsZero() bool { return len(c.IP.In)+len(c.IP.NotIn) == 0 }

// UnmarshalJSON takes the SDK's spelling of the key and that of Cloudflare's guides.
func (c *Condition) UnmarshalJSON(data []byte) error {
	var spellings map[string]*IPFilter
	err := json.Unmarshal(data, &spellings)
	c.IP = *cmp.Or(spellings["request_ip"], spellings["request.ip"], &IPFilter{})
	return err
}

// sendable gives times the only form that the API takes: UTC, in whole seconds.
func (s TokenSpec) sendable() TokenSpec {
	s.ExpiresOn, s.NotBefore = s.ExpiresOn.UTC().Truncate(time.Second), s.NotBefore.UTC().Truncate(time.Second)
	return s
}

// Token is an account token.
type Token struct {
	TokenSpec
	ID     string `json:"id"`
	Status string `json:"status"`
	// Value is the secret, which only CreateToken returns.
	Value string `json:"value"`
}

// S3Secret derives R2's secret access key from a token's value. The key's id is the token's id.
func S3Secret(value string) string {
	sum := sha256.Sum256([]byte(value))
	return hex.EncodeToString(sum[:])
}

// Token reads a token, whatever its status.
func (c *Client) Token(ctx context.Context, id string) (Token, error) {
	var r reply[Token]
	_, err := c.tokens.Get(ctx, escapeSegment(id), accounts.TokenGetParams{AccountID: c.in.AccountID}, r.into())
	return r.take(c.confirmMissingToken(ctx, id, err), codeNoToken)
}

// confirmMissingToken settles code 7003, which stands for a missing token but also for a wrong account or route.
func (c *Client) confirmMissingToken(ctx context.Context, id string, err error) error {
	if !refusedWith(err, codeNoRoute) {
		return err
	}
	all, listErr := c.Tokens(ctx)
	if listErr == nil && !slices.ContainsFunc(all, func(t Token) bool { return t.ID == id }) {
		return fmt.Errorf("token %s: %w", id, ErrNotFound)
	}
	return err
}

// Tokens lists the account's tokens, expired ones too.
func (c *Client) Tokens(ctx context.Context) ([]Token, error) {
	var all []Token
	// The SDK's pager drops the context, and with it every time-out.
	for number := 1; ; number++ {
		var r reply[[]Token]
		_, err := c.tokens.List(ctx, accounts.TokenListParams{AccountID: c.in.AccountID},
			option.WithQuery("include_expired", "true"), option.WithQuery("per_page", strconv.Itoa(tokensPerPage)),
			option.WithQuery("page", strconv.Itoa(number)), r.into())
		page, err := r.take(err)
		if err != nil {
			return nil, err
		}
		if all = append(all, page...); len(page) < tokensPerPage {
			return all, nil
		}
	}
}

// CreateToken creates one token. A token whose reply was lost has a secret that nobody
// knows, so it is found, as a namesake that was not there before, and deleted.
// If that clean-up fails after a later attempt succeeded, both the token and an error are returned.
func (c *Client) CreateToken(ctx context.Context, spec TokenSpec) (Token, error) {
	turn := c.turnFor(spec.Name)
	turn.Lock()
	defer turn.Unlock()

	known, err := c.Tokens(ctx)
	if err != nil {
		return Token{}, err
	}
	once, resent := sendOnce(ctx)
	for attempt := 0; ; attempt++ {
		var r reply[Token]
		_, err := c.tokens.New(once, accounts.TokenNewParams{AccountID: c.in.AccountID}, jsonBody(spec.sendable()), r.into())
		token, err := r.take(err)
		if err == nil && token.Value == "" {
			token, err = Token{}, errors.New("the reply from Cloudflare holds no token")
		}
		settled := err == nil || refusal(err) != nil
		if !settled || attempt > 0 || resent() {
			if strayErr := c.deleteStrays(ctx, spec, append(known, token)); strayErr != nil {
				return token, errors.Join(err, fmt.Errorf("a spare token named %q, whose secret nobody has, may be left in the account: %w", spec.Name, strayErr))
			}
		}
		if settled || attempt+1 == transport.MaxAttempts || transport.Backoff(ctx, attempt, err.Error()) != nil {
			return token, err
		}
	}
}

// turnFor lets namesakes be made one at a time, or one would be taken for the other's stray.
func (c *Client) turnFor(name string) *sync.Mutex {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.tokenTurns[name] = cmp.Or(c.tokenTurns[name], new(sync.Mutex))
	return c.tokenTurns[name]
}

func (c *Client) deleteStrays(ctx context.Context, spec TokenSpec, known []Token) error {
	if ctx.Err() != nil {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(context.WithoutCancel(ctx), cleanupGrace)
		defer cancel()
	}
	all, err := c.Tokens(ctx)
	for _, token := range all {
		if token.Name == spec.Name && !slices.ContainsFunc(known, func(t Token) bool { return t.ID == token.ID }) &&
			slices.Equal(Permissions(c.accountID, token.Policies), Permissions(c.accountID, spec.Policies)) {
			err = errors.Join(err, c.DeleteToken(ctx, token.ID))
		}
	}
	return err
}

// AwaitToken returns once a new token's permission has spread far enough to look up a bucket's catalog.
func (c *Client) AwaitToken(ctx context.Context, value, bucket string) error {
	always := func(error) bool { return true }
	return await(ctx, tokenLag, "the new token does not work yet", always, func() error {
		_, err := c.catalog(ctx, bucket, option.WithAPIToken(value))
		return IgnoreNotFound(err)
	})
}

// UpdateToken replaces all that can be set of a token, and keeps its secret.
func (c *Client) UpdateToken(ctx context.Context, id string, spec TokenSpec) (Token, error) {
	var r reply[Token]
	_, err := c.tokens.Update(ctx, escapeSegment(id), accounts.TokenUpdateParams{AccountID: c.in.AccountID}, jsonBody(spec.sendable()), r.into())
	return r.take(err, codeNoToken)
}

// DeleteToken revokes a token. A missing one is no error.
func (c *Client) DeleteToken(ctx context.Context, id string) error {
	_, err := c.tokens.Delete(ctx, escapeSegment(id), accounts.TokenDeleteParams{AccountID: c.in.AccountID})
	return IgnoreNotFound(markNotFound(c.confirmMissingToken(ctx, id, err), codeNoToken))
}

// TokenByValue finds the account token that has this secret. It fails with ErrNotFound where that
// cannot be told: for a user's token, one that does not work, or a client that may not read tokens.
func (c *Client) TokenByValue(ctx context.Context, value string) (Token, error) {
	var r reply[Token]
	_, err := c.tokens.Verify(ctx, accounts.TokenVerifyParams{AccountID: c.in.AccountID}, option.WithAPIToken(value), r.into())
	token, err := r.take(err)
	if err == nil {
		token, err = c.Token(ctx, token.ID)
	}
	if refusal(err) != nil {
		return Token{}, ErrNotFound
	}
	return token, err
}
