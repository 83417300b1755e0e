package main

import (
	"context"
	"fmt"
	"os"

	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/iceberg-go/catalog/rest"
	_ "github.com/apache/iceberg-go/io/gocloud/s3" // Lets tables read and write files.
	"github.com/apache/iceberg-go/table"
)

const bucket = "quickstart-lake"

var batches = []string{
	`[{"id": 1, "ordered_at": "2026-03-01T09:30:00Z", "total": "19.90", "tags": ["gift"], "address": {"city": "Oslo", "country": "NO"}},
	  {"id": 2, "ordered_at": "2026-03-02T14:00:00Z", "total": "250.00", "tags": [], "address": {"city": "Porto", "country": "PT"}}]`,
	`[{"id": 3, "ordered_at": "2026-03-02T18:45:00Z", "total": "7.25", "tags": ["sale", "gift"], "address": {"city": "Kyoto", "country": "JP"}}]`,
}

// orders connects as any engine would: with a URI, a warehouse and a token.
func (d *demo) orders(ctx context.Context) (*table.Table, error) {
	account := d.setting("CLOUDFLARE_ACCOUNT_ID")
	catalog, err := rest.NewCatalog(ctx, "demo", d.setting("LAKEHOUSE_CATALOG_BASE_URL")+"/"+account+"/"+bucket,
		rest.WithWarehouseLocation(account+"_"+bucket), rest.WithOAuthToken(d.setting("CLOUDFLARE_API_TOKEN")))
	if err != nil {
		return nil, err
	}
	return catalog.LoadTable(ctx, table.Identifier{"sales", "orders"})
}

func (d *demo) writeRows(ctx context.Context) error {
	for _, batch := range batches {
		orders, err := d.orders(ctx)
		if err != nil {
			return err
		}
		schema, err := table.SchemaToArrowSchema(orders.Schema(), nil, false, false)
		if err != nil {
			return err
		}
		rows, err := array.TableFromJSON(memory.DefaultAllocator, schema, []string{batch})
		if err != nil {
			return err
		}
		if orders, err = orders.AppendTable(ctx, rows, rows.NumRows(), nil); err != nil {
			return err
		}
		fmt.Printf("Snapshot %d: +%d rows\n", orders.CurrentSnapshot().SnapshotID, rows.NumRows())
	}
	return nil
}

func (d *demo) readRows(ctx context.Context) error {
	orders, err := d.orders(ctx)
	if err != nil {
		return err
	}
	_, records, err := orders.Scan(table.WithSelectedFields("id", "total", "address", "coupon")).ToArrowRecords(ctx)
	if err != nil {
		return err
	}
	for record, err := range records {
		if err != nil {
			return err
		}
		if err := array.RecordToJSON(record, os.Stdout); err != nil {
			return err
		}
	}
	return nil
}
