# Writes sales.orders with PyIceberg, and prints its inspect tables in the shape of the data sources.
import datetime as dt, decimal

schema = pa.schema([
    ("id", pa.int32()), ("region", pa.string()), ("day", pa.date32()), ("amount", pa.decimal128(12, 2)), ("paid", pa.bool_()),
    ("weight", pa.float64()), ("at", pa.timestamp("us", "UTC")), ("local", pa.timestamp("us")), ("clock", pa.time64("us")),
    ("raw", pa.binary()), ("address", pa.struct([("city", pa.string())])),
])
table = catalog.create_table("sales.orders", schema)


def append(first, regions):
    rows = [{
        "id": n, "region": region, "day": dt.date(2024, 1, 1 + n % 2), "amount": decimal.Decimal(n - 4) / 4, "paid": n % 3 == 0, "weight": n + 0.25,
        "at": dt.datetime(2024, 1, 1, n, 30, 0, 123456, dt.UTC), "local": dt.datetime(1969, 12, 31, n), "clock": dt.time(n, 1, 2),
        "raw": bytes([n, 255]), "address": {"city": None if n % 4 == 0 else f"Århus {n}"},
    } for n, region in enumerate(regions, first)]
    table.append(pa.Table.from_pylist(rows, table.schema().as_arrow()))


append(1, ["eu", "us", None])
table.update_spec().add_identity("region").commit()
append(4, ["eu", "a/b c", None, "eu"])
table.update_spec().add_identity("day").commit()
append(8, ["eu", "us", "us", "eu"])
table.delete("id = 2 or id = 9")
table.update_schema().rename_column("amount", "total").commit()
append(12, ["eu"])


def text(value):
    if isinstance(value, (dt.datetime, dt.time)):
        return value.isoformat().replace("+00:00", "Z")
    if isinstance(value, bytes):
        return value.hex().upper()
    return None if value is None else str(value).lower() if isinstance(value, bool) else str(value)


def partition(row):
    return {field.name: text(row["partition"][field.name]) for field in table.specs()[row["spec_id"]].fields}


def files():
    return [{
        "path": f["file_path"], "format": f["file_format"].lower(), "records": f["record_count"], "bytes": f["file_size_in_bytes"],
        "spec_id": f["spec_id"], "partition": partition(f),
        "stats": {name: {
            "lower": text(m["lower_bound"]), "upper": text(m["upper_bound"]),
            "value_count": m["value_count"], "null_count": m["null_value_count"], "nan_count": m["nan_value_count"],
        } for name, m in f["readable_metrics"].items() if name != "address"},
    } for f in table.inspect.files().to_pylist()]


print(json.dumps({
    "snapshots": [{
        "snapshot_id": str(s["snapshot_id"]), "parent_id": text(s["parent_id"]), "operation": s["operation"], "manifest_list": s["manifest_list"],
        "committed_at": s["committed_at"].isoformat(timespec="milliseconds") + "Z", "summary": dict(s["summary"]),
    } for s in table.inspect.snapshots().to_pylist()],
    "manifests": [{
        "path": m["path"], "length": m["length"], "spec_id": m["partition_spec_id"], "added_snapshot_id": str(m["added_snapshot_id"]),
        "added_files": m["added_data_files_count"], "existing_files": m["existing_data_files_count"], "deleted_files": m["deleted_data_files_count"],
        "partition_bounds": {
            field.name: {"lower": s["lower_bound"], "upper": s["upper_bound"], "contains_null": s["contains_null"], "contains_nan": s["contains_nan"]}
            for field, s in zip(table.specs()[m["partition_spec_id"]].fields, m["partition_summaries"])
        },
    } for m in table.inspect.manifests().to_pylist()],
    "files": files(),
    "partitions": [{
        "spec_id": p["spec_id"], "partition": partition(p), "records": p["record_count"], "data_files": p["file_count"], "bytes": p["total_data_file_size_in_bytes"],
    } for p in table.inspect.partitions().to_pylist()],
    "rows": table.scan().to_arrow().num_rows,
}))
