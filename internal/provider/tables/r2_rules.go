package tables

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-lakehouse/internal/cloudflare"
	"terraform-provider-lakehouse/internal/provider/session"
)

// What R2's catalog would refuse at apply, so that it fails at plan. Each function gives the reason, or "".

const (
	r2NamespaceDepth = 5
	r2PropertyPrefix = "cloudflare-data-catalog."
	locationProperty = "location"
)

var (
	r2ReservedNamespaces = []string{"system", "examples", "information_schema"}
	r2MetadataProperties = []string{"write.metadata.compression-codec", "write.metadata.previous-versions-max", "write.metadata.delete-after-commit.enabled"}
)

func onR2(s *session.Session) bool { return s.Rest == nil && !s.Pending }

func r2NamespaceRefusal(levels []string) string {
	switch {
	case len(levels) > r2NamespaceDepth:
		return fmt.Sprintf("R2 nests namespaces at most %d deep.", r2NamespaceDepth)
	case slices.Contains(r2ReservedNamespaces, strings.ToLower(levels[0])):
		return fmt.Sprintf("R2 reserves the name %s. Choose another.", levels[0])
	case slices.ContainsFunc(levels, func(level string) bool { return strings.Contains(level, ".") }):
		return "R2 allows no dot within a level. Leave the backticks out to nest, or use an underscore."
	}
	return ""
}

func r2TablePropertyRefusal(key string, value types.String) string {
	if strings.HasPrefix(key, "write.data.path") || strings.HasPrefix(key, "write.metadata") && !slices.Contains(r2MetadataProperties, key) {
		return "R2 blocks this property; take it out. Of write.data.path and write.metadata.*, it allows only " + strings.Join(r2MetadataProperties, ", ") + "."
	}
	return r2OwnPropertyRefusal(key, value)
}

func r2NamespacePropertyRefusal(key string, value types.String) string {
	if lower := strings.ToLower(key); lower != key {
		return fmt.Sprintf("R2 takes only lower-case keys on a namespace. Write %q.", lower)
	}
	return r2OwnPropertyRefusal(key, value)
}

func r2OwnPropertyRefusal(key string, value types.String) string {
	if !session.Known(value) {
		return ""
	}
	seconds, err := strconv.ParseUint(value.ValueString(), 10, 63)
	switch {
	// R2 reads this one only when it purges, and would then refuse the drop.
	case key == r2PropertyPrefix+"deletion.grace-period-seconds" && err != nil:
		return `It must be a whole number of seconds, such as "518400".`
	case key == r2PropertyPrefix+"maintenance.interval-seconds" && seconds != 3600:
		return `R2 takes only "3600".`
	}
	return ""
}

func r2LocationRefusal(warehouse, location string) string {
	_, bucket, ok := cloudflare.SplitWarehouse(warehouse)
	if root := "s3://" + bucket + "/__r2_data_catalog/"; ok && !strings.HasPrefix(location, root) {
		return "On R2 a table's location must be under " + root + ". Leave location out to let the catalog choose."
	}
	return ""
}
