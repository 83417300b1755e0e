package release_test

import (
	"path"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-lakehouse/internal/acctest"
)

func TestEveryExampleIsValid(t *testing.T) {
	t.Parallel()
	hasQuery := map[string]bool{}
	for file := range readTree(t, acctest.Path(t, "examples")) {
		if query := strings.HasSuffix(file, ".tfquery.hcl"); query || strings.HasSuffix(file, ".tf") {
			hasQuery[path.Dir(file)] = hasQuery[path.Dir(file)] || query
		}
	}
	require.Contains(t, hasQuery, "quickstart")
	for dir, query := range hasQuery {
		t.Run(dir, func(t *testing.T) {
			t.Parallel()
			args := []string{"validate"}
			if query {
				args = append(args, "-query")
			}
			acctest.NewWorkspace(t, acctest.Terraform).CopyFrom("examples/" + dir).Run(args...)
		})
	}
}

func TestDemo(t *testing.T) {
	t.Parallel()
	acctest.Tool(t, "terraform")
	output := inRepository(t, nil, "make", "demo").Text()
	for _, shown := range []string{
		"4 added, 0 changed, 0 destroyed",
		"add column coupon",
		"0 added, 1 changed, 0 destroyed",
		`"total_records" = 3`,
		`{"address":{"city":"Kyoto","country":"JP"},"coupon":null,"id":3,"total":"7.25"}`,
		"No changes.",
		"4 destroyed",
	} {
		assert.Contains(t, output, shown)
	}
}
