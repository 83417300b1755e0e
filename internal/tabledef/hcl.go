package tabledef

import (
	"strconv"
	"strings"
)

var templateEscaper = strings.NewReplacer("${", "$${", "%{", "%%{")

// QuoteHCL quotes text for the HCL that a message suggests.
func QuoteHCL(text string) string { return templateEscaper.Replace(strconv.Quote(text)) }
