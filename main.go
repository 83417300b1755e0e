// Command terraform-provider-lakehouse is the provider's plugin binary.
package main

import (
	"flag"
	"log"
	"os"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6/tf6server"

	"terraform-provider-lakehouse/internal/provider"
	_ "terraform-provider-lakehouse/internal/provider/headroom"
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
	var options []tf6server.ServeOpt
	if *debug {
		options = append(options, tf6server.WithManagedDebug())
	}
	if err := tf6server.Serve(address, func() tfprotov6.ProviderServer { return provider.New(version) }, options...); err != nil {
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
