# yaml-language-server: $schema=../table.schema.json
namespace: sales
name: customers
columns:
  - name: id
    type: long
    required: true
  - name: email
    type: string
  - name: labels
    type: map<string, string>
on_undeclared_column: error
