package storage_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/iceplan/iceplan/host"
	"github.com/iceplan/iceplan/host/storage"
)

// Any fs.FS can hold tables, an embed.FS too.
func ExampleFS() {
	ctx := context.Background()
	store := storage.FS(os.DirFS("../../testdata/tables"), "bundled://tables")
	rt, err := host.New(ctx, host.Options{Storage: map[string]host.Storage{"bundled": store}})
	if err != nil {
		log.Fatal(err)
	}
	defer rt.Close()

	table, err := rt.OpenTable(ctx, "bundled://tables/sample")
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Println(table.Location())
	// Output: s3://warehouse/db/events
}
