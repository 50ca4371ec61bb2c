// Command iceplan plans scans of Apache Iceberg tables, explains and inspects
// them, and rewrites their manifests. docs/cli.md is the manual.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/alecthomas/kong"

	"github.com/iceplan/iceplan/abi"
	"github.com/iceplan/iceplan/host"
	_ "github.com/iceplan/iceplan/host/cmd/iceplan/internal/leanthreads" // To fit under ulimit -v.
)

const (
	exitDone   = 0
	exitFailed = 1
	exitUsage  = 2
	// exitDamaged is for verify alone.
	exitDamaged = 3
)

const description = `Plans scans of Apache Iceberg tables and rewrites their manifests. It reads metadata only.

TABLE is a table folder, its metadata folder or a metadata file, as a path or URL.

    iceplan plan warehouse/db/events --filter "ts >= '2024-01-15' AND region IN ('eu','us')"
    iceplan explain warehouse/db/events --filter "id = 42"
    iceplan aggregate warehouse/db/events 'count(*), max(ts)' --filter "region = 'eu'"
    iceplan inspect warehouse/db/events snapshots
    iceplan health --all warehouse
    iceplan view warehouse
    iceplan rewrite warehouse/db/events --sort-by ts_day --dry-run`

type commandLine struct {
	globalFlags
	sourceFlags

	Plan      planCommand      `cmd:"" help:"List the files that a query must read."`
	Explain   explainCommand   `cmd:"" help:"Show what a filter prunes, and why not more."`
	Aggregate aggregateCommand `cmd:"" help:"Answer count, min and max from metadata."`
	Inspect   inspectCommand   `cmd:"" help:"Show a table's schema, snapshots, manifests, files and more."`
	Diff      diffCommand      `cmd:"" help:"Show what changed between two snapshots."`
	Health    healthCommand    `cmd:"" help:"Say what upkeep a table needs, or every table."`
	Verify    verifyCommand    `cmd:"" help:"Check that a table is whole. The exit status is 3 if it is damaged."`
	Rewrite   rewriteCommand   `cmd:"" help:"Regroup and sort a table's manifests, in one commit."`
	sourceCommands
	ownCommands
}

// documentPrinter is a command whose output may be a document, which has no form as CSV.
type documentPrinter interface {
	printsDocument() bool
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// The first Ctrl-C lets a rewrite clean up. A second one ends the process.
	context.AfterFunc(ctx, stop)
	os.Exit(run(ctx, os.Args[1:], os.Stdout, os.Stderr))
}

// run is the whole program, and returns its exit status.
func run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	if len(args) == 0 {
		run(ctx, []string{"--help"}, stderr, stderr)
		return exitUsage
	}
	secrets := findSecrets(args)
	var line commandLine
	answered := false // By --help, --version or a command about the program itself.
	parser := kong.Must(&line, kong.Name("iceplan"), kong.Description(description), kong.Writers(stdout, stderr),
		kong.Vars{"version": "iceplan " + version(), "subjects": subjects}, kong.Exit(func(int) { answered = true }),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}))
	command, err := parser.Parse(args)
	if err == nil && !answered {
		answered, err = line.answerAtOnce(command)
	}
	switch {
	case answered:
		return exitDone
	case err != nil:
		fmt.Fprintf(stderr, "iceplan: %s\nRun 'iceplan --help' for usage.\n", safeLines(secrets.redact(err.Error())))
		return exitUsage
	}

	secrets = line.findCatalog(ctx, secrets)
	s := newSession(&line.globalFlags, &line.sourceFlags, secrets, stdout, stderr)
	s.indexer, _ = command.Selected().Target.Addr().Interface().(indexer)
	err = s.run(ctx, func(ctx context.Context) error {
		command.BindTo(ctx, (*context.Context)(nil))
		return command.Run(s)
	})
	if err == nil {
		return exitDone
	}
	fmt.Fprintf(stderr, "iceplan: %s\n", safeLines(secrets.redact(describeError(err, &line.globalFlags))))
	if _, damaged := errors.AsType[damageError](err); damaged {
		return exitDamaged
	}
	return exitFailed
}

// answerAtOnce does what needs no runtime: it refuses a format that the command
// lacks, and runs a command about the program itself.
func (line *commandLine) answerAtOnce(parsed *kong.Context) (answered bool, err error) {
	switch command := parsed.Selected().Target.Addr().Interface().(type) {
	case answerer:
		err = command.answer(parsed)
		return err == nil, err
	case documentPrinter:
		if command.printsDocument() && line.Format == formatCSV {
			return false, errors.New("this output is not plain rows, so it has no CSV form; use --format json")
		}
	}
	return false, nil
}

// asFlags spells the settings that the library's and the module's messages name as flags.
var asFlags = strings.NewReplacer(
	"allow it with Policy.Readable", "allow it with --allow",
	"allow it with Policy.Writable", "allow it with --allow",
	"raise it with Policy.Memory", "raise it with --memory",
	"raise it with Policy.MetadataSize", "raise it with --max-metadata-size",
	"raise it with Policy.BlockSize", "raise it with --max-block-size",
	"another folder with Options.TempDir", "another folder with TMPDIR",
	"choose one with the name argument", "choose one with --catalog-name",
	"the recount setting", "--recount",
	"the record-opened-path setting", "--record-opened-path",
)

// limitFlags are the flags that raise limits, by the limit's key.
var limitFlags = map[string]string{
	abi.LimitMemory:       "--memory",
	abi.LimitMetadataSize: "--max-metadata-size",
	abi.LimitBlockSize:    "--max-block-size",
	abi.LimitNesting:      "--max-nesting",
}

// describeError adds the remedies that only the command line knows.
func describeError(err error, flags *globalFlags) string {
	switch {
	case errors.Is(err, context.Canceled):
		return "interrupted"
	case errors.Is(err, host.ErrTimeout) && flags.Timeout > 0:
		return fmt.Sprintf("the timeout of %v passed; raise it with --timeout", flags.Timeout)
	}
	message := asFlags.Replace(err.Error())
	flag := limitFlags[abi.AsError(err, host.ErrInternal).Details[abi.DetailLimit]]
	if flag != "" && !strings.Contains(message, flag) {
		return message + "; raise it with " + flag
	}
	return message
}
