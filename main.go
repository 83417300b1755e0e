// Command terraform-provider-lakehouse is the provider's plugin binary.
package main

import (
	"context"
	"flag"
	"log"
	"os"

	"github.com/hashicorp/terraform-plugin-framework/providerserver"

	"terraform-provider-lakehouse/internal/provider"
)

// Set at build time with -X.
var (
	version = "dev"
	// address is under a host that no registry has, so that init can never fetch a stranger's provider.
	address = "terraform.local/local/lakehouse"
)

func main() {
	debug := flag.Bool("debug", false, "wait for a CLI to attach, for debuggers")
	flag.Parse()
	silenceUnreadLogs()
	if err := providerserver.Serve(context.Background(), provider.New(version), providerserver.ServeOpts{Address: address, Debug: *debug}); err != nil {
		log.Fatal(err)
	}
}

// silenceUnreadLogs stops the SDK from writing trace logs that the CLI would parse and discard.
func silenceUnreadLogs() {
	if os.Getenv("TF_LOG") != "" || os.Getenv("TF_LOG_PROVIDER") != "" {
		return
	}
	for _, variable := range []string{"TF_LOG_SDK", "TF_LOG_SDK_FRAMEWORK", "TF_LOG_SDK_PROTO", "TF_LOG_PROVIDER_LAKEHOUSE"} {
		if os.Getenv(variable) == "" {
			_ = os.Setenv(variable, "off") // logs stay on if this fails
		}
	}
}
