package account

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/ephemeral"
	"github.com/hashicorp/terraform-plugin-framework/ephemeral/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-lakehouse/internal/cloudflare"
	"terraform-provider-lakehouse/internal/provider/session"
)

const (
	defaultTTL = "1h"
	// tokenIDKey is where Open leaves the token's id for Close.
	tokenIDKey = "token_id"
)

// ephemeralSuffix marks a token's name, which tells it from those of runs
// that overlap with this one, and from tokens that are meant to last.
func ephemeralSuffix() string { return fmt.Sprintf(" (ephemeral %.8s)", rand.Text()) }

var ephemeralName = regexp.MustCompile(` \(ephemeral \w{8}\)$`)

type ephemeralTokenModel struct {
	tokenFacts
	TTL types.String `tfsdk:"ttl"`
}

type ephemeralToken struct{ session.Ephemeral }

// NewEphemeralToken is the ephemeral lakehouse_token.
func NewEphemeralToken() ephemeral.EphemeralResource { return &ephemeralToken{} }

func (e *ephemeralToken) Metadata(_ context.Context, _ ephemeral.MetadataRequest, resp *ephemeral.MetadataResponse) {
	resp.TypeName = "lakehouse_token"
}

func (e *ephemeralToken) Schema(_ context.Context, _ ephemeral.SchemaRequest, resp *ephemeral.SchemaResponse) {
	computed := func(description string) schema.StringAttribute {
		return schema.StringAttribute{Computed: true, MarkdownDescription: description}
	}
	resp.Schema = schema.Schema{
		MarkdownDescription: "An account API token that lasts for one plan or apply. It reaches neither the state nor a plan file, " +
			"is revoked when the run is done with it, and expires by itself if the run is killed. A plan and its apply each get their own.",
		Attributes: map[string]schema.Attribute{
			"name": schema.StringAttribute{
				Required: true, Validators: validTokenName(maxTokenNameLength - len(ephemeralSuffix())),
				MarkdownDescription: "The name in Cloudflare's dashboard, where `(ephemeral <random>)` follows it.",
			},
			"access":  schema.StringAttribute{Required: true, Validators: accessLevels.validators("access"), MarkdownDescription: accessDescription},
			"buckets": schema.SetAttribute{Required: true, ElementType: types.StringType, Validators: validBuckets, MarkdownDescription: bucketsDescription},
			"sql":     schema.BoolAttribute{Optional: true, MarkdownDescription: sqlDescription},
			"ttl": schema.StringAttribute{
				Optional: true, Validators: []validator.String{session.Parses("ttl", parseTTL)},
				MarkdownDescription: "How long the token works at most, such as `15m`. It must outlast the run. Defaults to `" + defaultTTL + "`.",
			},
			"id":                   computed(tokenIDDescription),
			"value":                schema.StringAttribute{Computed: true, Sensitive: true, MarkdownDescription: tokenValueDescription},
			"status":               computed("`active`."),
			"expires_on":           computed("When the token stops working, unless it is revoked first."),
			"s3_access_key_id":     computed(keyIDDescription),
			"s3_secret_access_key": schema.StringAttribute{Computed: true, Sensitive: true, MarkdownDescription: keySecretDescription},
			"s3_endpoint":          computed(s3EndpointDescription),
		},
	}
}

func parseTTL(text string) (time.Duration, error) {
	ttl, err := session.ParseDuration(text)
	if err == nil && ttl < time.Minute {
		err = errors.New("it must be at least a minute, which a new token can take to start working")
	}
	return ttl, err
}

func (e *ephemeralToken) Open(ctx context.Context, req ephemeral.OpenRequest, resp *ephemeral.OpenResponse) {
	var config ephemeralTokenModel
	resp.Diagnostics.Append(req.Config.Get(ctx, &config)...)
	open := call{session: e.Session, diags: &resp.Diagnostics, failure: "Cannot create ephemeral token " + config.Name.String()}
	open.run(ctx, func(ctx context.Context, client *cloudflare.Client) error {
		grant, _ := config.grant()
		ttl, err := parseTTL(cmp.Or(config.TTL.ValueString(), defaultTTL))
		if err != nil {
			return err
		}
		token, err := client.CreateToken(ctx, cloudflare.TokenSpec{
			Name: config.Name.ValueString() + ephemeralSuffix(), Policies: grant.Policies(client.AccountID()), ExpiresOn: time.Now().Add(ttl),
		})
		if err != nil {
			// Close does not follow a failed Open.
			if token.ID != "" {
				err = errors.Join(err, client.DeleteToken(ctx, token.ID))
			}
			return err
		}
		config.issued(e.Session, client.AccountID(), token)
		resp.Diagnostics.Append(resp.Result.Set(ctx, config)...)
		id, err := json.Marshal(token.ID)
		resp.Diagnostics.Append(resp.Private.SetKey(ctx, tokenIDKey, id)...)
		awaitToken(ctx, client, &resp.Diagnostics, token, grant)
		return err
	})
}

func (e *ephemeralToken) Close(ctx context.Context, req ephemeral.CloseRequest, resp *ephemeral.CloseResponse) {
	stored, diags := req.Private.GetKey(ctx, tokenIDKey)
	resp.Diagnostics.Append(diags...)
	revoke := call{session: e.Session, diags: &resp.Diagnostics, failure: "Cannot revoke ephemeral token " + string(stored) + ", which works until its ttl ends"}
	revoke.run(ctx, func(ctx context.Context, client *cloudflare.Client) error {
		var id string
		if err := json.Unmarshal(stored, &id); err != nil {
			return err
		}
		return client.DeleteToken(ctx, id)
	})
}
