package catalog

import (
	"encoding/json"
	"errors"

	"github.com/apache/iceberg-go/table"
)

// errReplyTaken ends a request whose reply has been parsed already.
var errReplyTaken = errors.New("the reply was taken")

// take is a replyHook that parses the table itself, sparing a long history the four more passes that iceberg-go's client makes over it.
func (t *Table) take(body []byte) ([]byte, error) {
	if nesting(body) > maxNesting {
		return nil, errTooDeep
	}
	var reply struct {
		vended
		Metadata json.RawMessage `json:"metadata"`
		Location string          `json:"metadata-location"`
	}
	err := json.Unmarshal(quoteDefaults(body), &reply)
	if err == nil {
		t.Metadata, err = table.ParseMetadataBytes(reply.Metadata)
	}
	if err != nil {
		return nil, err
	}
	t.MetadataLocation, t.reply = reply.Location, tableReply{vended: reply.vended, size: len(body)}
	return nil, errReplyTaken
}
