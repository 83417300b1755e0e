package restcatalog

import (
	"bytes"
	"encoding/json"
	"regexp"
)

// iceberg-go reads a numeric default as a float64, which rounds integers above 2^53.
// So it is handed those as marked strings, and they turn back into numbers on the way out.
const longMarker = "sandbox-exact-long:"

var (
	longDefault     = regexp.MustCompile(`-default"\s*:\s*(-?\d{16,})(\s*[,}])`)
	shieldedDefault = regexp.MustCompile(`"` + longMarker + `(-?\d+)"`)
)

func shieldLongs(document []byte) []byte {
	if !bytes.Contains(document, []byte(`-default"`)) {
		return document
	}
	return longDefault.ReplaceAll(document, []byte(`-default":"`+longMarker+`$1"$2`))
}

func encode(metadata any) ([]byte, error) {
	document, err := json.Marshal(metadata)
	if !bytes.Contains(document, []byte(longMarker)) {
		return document, err
	}
	return shieldedDefault.ReplaceAll(document, []byte("$1")), nil
}
