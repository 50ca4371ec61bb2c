package main

import (
	"bytes"
	"context"
	"fmt"
	"os/exec"
	"runtime"
	"strings"
	"syscall"
	"time"

	"github.com/iceplan/iceplan/host/bench/internal/report"
	"github.com/iceplan/iceplan/host/bench/internal/timer"
)

// process is a command that has ended well.
type process struct {
	stdout []byte
	wall   time.Duration
	usage  report.Usage
}

// execute runs a command in the checkout.
func (b *bench) execute(ctx context.Context, words ...string) (process, error) {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, words[0], words[1:]...)
	cmd.Dir, cmd.Stderr = b.root, &stderr
	start := time.Now()
	stdout, err := cmd.Output()
	if err != nil {
		return process{}, fmt.Errorf("`%s`: %w\n\n```\n%s\n```", strings.Join(words, " "), err, bytes.TrimSpace(stderr.Bytes()))
	}
	p := process{stdout: stdout, wall: time.Since(start)}
	p.usage.CPUMs = timer.Milliseconds(cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime())
	if usage, ok := cmd.ProcessState.SysUsage().(*syscall.Rusage); ok {
		p.usage.PeakBytes = usage.Maxrss
		if runtime.GOOS != "darwin" {
			p.usage.PeakBytes <<= 10
		}
	}
	return p, nil
}

// toolVersions leaves out the tools that are not installed.
func (b *bench) toolVersions(ctx context.Context) (versions []string) {
	for _, tool := range []struct{ command, label string }{{"java", ""}, {"node", "Node "}, {"python3", ""}} {
		if p, err := b.execute(ctx, tool.command, "--version"); err == nil {
			line, _, _ := strings.Cut(string(p.stdout), "\n")
			versions = append(versions, tool.label+line)
		}
	}
	return versions
}
