package account

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-lakehouse/internal/cloudflare"
	"terraform-provider-lakehouse/internal/provider/session"
	"terraform-provider-lakehouse/internal/tabledef"
)

// jobsModel has the two maintenance jobs. They are dynamic values because Terraform silently
// drops a misspelt key of a typed object, and a default in its place could expire wanted snapshots.
type jobsModel struct {
	Compaction types.Dynamic `tfsdk:"compaction"`
	Expiration types.Dynamic `tfsdk:"snapshot_expiration"`
}

func compactionAttribute(omitted string) schema.Attribute {
	return schema.DynamicAttribute{
		Optional: true, Validators: []validator.Dynamic{validJob[cloudflare.Compaction](parseCompaction)},
		MarkdownDescription: fmt.Sprintf("Merges small Parquet files. An object with `enabled` (default `true`) and `target_size_mb` (one of %s; default %d). %s",
			targetSizes(), cloudflare.DefaultTargetSizeMB, omitted),
	}
}

func expirationAttribute(omitted string) schema.Attribute {
	return schema.DynamicAttribute{
		Optional: true, Validators: []validator.Dynamic{validJob[cloudflare.Expiration](parseExpiration)},
		MarkdownDescription: fmt.Sprintf("Deletes, for good, the snapshots that are both older than `max_age` and not among the newest `min_snapshots`, and the files that only they use. "+
			"An object with `enabled` (default `true`), `max_age` (such as `30d`; required while enabled) and `min_snapshots` (default %d). "+
			"Cloudflare does not say that tags or branches protect a snapshot from it. %s", cloudflare.DefaultMinSnapshots, omitted),
	}
}

func targetSizes() string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(cloudflare.TargetSizesMB), "[]"), " ", ", ")
}

// settings reads validated arguments. A job that is omitted, or not known yet, is nil.
func (m jobsModel) settings() cloudflare.Maintenance {
	compaction, _ := parseCompaction(m.Compaction)
	expiration, _ := parseExpiration(m.Expiration)
	return cloudflare.Maintenance{Compaction: compaction, Expiration: expiration}
}

// describe shows the live jobs where they differ from assumed, and keeps the arguments' spelling elsewhere.
// A job that is nil in assumed is not managed.
func (m *jobsModel) describe(assumed, live cloudflare.Maintenance) {
	live = canonical(live)
	if assumed.Compaction != nil && *assumed.Compaction != *live.Compaction {
		m.Compaction = asWritten(compactionObject(*live.Compaction))
	}
	if assumed.Expiration != nil && *assumed.Expiration != *live.Expiration {
		m.Expiration = asWritten(expirationObject(*live.Expiration))
	}
}

// canonical gives both jobs in the form that parsing does: one that is off has no settings, and an age has one spelling.
func canonical(m cloudflare.Maintenance) cloudflare.Maintenance {
	var compaction cloudflare.Compaction
	var expiration cloudflare.Expiration
	if m.Compacts() {
		compaction = *m.Compaction
	}
	if m.Expires() {
		expiration = *m.Expiration
		if age, err := session.ParseDuration(expiration.MaxAge); err == nil {
			expiration.MaxAge = session.FormatDuration(age)
		}
	}
	return cloudflare.Maintenance{Compaction: &compaction, Expiration: &expiration}
}

var (
	compactionType = map[string]attr.Type{"enabled": types.BoolType, "target_size_mb": types.Int64Type}
	expirationType = map[string]attr.Type{"enabled": types.BoolType, "max_age": types.StringType, "min_snapshots": types.Int64Type}
)

func compactionObject(job cloudflare.Compaction) types.Object {
	return types.ObjectValueMust(compactionType, map[string]attr.Value{
		"enabled": types.BoolValue(bool(job.Enabled)), "target_size_mb": optionalCount(job.TargetSizeMB),
	})
}

func expirationObject(job cloudflare.Expiration) types.Object {
	return types.ObjectValueMust(expirationType, map[string]attr.Value{
		"enabled": types.BoolValue(bool(job.Enabled)), "max_age": session.OptionalString(job.MaxAge), "min_snapshots": optionalCount(job.MinSnapshots),
	})
}

// asWritten leaves out an object's nulls, whose types a configuration cannot repeat.
func asWritten(object types.Object) types.Dynamic {
	values, kinds := map[string]attr.Value{}, map[string]attr.Type{}
	for name, value := range object.Attributes() {
		if !value.IsNull() {
			values[name], kinds[name] = value, value.Type(context.Background())
		}
	}
	return types.DynamicValue(types.ObjectValueMust(kinds, values))
}

func optionalCount(count int64) types.Int64 {
	if count == 0 {
		return types.Int64Null()
	}
	return types.Int64Value(count)
}

