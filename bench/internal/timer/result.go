package timer

import (
	"fmt"
	"hash/crc32"
	"unsafe"
)

// Result is the JSON that every contender prints.
type Result struct {
	Plan
	Output
	RunsMs []float64 `json:"runs-ms"`
	// ColdMs runs from the start of the process to the end of the first run.
	ColdMs float64 `json:"cold-ms"`
	// FilesRead counts the distinct files of a plan with added latency.
	FilesRead int `json:"files-read,omitempty"`
}

// Output is what a rewrite left in the table.
type Output struct {
	Manifests     int   `json:"manifests,omitempty"`
	ManifestBytes int64 `json:"manifest-bytes,omitempty"`
}

// Plan sums up a plan so that the order of its tasks does not matter.
type Plan struct {
	Tasks   int64 `json:"tasks"`
	Deletes int64 `json:"deletes"`
	// Digest sums the CRC-32 of every path. A delete's is XORed with its data file's.
	Digest uint64 `json:"digest,string"`
}

// AddTask counts a task by the path of its data file.
func (p *Plan) AddTask(path string) Task {
	task := Task{p, checksum(path)}
	p.Tasks++
	p.Digest += task.checksum
	return task
}

// Task is a task that was counted.
type Task struct {
	plan     *Plan
	checksum uint64
}

// AddDelete counts a delete file that applies to the task.
func (t Task) AddDelete(path string) {
	t.plan.Deletes++
	t.plan.Digest += t.checksum ^ checksum(path)
}

func (p Plan) String() string {
	return fmt.Sprintf("%d tasks with %d deletes (digest %d)", p.Tasks, p.Deletes, p.Digest)
}

// checksum does not copy the path, because it runs inside the timed part.
func checksum(path string) uint64 {
	return uint64(crc32.ChecksumIEEE(unsafe.Slice(unsafe.StringData(path), len(path))))
}
