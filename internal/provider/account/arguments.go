package account

import (
	"errors"
	"fmt"
	"net/netip"
	"regexp"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-lakehouse/internal/cloudflare"
	"terraform-provider-lakehouse/internal/provider/session"
	"terraform-provider-lakehouse/internal/tabledef"
)

// choices are the words that an argument takes, in any case and with any separators.
type choices []string

var separators = regexp.MustCompile(`[\s_-]+`)

func (c choices) parse(text string) (string, error) {
	for _, choice := range c {
		if strings.EqualFold(choice, separators.ReplaceAllString(text, "")) {
			return choice, nil
		}
	}
	return "", fmt.Errorf("it must be one of %s.%s", c, tabledef.Suggest(text, c))
}

func (c choices) String() string { return "`" + strings.Join(c, "`, `") + "`" }

func (c choices) validators(what string) []validator.String {
	return []validator.String{session.Parses(what, c.parse)}
}

// of returns the choice that a validated argument names, or "" for null.
func (c choices) of(argument types.String) string {
	choice, _ := c.parse(argument.ValueString())
	return choice
}

// keep returns the live choice, in the state's spelling if that means the same.
func (c choices) keep(state types.String, live string) types.String {
	if c.of(state) == live && session.Known(state) {
		return state
	}
	return types.StringValue(live)
}

var (
	validBucket    = session.Parses("bucket name", parseBucket)
	validWarehouse = session.Parses("catalog", parseWarehouse)
	validIPRange   = session.Parses("address range", parseIPRange)

	notInBucketName = regexp.MustCompile(`[^a-z0-9]+`)
)

func parseBucket(name string) (string, error) {
	if cloudflare.BucketName.MatchString(name) {
		return name, nil
	}
	problem := "a bucket's name is 3 to 63 lower-case letters, digits and hyphens, and neither starts nor ends with a hyphen."
	if account, bucket, ok := cloudflare.SplitWarehouse(name); ok && len(account) == accountIDLength {
		return "", fmt.Errorf("this is a warehouse name; its bucket is %q", bucket)
	}
	nearest := strings.Trim(notInBucketName.ReplaceAllString(strings.TrimPrefix(strings.ToLower(name), "s3://"), "-"), "-")
	if cloudflare.BucketName.MatchString(nearest) {
		problem += fmt.Sprintf(" Did you mean %q?", nearest)
	}
	return "", errors.New(problem)
}

const accountIDLength = 32

// warehouse is an R2 catalog's name, taken apart.
type warehouse struct{ account, bucket string }

func parseWarehouse(name string) (warehouse, error) {
	account, bucket, ok := cloudflare.SplitWarehouse(name)
	if !ok || len(account) != accountIDLength {
		return warehouse{}, errors.New("maintenance is for R2's catalogs, whose names are <account id>_<bucket>. Write catalog = lakehouse_catalog.<name>.name")
	}
	return warehouse{account, bucket}, nil
}

// timeOf is the zero time for null. It drops fractions of a second, which Cloudflare refuses.
func timeOf(argument types.String) time.Time {
	parsed, _ := session.ParseTime(argument.ValueString())
	return parsed.Truncate(time.Second)
}

// keepTime returns the live time, in the state's spelling if that means the same.
func keepTime(state types.String, live time.Time) types.String {
	switch {
	case live.IsZero():
		return types.StringNull()
	case timeOf(state).Equal(live):
		return state
	}
	return types.StringValue(live.UTC().Format(time.RFC3339))
}

// parseIPRange gives an address or range in canonical CIDR notation.
func parseIPRange(text string) (string, error) {
	text = strings.TrimSpace(text)
	if address, err := netip.ParseAddr(text); err == nil && address.Zone() == "" {
		return netip.PrefixFrom(address, address.BitLen()).String(), nil
	}
	prefix, err := netip.ParsePrefix(text)
	if err != nil {
		return "", errors.New(`it must be an IP address, or a range such as "192.0.2.0/24"`)
	}
	return prefix.Masked().String(), nil
}