func parseCompaction(argument types.Dynamic) (*cloudflare.Compaction, error) {
	keys, err := readJob(argument, compactionType)
	if keys == nil {
		return nil, err
	}
	size, sizeErr := strconv.ParseInt(cmp.Or(keys.text["target_size_mb"], strconv.Itoa(cloudflare.DefaultTargetSizeMB)), 10, 64)
	if sizeErr != nil || !slices.Contains(cloudflare.TargetSizesMB, size) {
		err = errors.Join(err, fmt.Errorf("target_size_mb is %s, and must be one of %s", keys.text["target_size_mb"], targetSizes()))
	}
	return canonical(cloudflare.Maintenance{Compaction: &cloudflare.Compaction{Enabled: keys.enabled, TargetSizeMB: size}}).Compaction, err
}

func parseExpiration(argument types.Dynamic) (*cloudflare.Expiration, error) {
	keys, err := readJob(argument, expirationType)
	if keys == nil {
		return nil, err
	}
	count, countErr := strconv.ParseInt(cmp.Or(keys.text["min_snapshots"], strconv.Itoa(cloudflare.DefaultMinSnapshots)), 10, 32)
	if countErr != nil || count < 1 {
		err = errors.Join(err, fmt.Errorf("min_snapshots is %s, and must be a whole number of at least 1", keys.text["min_snapshots"]))
	}
	text, given := keys.text["max_age"]
	switch age, ageErr := session.ParseDuration(text); {
	case given && ageErr != nil:
		err = errors.Join(err, fmt.Errorf("max_age is %q: %w", text, ageErr))
	case age%time.Second != 0:
		err = errors.Join(err, fmt.Errorf("max_age is %q, and must be a whole number of seconds", text))
	case !given && bool(keys.enabled) && !keys.pending && err == nil:
		err = errors.New(`expiration deletes history, so it has no default age. Say how much to keep, as in max_age = "30d"`)
	}
	return canonical(cloudflare.Maintenance{Expiration: &cloudflare.Expiration{Enabled: keys.enabled, MaxAge: text, MinSnapshots: count}}).Expiration, err
}

// jobKeys is a job's object, with each known value as text.
type jobKeys struct {
	text    map[string]string
	enabled cloudflare.Switch
	// pending is set if a value is known only after apply.
	pending bool
}

// apiKeys maps Cloudflare's own names, which people paste, to ours.
var apiKeys = map[string]string{"state": "enabled", "max_snapshot_age": "max_age", "min_snapshots_to_keep": "min_snapshots"}

// readJob returns nil for an argument that is null, unknown or not an object.
func readJob(argument types.Dynamic, allowed map[string]attr.Type) (*jobKeys, error) {
	if !session.Known(argument) || !session.Known(argument.UnderlyingValue()) {
		return nil, nil
	}
	names := slices.Sorted(maps.Keys(allowed))
	var entries map[string]attr.Value
	switch object := argument.UnderlyingValue().(type) {
	case types.Object:
		entries = object.Attributes()
	case types.Map:
		entries = object.Elements()
	default:
		return nil, fmt.Errorf("it must be an object with any of the keys %s, as in { enabled = true }", strings.Join(names, ", "))
	}
	keys := &jobKeys{text: map[string]string{}}
	var problems []error
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		switch entry := entries[name]; {
		case allowed[name] == nil:
			problems = append(problems, fmt.Errorf("%q is not one of its keys (%s).%s", name, strings.Join(names, ", "), tabledef.Suggest(cmp.Or(apiKeys[name], name), names)))
		case entry.IsUnknown():
			keys.pending = true
		case !entry.IsNull():
			keys.text[name] = scalarText(entry)
		}
	}
	enabled, err := strconv.ParseBool(cmp.Or(keys.text["enabled"], "true"))
	if keys.enabled = cloudflare.Switch(enabled); err != nil {
		problems = append(problems, fmt.Errorf("enabled is %q, and must be true or false", keys.text["enabled"]))
	}
	return keys, errors.Join(problems...)
}

// scalarText also reads the strings that a map(string) variable makes of numbers and booleans. Only a null is absent, so "" stays visible.
func scalarText(value attr.Value) string {
	switch v := value.(type) {
	case types.String:
		return cmp.Or(strings.TrimSpace(v.ValueString()), `""`)
	case interface{ ValueBigFloat() *big.Float }:
		return v.ValueBigFloat().Text('f', -1)
	}
	return value.String()
}

// validJob validates a job with the parser that will later read it.
type validJob[Job any] func(types.Dynamic) (*Job, error)

func (validJob[Job]) Description(context.Context) string {
	return "must be an object with the documented keys"
}

func (v validJob[Job]) MarkdownDescription(ctx context.Context) string { return v.Description(ctx) }

func (v validJob[Job]) ValidateDynamic(_ context.Context, req validator.DynamicRequest, resp *validator.DynamicResponse) {
	if _, err := v(req.ConfigValue); err != nil {
		resp.Diagnostics.AddAttributeError(req.Path, "Invalid "+req.Path.String(), session.Sentence("In "+req.Path.String()+", "+err.Error()))
	}
}
