package tokentail.cli;

import tokentail.ingest.once.Reading;

import static java.util.Objects.requireNonNull;

import io.micrometer.core.instrument.Clock;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import tokentail.events.Failure;
import tokentail.ingest.tail.StreamReader;
import tokentail.ingest.tail.TailReport;
import tokentail.ingest.tail.TailSettings;
import tokentail.ingest.tail.Tailer;

@Command(
    name = "parse",
    description =
        "Print the events of files as JSON Lines, with no Kafka. A PATH of - is standard input.")
final class ParseCommand implements Callable<Integer> {
  private static final Logger LOG = LoggerFactory.getLogger(ParseCommand.class);

  @Mixin final SourceOptions source = new SourceOptions();
  @Mixin final CommonOptions common = new CommonOptions();

  @Override
  public Integer call() throws IOException {
    Reading reading = source.reading();
    try (reading;
        EventPrinter printer = new EventPrinter(new FileOutputStream(FileDescriptor.out))) {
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
