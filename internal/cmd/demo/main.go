// Command demo walks through examples/quickstart on a sandbox. `make demo` runs it from the repository's root.
package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"
)

type demo struct {
	cli string
	// dir holds the configuration, its state and the sandbox's settings.
	dir string
	env []string
}

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: demo terraform|tofu")
		os.Exit(2)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, os.Args[1])
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "demo:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, cli string) error {
	dir, err := os.MkdirTemp("", "lakehouse-demo-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	d := &demo{cli: cli, dir: dir}

	heading("Start the sandbox, a stand-in for Cloudflare on this machine")
	stop, err := d.startSandbox(ctx)
	if err != nil {
		return err
	}
	defer stop()

	for _, step := range []struct {
		title string
		do    func(context.Context) error
	}{
		{"Copy examples/quickstart and install the provider", d.prepare},
		{"One apply builds the bucket, catalog, namespace and table", d.command("apply", "-auto-approve")},
		{"An engine writes Parquet rows", d.writeRows},
		{"Add the column coupon to main.tf", d.addColumn},
		{"The table changes in place, and the data source shows its snapshots", d.command("apply", "-auto-approve")},
		{"The old rows read with the new column", d.readRows},
		{"Nothing is left to change", d.command("plan", "-detailed-exitcode")},
		{"Clean up", d.destroy},
	} {
		heading(step.title)
		if err := step.do(ctx); err != nil {
			return err
		}
	}
	return nil
}

func heading(title string) { fmt.Printf("\n==> %s\n", title) }

func (d *demo) startSandbox(ctx context.Context) (stop func(), err error) {
	envFile := filepath.Join(d.dir, "sandbox.env")
	ctx, cancel := context.WithCancel(ctx)
	sandbox := exec.CommandContext(ctx, filepath.Join("bin", "lakehouse-sandbox"), "-env-file", envFile, "-dir", filepath.Join(d.dir, "sandbox"))
	sandbox.Stderr = os.Stderr
	ended := make(chan error, 1)
	go func() { ended <- sandbox.Run() }()
	for {
		if settings, err := os.ReadFile(envFile); err == nil {
			d.env = strings.Fields(string(settings))
			fmt.Println("It listens at", d.setting("LAKEHOUSE_S3_ENDPOINT"))
			return func() { cancel(); <-ended }, nil
		}
		select {
		case err := <-ended:
			cancel()
			return nil, errors.Join(errors.New("the sandbox did not start"), err)
		case <-time.After(20 * time.Millisecond):
		}
	}
}

func (d *demo) setting(name string) string {
	for _, line := range d.env {
		if value, found := strings.CutPrefix(line, name+"="); found {
			return value
		}
	}
	return ""
}

func (d *demo) prepare(ctx context.Context) error {
	plugin := filepath.Join(d.dir, "plugins", "terraform.local", "local", "lakehouse", "0.1.0", runtime.GOOS+"_"+runtime.GOARCH)
	binary, err := filepath.Abs(filepath.Join("bin", "terraform-provider-lakehouse"))
	if err != nil {
		return err
	}
	// Only main.tf: a state file beside it might be that of a real account.
	config, err := os.ReadFile(filepath.Join("examples", "quickstart", "main.tf"))
	if err := errors.Join(err,
		os.WriteFile(filepath.Join(d.dir, "main.tf"), config, 0o600),
		os.WriteFile(filepath.Join(d.dir, "cli.tfrc"), nil, 0o600),
		os.MkdirAll(plugin, 0o700),
		os.Symlink(binary, filepath.Join(plugin, filepath.Base(binary))),
	); err != nil {
		return err
	}
	if output, err := d.invocation(ctx, "init", "-plugin-dir=plugins").CombinedOutput(); err != nil {
		return fmt.Errorf("%s init: %w\n%s", d.cli, err, output)
	}
	return nil
}

// invocation passes on none of the user's own settings, so that nothing can reach a real account.
func (d *demo) invocation(ctx context.Context, args ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, d.cli, args...)
	command.Dir = d.dir
	command.Env = slices.Concat(d.env, []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + os.Getenv("HOME"), "TF_CLI_CONFIG_FILE=cli.tfrc",
		"CHECKPOINT_DISABLE=1", "TF_IN_AUTOMATION=1", "TF_VAR_disposable=true",
	})
	if terminal, err := os.Stdout.Stat(); err != nil || terminal.Mode()&os.ModeCharDevice == 0 {
		command.Env = append(command.Env, "TF_CLI_ARGS=-no-color")
	}
	return command
}

func (d *demo) command(args ...string) func(context.Context) error {
	return func(ctx context.Context) error {
		fmt.Println("$", d.cli, strings.Join(args, " "))
		command := d.invocation(ctx, args...)
		command.Stdout, command.Stderr = os.Stdout, os.Stderr
		return command.Run()
	}
}

func (d *demo) addColumn(context.Context) error {
	const column = `{ name = "coupon", type = "string" },`
	path := filepath.Join(d.dir, "main.tf")
	config, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	fmt.Println("+", column)
	return os.WriteFile(path, bytes.Replace(config, []byte("# "+column), []byte(column), 1), 0o600)
}

func (d *demo) destroy(ctx context.Context) error {
	fmt.Println("$", d.cli, "destroy -auto-approve")
	output, err := d.invocation(ctx, "destroy", "-auto-approve").CombinedOutput()
	for line := range strings.Lines(string(output)) {
		if err != nil || strings.Contains(line, "complete") {
			fmt.Print(line)
		}
	}
	return err
}
