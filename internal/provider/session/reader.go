package session

import (
	"sync"

	"terraform-provider-lakehouse/internal/catalog"
	"terraform-provider-lakehouse/internal/cloudflare"
	"terraform-provider-lakehouse/internal/inspect"
)

// sharedCache belongs to the process, whose memory and cores it rations. A process serves one plan or one apply.
var sharedCache = sync.OnceValue(inspect.NewCache)

// Reader opens one snapshot of a table. It touches no storage yet.
func (s *Session) Reader(t *catalog.Table, selector inspect.Selector) (*inspect.Reader, error) {
	var endpoint string
	if account, _, ok := cloudflare.SplitWarehouse(t.Warehouse()); ok && s.Rest == nil {
		endpoint = s.S3URL(account)
	}
	return inspect.NewReader(t.Metadata, selector, t.Storage(endpoint), sharedCache())
}
