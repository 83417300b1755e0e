data "lakehouse_namespaces" "all" {
  catalog = "023e105f4ecef8ad9ca31a8372d0c353_acme-lake"
}

output "namespaces" {
  value = data.lakehouse_namespaces.all.names
}
