package report

import (
	"cmp"
	"fmt"
	"os"
	"runtime"
	"strings"
)

// Hardware is the machine that ran the benchmark.
type Hardware struct {
	CPU         string `json:"cpu"`
	Cores       int    `json:"cores"`
	MemoryBytes int64  `json:"memory-bytes,omitempty"`
	System      string `json:"system"`
	// Software has the version of each toolchain.
	Software []string `json:"software"`
}

// ThisMachine describes the machine. Only Linux gives the CPU's name and the memory.
func ThisMachine() Hardware {
	var kib int64
	_, _ = fmt.Sscan(procValue("/proc/meminfo", "MemTotal"), &kib) // Unknown stays 0.
	return Hardware{
		CPU:   cmp.Or(procValue("/proc/cpuinfo", "model name"), "an unnamed CPU"),
		Cores: runtime.NumCPU(), MemoryBytes: kib << 10,
		System: runtime.GOOS + "/" + runtime.GOARCH, Software: []string{runtime.Version()},
	}
}

func procValue(file, key string) string {
	text, _ := os.ReadFile(file)
	for line := range strings.Lines(string(text)) {
		if name, value, _ := strings.Cut(line, ":"); strings.TrimSpace(name) == key {
			return strings.TrimSpace(value)
		}
	}
	return ""
}

func (h Hardware) String() string {
	text := fmt.Sprintf("%d cores of %s", h.Cores, h.CPU)
	if h.MemoryBytes > 0 {
		text += fmt.Sprintf(", %.0f GiB", float64(h.MemoryBytes)/(1<<30))
	}
	return text + ", " + h.System + "; " + strings.Join(h.Software, "; ")
}
