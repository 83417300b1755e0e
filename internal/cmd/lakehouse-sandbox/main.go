// Command lakehouse-sandbox runs a local stand-in for Cloudflare's API, R2 and its Iceberg catalog.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"terraform-provider-lakehouse/internal/sandbox"
)

var version = "dev"

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, os.Args[1:], os.Stdout)
	stop()
	if err != nil && !errors.Is(err, flag.ErrHelp) {
		fmt.Fprintln(os.Stderr, "lakehouse-sandbox:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string, out io.Writer) (err error) {
	config, err := parseFlags(args, out)
	if err != nil {
		return err
	}
	kept := "Data is kept in " + config.Dir + "."
	if config.Dir == "" {
		if config.Dir, err = os.MkdirTemp("", "lakehouse-sandbox-"); err != nil {
			return err
		}
		defer os.RemoveAll(config.Dir)
		kept = "Data is deleted on exit; -dir keeps it."
	}
	box, err := sandbox.Start(config.Options)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, box.Close()) }()
	config.apply(box)

	if config.envFile != "" {
		if err := writeAtomically(config.envFile, strings.Join(box.Env(), "\n")+"\n"); err != nil {
			return fmt.Errorf("writing %s: %w", config.envFile, err)
		}
		// A script that waits for the file must not find one from an earlier run.
		defer os.Remove(config.envFile)
	}
	fmt.Fprintf(out, `lakehouse-sandbox %s is ready. %s Ctrl-C stops it.

For Terraform and OpenTofu:
  export %s

For PyIceberg and other engines, once a bucket has a catalog:
  uri        %s
  warehouse  %s_<bucket>
  token      %s
`, version, kept, strings.Join(box.Env(), "\n  export "), box.CatalogURI("<bucket>"), sandbox.AccountID, box.Token)
	<-ctx.Done()
	return nil
}

func writeAtomically(path, content string) error {
	file, err := os.CreateTemp(filepath.Dir(path), ".lakehouse-sandbox-")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, err = file.WriteString(content)
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}
