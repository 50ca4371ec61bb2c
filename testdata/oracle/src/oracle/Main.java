package oracle;

import java.io.IOException;
import oracle.bench.BenchTables;
import oracle.bench.Timer;
import oracle.tables.Sample;

/** The oracle's command line. testdata/README.md describes the subcommands. */
public final class Main {
  private Main() {}

  public static void main(String[] words) throws IOException {
    Arguments args = new Arguments(words);
    switch (args.word(0)) {
      case "sample" -> Sample.write(args.path(1));
      case "bench-table" ->
          BenchTables.write(
              args.path(1), args.word(2), Double.parseDouble(args.option("scale", "1")));
      case "time-plan" ->
          System.out.println(
              new Timer(args.path(1))
                  .plan(args.option("filter", null), args.id("as-of"), args.number("runs", 1)));
      case "time-rewrite" ->
          System.out.println(new Timer(args.path(1)).rewrite(args.word(2), args.number("runs", 1)));
      default ->
          throw new IllegalArgumentException(
              "no subcommand " + args.word(0) + ": see testdata/README.md");
    }
  }
}
