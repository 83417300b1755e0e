package tabledef

import (
	"fmt"
	"strings"

	"github.com/agext/levenshtein"
)

// Suggest returns ` Did you mean "x"?` for the candidate nearest to a misspelt word, or "" if none is near.
func Suggest(word string, candidates []string) string {
	word = strings.ToLower(word)
	best, bestDistance := "", min(3, len(word)/2+1)
	for _, candidate := range candidates {
		limit := levenshtein.NewParams().MaxCost(bestDistance)
		if distance := levenshtein.Distance(word, strings.ToLower(candidate), limit); distance < bestDistance {
			best, bestDistance = candidate, distance
		}
	}
	if best == "" {
		return ""
	}
	return fmt.Sprintf(" Did you mean %q?", best)
}
