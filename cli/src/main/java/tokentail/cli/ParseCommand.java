package tokentail.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.util.concurrent.Callable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import tokentail.events.Failure;
import tokentail.ingest.once.OneOffReader;

@Command(
    name = "parse",
    description =
        "Print the events of files as JSON Lines, with no Kafka. A PATH of - is standard input.")
final class ParseCommand implements Callable<Integer> {
  private static final Logger LOG = LoggerFactory.getLogger(ParseCommand.class);

  @Option(
      names = "--explain",
      description =
          "In place of the events, say what was made of each file, and what would give more.")
  boolean explain;

  @Mixin final SourceOptions source = new SourceOptions();
  @Mixin final CommonOptions common = new CommonOptions();

  @Override
  public Integer call() throws IOException {
    OneOffReader reading = source.reading();
    if (explain) {
      try (reading) {
        reading.explain(new PrintStream(common.stdout(), true, UTF_8)::println);
      }
      return reading.isIncomplete() || reading.events() == 0 ? Main.FAILED : 0;
    }
    try (reading;
        EventPrinter printer = new EventPrinter(common.stdout())) {
      reading.read(printer::print, printer::send, share -> {});
    } catch (UncheckedIOException e) {
      if (Failure.reason(requireNonNull(e.getCause())).contains("broken pipe")) {
        return 0;
      }
      throw new Failure(
          "cannot write the events ("
              + Failure.reason(e.getCause())
              + "): check where standard output goes",
          e);
    }
    LOG.info("{}", reading.total());
    return reading.isIncomplete() || reading.events() == 0 ? Main.FAILED : 0;
  }
}
