package acctest

import (
	"bytes"
	"io"
	"net"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// Result is how a command ended.
type Result struct {
	ExitCode int
	Stdout   string
	// Output is both streams as they came.
	Output string
	// State has the command's use of time and memory.
	State *os.ProcessState
}

var overridesWarning = regexp.MustCompile(`Warning: Provider development overrides are in effect .*? published releases\.`)

// Text is the output on one line with single spaces, so that a match does not depend on where the CLI wraps.
func (r Result) Text() string {
	return overridesWarning.ReplaceAllString(strings.Join(strings.Fields(r.Output), " "), "")
}

// Process is a running command. It is killed, with its children, when the test ends.
type Process struct {
	t      testing.TB
	cmd    *exec.Cmd
	stdout bytes.Buffer
	output lockedBuffer
	done   chan struct{}
}

type lockedBuffer struct {
	mu      sync.Mutex
	content strings.Builder
}

func (b *lockedBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.content.Write(p)
}

func (b *lockedBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.content.String()
}

// Start starts a program in dir with exactly the given environment.
func Start(t testing.TB, dir string, env []string, program string, args ...string) *Process {
	t.Helper()
	p := &Process{t: t, cmd: exec.CommandContext(t.Context(), program, args...), done: make(chan struct{})}
	p.cmd.Dir, p.cmd.Env = dir, env
	p.cmd.Stdout, p.cmd.Stderr = io.MultiWriter(&p.stdout, &p.output), &p.output
	p.cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	p.cmd.Cancel = func() error { return syscall.Kill(-p.cmd.Process.Pid, syscall.SIGKILL) }
	require.NoError(t, p.cmd.Start())
	go func() {
		defer close(p.done)
		_ = p.cmd.Wait() // Result has the exit code.
	}()
	t.Cleanup(func() { <-p.done })
	return p
}

// Interrupt is one Ctrl-C.
func (p *Process) Interrupt() {
	p.t.Helper()
	require.NoError(p.t, p.cmd.Process.Signal(os.Interrupt))
}

// Wait waits for the command to end, however it ends.
func (p *Process) Wait() Result {
	<-p.done
	return Result{ExitCode: p.cmd.ProcessState.ExitCode(), Stdout: p.stdout.String(), Output: p.output.String(), State: p.cmd.ProcessState}
}

// Succeed waits for the command, and fails the test unless it exits with 0.
func (p *Process) Succeed() Result {
	p.t.Helper()
	result := p.Wait()
	if result.ExitCode != 0 {
		p.t.Fatalf("%s exited with %d:\n%s", p.cmd, result.ExitCode, result.Output)
	}
	return result
}

// Await polls until ready, and fails the test if the command ends first.
func (p *Process) Await(ready func() bool) {
	p.t.Helper()
	deadline := time.After(5 * time.Minute)
	for !ready() {
		select {
		case <-p.done:
			p.t.Fatalf("%s ended early:\n%s", p.cmd, p.output.String())
		case <-deadline:
			p.t.Fatalf("gave up waiting for %s:\n%s", p.cmd, p.output.String())
		case <-time.After(20 * time.Millisecond):
		}
	}
}

// Output is what the command has printed so far.
func (p *Process) Output() string { return p.output.String() }

// AwaitOutput waits until the command has printed text.
func (p *Process) AwaitOutput(text string) {
	p.t.Helper()
	p.Await(func() bool { return strings.Contains(p.output.String(), text) })
}

// freePorts finds distinct free ports for a server that cannot pick its own.
func freePorts(t testing.TB, count int) []int {
	t.Helper()
	ports := make([]int, count)
	for i := range ports {
		listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
		require.NoError(t, err)
		defer listener.Close()
		address, isTCP := listener.Addr().(*net.TCPAddr)
		require.True(t, isTCP)
		ports[i] = address.Port
	}
	return ports
}
