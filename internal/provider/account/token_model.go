package account

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"time"

	"github.com/hashicorp/terraform-plugin-framework-validators/setvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-lakehouse/internal/cloudflare"
	"terraform-provider-lakehouse/internal/provider/session"
)

const (
	accessRead  = "read"
	accessWrite = "write"

	maxTokenNameLength = 120
)

var (
	accessLevels = choices{accessRead, accessWrite}
	validBuckets = []validator.Set{setvalidator.SizeAtLeast(1), setvalidator.NoNullValues(), setvalidator.ValueStringsAre(validBucket)}
)

// validTokenName refuses outer spaces: if Cloudflare trimmed them, a token whose reply was lost could not be found by name.
func validTokenName(longest int) []validator.String {
	return []validator.String{
		stringvalidator.UTF8LengthBetween(1, longest),
		stringvalidator.RegexMatches(regexp.MustCompile(`^\S(.*\S)?$`), "must be one line, with no space at either end"),
	}
}

// What the resource and the ephemeral resource both say of their attributes.
const (
	accessDescription  = "`read` to query tables, or `write` to change them too and to run maintenance."
	bucketsDescription = "The buckets whose objects the token may reach. This does not limit catalog access, which Cloudflare grants only for the whole account: " +
		"any token can read the metadata of every catalog in it, and a `write` token can alter or drop their tables."
	sqlDescription        = "Also lets the token run queries with Basin SQL (R2 SQL). Defaults to `false`."
	tokenIDDescription    = "The token's id."
	tokenValueDescription = "The secret, for the catalog and Cloudflare's API."
	keyIDDescription      = "The token as an S3 access key id."
	keySecretDescription  = "The token as an S3 secret access key."
	s3EndpointDescription = "The account's S3 endpoint. Its region is `auto`."
)

// tokenFacts are the attributes of both kinds of token.
type tokenFacts struct {
	Name              types.String `tfsdk:"name"`
	Access            types.String `tfsdk:"access"`
	Buckets           types.Set    `tfsdk:"buckets"`
	SQL               types.Bool   `tfsdk:"sql"`
	ExpiresOn         types.String `tfsdk:"expires_on"`
	ID                types.String `tfsdk:"id"`
	Value             types.String `tfsdk:"value"`
	Status            types.String `tfsdk:"status"`
	S3AccessKeyID     types.String `tfsdk:"s3_access_key_id"`
	S3SecretAccessKey types.String `tfsdk:"s3_secret_access_key"`
	S3Endpoint        types.String `tfsdk:"s3_endpoint"`
}

// grant reads the arguments, and says whether all of them are known.
func (f tokenFacts) grant() (grant cloudflare.Grant, known bool) {
	buckets, known := setOf(f.Buckets, parseBucket)
	grant = cloudflare.Grant{Write: accessLevels.of(f.Access) == accessWrite, Buckets: buckets, SQL: f.SQL.ValueBool()}
	return grant, known && !f.Access.IsUnknown() && !f.SQL.IsUnknown()
}

// issued records what Cloudflare says of a token. Its secret is kept from the day it was created.
func (f *tokenFacts) issued(s *session.Session, accountID string, live cloudflare.Token) {
	if live.Value != "" {
		f.Value = types.StringValue(live.Value)
	}
	live.Status = cmp.Or(live.Status, cloudflare.TokenActive)
	if live.Status == cloudflare.TokenActive && !live.ExpiresOn.IsZero() && live.ExpiresOn.Before(time.Now()) {
		live.Status = "expired"
	}
	f.ID, f.Status, f.ExpiresOn = types.StringValue(live.ID), types.StringValue(live.Status), keepTime(f.ExpiresOn, live.ExpiresOn)
	f.S3AccessKeyID, f.S3SecretAccessKey, f.S3Endpoint = f.ID, types.StringNull(), types.StringValue(s.S3URL(accountID))
	if session.Known(f.Value) {
		f.S3SecretAccessKey = types.StringValue(cloudflare.S3Secret(f.Value.ValueString()))
	}
}

