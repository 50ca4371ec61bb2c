// Command time-iceberg-go times Apache iceberg-go. Its defaults keep every core busy.
package main

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/catalog/hadoop"
	"github.com/apache/iceberg-go/table"

	"github.com/iceplan/iceplan/host/bench/internal/timer"
)

func main() {
	timer.Main(func(context.Context) (timer.Contender, error) { return contender{}, nil })
}

type contender struct{}

// open takes the table's parent folder as a namespace of a Hadoop catalog.
func open(ctx context.Context, folder string) (*table.Table, error) {
	namespace := filepath.Dir(folder)
	catalog, err := hadoop.NewCatalog("bench", filepath.Dir(namespace), nil)
	if err != nil {
		return nil, err
	}
	return catalog.LoadTable(ctx, table.Identifier{filepath.Base(namespace), filepath.Base(folder)})
}

func (contender) Plan(ctx context.Context, job timer.Job) (result timer.Result, err error) {
	t, err := open(ctx, job.Table)
	if err != nil {
		return result, err
	}
	var options []table.ScanOption
	if job.Filter != "" {
		filter, err := iceberg.ParseExpr([]byte(job.Filter), t.Schema())
		if err != nil {
			return result, err
		}
		options = append(options, table.WithRowFilter(filter))
	}
	if job.AsOfMs != 0 {
		options = append(options, table.WithSnapshotAsOf(job.AsOfMs))
	}
	tasks, err := t.Scan(options...).PlanFiles(ctx)
	for _, task := range tasks {
		if task.Start > 0 {
			continue // Its PlanFiles also splits large files, which the others leave for later.
		}
		counted := result.AddTask(task.File.FilePath())
		for _, files := range [][]iceberg.DataFile{task.DeleteFiles, task.EqualityDeleteFiles, task.DeletionVectorFiles} {
			for _, file := range files {
				counted.AddDelete(file.FilePath())
			}
		}
	}
	return result, err
}

func (contender) Rewrite(ctx context.Context, job timer.Job) (output timer.Output, err error) {
	t, err := open(ctx, job.Table)
	if err != nil {
		return output, err
	}
	id, err := partitionFieldID(t.Spec(), job.Field)
	if err != nil {
		return output, err
	}
	tx := t.NewTransaction()
	result, err := tx.RewriteManifests(ctx, table.WithRewriteManifestClusterBy(func(file iceberg.DataFile) any {
		return file.Partition()[id]
	}))
	if err != nil {
		return output, err
	}
	for _, manifest := range result.AddedManifests {
		output.Manifests++
		output.ManifestBytes += manifest.Length()
	}
	_, err = tx.Commit(ctx)
	return output, err
}

func partitionFieldID(spec iceberg.PartitionSpec, name string) (int, error) {
	for i := range spec.NumFields() {
		if field := spec.Field(i); field.Name == name {
			return field.FieldID, nil
		}
	}
	return 0, fmt.Errorf("no partition field is named %s", name)
}
