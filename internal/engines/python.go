package engines

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
)

// python writes an expression. Python reads every escape that Go's quoting produces.
func (v value) python() string {
	variable := fmt.Sprintf("os.environ[%q]", v.env)
	switch {
	case v.env == "":
		return strconv.Quote(v.literal)
	case v.literal == "":
		return variable
	}
	return strconv.Quote(v.literal) + " + " + variable
}

// pyicebergArguments are the keyword arguments of PyIceberg's load_catalog, but for the type.
func (c Connection) pyicebergArguments() string {
	s := c.icebergProperties()
	if !c.S3.Vended {
		s.text("s3.region", c.S3.Region)
	}
	var b strings.Builder
	b.WriteString("    **{\n")
	for _, property := range s {
		fmt.Fprintf(&b, "        %q: %s,\n", property.key, property.python())
	}
	if c.Google != nil {
		scopes := make([]string, len(c.Google.Scopes))
		for i, scope := range c.Google.Scopes {
			scopes[i] = strconv.Quote(scope)
		}
		fmt.Fprintf(&b, `        "auth": {"type": "google", "google": {"scopes": [%s]}},`+"\n", strings.Join(scopes, ", "))
	}
	b.WriteString("    },\n")
	return b.String()
}

// PyIceberg writes Python that leaves the catalog in the variable catalog.
func (c Connection) PyIceberg() string {
	return fmt.Sprintf(`import os

from pyiceberg.catalog import load_catalog

catalog = load_catalog(
    %q,
    type="rest",
%s)
`, c.Name, c.pyicebergArguments())
}

// Opteryx writes Python that registers the catalog as a workspace.
func (c Connection) Opteryx() string {
	return fmt.Sprintf(`import os

from opteryx.connectors import register_workspace
from opteryx.connectors.opteryx_connector import OpteryxConnector
from opteryx_iceberg import IcebergMetastore

register_workspace(
    %q,
    OpteryxConnector,
    catalog=IcebergMetastore,
    catalog_type="rest",
%s)
`, c.Name, c.pyicebergArguments())
}

// The libraries that Spark loads unless others are given.
const (
	SparkRuntime   = "iceberg-spark-runtime-3.5_2.12"
	IcebergVersion = "1.10.0"
)

// Spark writes PySpark that leaves a session in the variable spark. The packages are Maven coordinates, and may be empty.
func (c Connection) Spark(packages []string) string {
	properties := append(settings{{"type", value{literal: "rest"}}}, c.icebergProperties()...)
	properties.text("default-namespace", strings.Join(c.Namespace, "."))
	bundle := "iceberg-aws-bundle"
	if c.Google != nil {
		bundle = "iceberg-gcp-bundle"
		properties.text("rest.auth.type", "google")
		properties.text("gcp.auth.scopes", strings.Join(c.Google.Scopes, ","))
	}
	if c.S3.Vended || !c.S3.Keys && c.SigV4 == nil && c.Google == nil {
		properties.text("header.X-Iceberg-Access-Delegation", "vended-credentials")
	}
	if c.S3.Vended {
		properties.text("s3.remote-signing-enabled", "false")
	} else {
		properties.text("client.region", c.S3.Region)
		if c.S3.PathStyle {
			properties.text("s3.path-style-access", "true")
		}
	}

	const group = "org.apache.iceberg:"
	catalog := "spark.sql.catalog." + c.Name
	var s settings
	s.text("spark.jars.packages", cmp.Or(strings.Join(packages, ","), group+SparkRuntime+":"+IcebergVersion+","+group+bundle+":"+IcebergVersion))
	s.text("spark.sql.extensions", "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions")
	s.text("spark.sql.defaultCatalog", c.Name)
	s.text(catalog, "org.apache.iceberg.spark.SparkCatalog")
	for _, property := range properties {
		s = append(s, setting{catalog + "." + property.key, property.value})
	}

	var b strings.Builder
	b.WriteString("import os\n\nfrom pyspark.sql import SparkSession\n\nspark = (\n    SparkSession.builder\n")
	for _, option := range s {
		fmt.Fprintf(&b, "    .config(%q, %s)\n", option.key, option.python())
	}
	b.WriteString("    .getOrCreate()\n)\n")
	return b.String()
}
