package main

import (
	"encoding/json"

	"github.com/iceplan/iceplan/host"
)

// page is the tasks of one reply. It is kept encoded, so that its size is known.
type page struct {
	DeleteFiles   json.RawMessage `json:"delete-files,omitempty"`
	FileScanTasks json.RawMessage `json:"file-scan-tasks,omitempty"`
}

func (p page) size() int64 { return int64(len(p.DeleteFiles) + len(p.FileScanTasks)) }

// paginate gives keep each page of a plan. An empty plan has one empty page.
func paginate(tasks taskStream, pageSize int, keep func(page) error) error {
	var batch []host.FileScanTask
	flush := func() error {
		p, err := encodePage(batch)
		if err != nil {
			return err
		}
		batch = batch[:0]
		return keep(p)
	}
	for task, err := range tasks {
		if err == nil && len(batch) == pageSize {
			err = flush()
		}
		if err != nil {
			return err
		}
		batch = append(batch, task)
	}
	return flush()
}

// encodePage lists each delete file once. Tasks refer to those of their own reply.
func encodePage(batch []host.FileScanTask) (p page, err error) {
	type restTask struct {
		DataFile *host.ContentFile `json:"data-file"`
		Deletes  []int             `json:"delete-file-references,omitempty"`
		Residual host.Expression   `json:"residual-filter"`
	}
	var deletes []*host.ContentFile
	// A plan's tasks share each delete file. Its path is no key: deletion vectors share paths.
	indexes := map[*host.ContentFile]int{}
	tasks := make([]restTask, len(batch))
	for i, task := range batch {
		tasks[i] = restTask{DataFile: task.File, Residual: task.Residual}
		for _, file := range task.Deletes {
			if _, listed := indexes[file]; !listed {
				indexes[file] = len(deletes)
				deletes = append(deletes, file)
			}
			tasks[i].Deletes = append(tasks[i].Deletes, indexes[file])
		}
	}
	if len(deletes) > 0 {
		if p.DeleteFiles, err = json.Marshal(deletes); err != nil {
			return p, err
		}
	}
	p.FileScanTasks, err = json.Marshal(tasks)
	return p, err
}