// awaitToken only warns: the token exists as asked, and failing would have it replaced by one that is just as new.
func awaitToken(ctx context.Context, client *cloudflare.Client, diags *diag.Diagnostics, token cloudflare.Token, grant cloudflare.Grant) {
	if !token.Condition.IsZero() || token.NotBefore.After(time.Now()) {
		return
	}
	if err := client.AwaitToken(ctx, token.Value, grant.Buckets[0]); err != nil {
		diags.AddWarning(fmt.Sprintf("Token %q does not work yet", token.Name),
			session.Sentence("It was created, and its permissions can take a minute to spread. The last check ended with: "+err.Error()))
	}
}

type tokenModel struct {
	tokenFacts
	NotBefore   types.String     `tfsdk:"not_before"`
	AllowedIPs  types.Set        `tfsdk:"allowed_ips"`
	Keepers     types.Map        `tfsdk:"keepers"`
	Permissions types.List       `tfsdk:"permissions"`
	AccountID   types.String     `tfsdk:"account_id"`
	Timeouts    session.Timeouts `tfsdk:"timeouts"`
}

func (m tokenModel) spec(accountID string) cloudflare.TokenSpec {
	grant, _ := m.grant()
	ranges, _ := setOf(m.AllowedIPs, parseIPRange)
	return cloudflare.TokenSpec{
		Name: m.Name.ValueString(), Policies: grant.Policies(accountID), ExpiresOn: timeOf(m.ExpiresOn), NotBefore: timeOf(m.NotBefore),
		Condition: cloudflare.Condition{IP: cloudflare.IPFilter{In: ranges}},
	}
}

func (m *tokenModel) describe(s *session.Session, accountID string, live cloudflare.Token) {
	m.issued(s, accountID, live)
	m.Name, m.AccountID, m.NotBefore = types.StringValue(live.Name), types.StringValue(accountID), keepTime(m.NotBefore, live.NotBefore)

	declared, _ := setOf(m.AllowedIPs, parseIPRange)
	if allowed, _ := setOf(stringSet(live.Condition.IP.In), parseIPRange); !slices.Equal(declared, allowed) {
		m.AllowedIPs = stringSet(allowed)
	}
	// Policies that the arguments cannot express show as a difference in permissions alone.
	if grant, err := cloudflare.GrantOf(accountID, live.Policies); err == nil {
		access := accessRead
		if grant.Write {
			access = accessWrite
		}
		m.Access, m.Buckets, m.SQL = accessLevels.keep(m.Access, access), stringSet(grant.Buckets), types.BoolValue(grant.SQL)
	}
	permissions := cloudflare.Permissions(accountID, live.Policies)
	for _, denied := range live.Condition.IP.NotIn {
		permissions = append(permissions, "deny requests from "+denied)
	}
	m.Permissions = session.StringList(permissions)
}

// adoptable refuses a token whose rights the first apply would change.
func adoptable(accountID string, token cloudflare.Token) error {
	_, err := cloudflare.GrantOf(accountID, token.Policies)
	if err == nil && len(token.Condition.IP.NotIn) > 0 {
		err = errors.New("it excludes IP addresses, and a lakehouse_token can only list the allowed ones")
	}
	if err != nil {
		return fmt.Errorf("token %q was left as it is, because %w. Create a new lakehouse_token instead", token.Name, err)
	}
	return nil
}

// setOf parses a validated set of strings into a sorted list without repeats, and says whether it is wholly known.
func setOf(set types.Set, parse func(string) (string, error)) (parsed []string, known bool) {
	parsed, known = session.ParseList(types.ListValueMust(types.StringType, set.Elements()), parse)
	slices.Sort(parsed)
	return slices.Compact(parsed), known && !set.IsUnknown()
}

// stringSet is null if there are no strings.
func stringSet(texts []string) types.Set {
	if len(texts) == 0 {
		return types.SetNull(types.StringType)
	}
	return types.SetValueMust(types.StringType, session.StringList(texts).Elements())
}
