resource "lakehouse_bucket" "lake" {
  name          = "acme-lake"
  location_hint = "weur"
}
