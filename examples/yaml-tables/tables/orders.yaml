# yaml-language-server: $schema=../table.schema.json
namespace: sales
name: orders
columns:
  - name: id
    type: long
    required: true
  - name: ordered_at
    type: timestamptz
    required: true
  - name: total
    type: decimal(12, 2)
    renamed_from: amount
  - name: items
    type: list
    element:
      type: struct
      fields:
        - name: sku
          type: string
          doc: Stock keeping unit
        - name: quantity
          type: int
identifier_fields: [id]
partition_by:
  - day(ordered_at)
  - bucket(16, id)
sort_by:
  - ordered_at desc
properties:
  write.target-file-size-bytes: "134217728"
