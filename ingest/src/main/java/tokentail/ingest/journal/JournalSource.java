package tokentail.ingest.journal;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import tokentail.events.Observation;
import tokentail.events.text.Words;
import tokentail.ingest.source.LogSource;
import tokentail.ingest.source.SourceContext;
import tokentail.ingest.source.SourceReader;
import tokentail.ingest.source.StoredPositions;

/** Units of the systemd journal as a source. A unit that several specs cover is the first one's. */
public final class JournalSource implements LogSource {
  private final List<JournalSpec> specs;
  private final SourceContext source;
  private final List<JournalLog> logs = new ArrayList<>();
  private long events;

  public JournalSource(List<JournalSpec> specs, SourceContext source) {
    this.specs = List.copyOf(specs);
    this.source = source;
  }

  /** Stored as {@code {"journal":"","units":["vllm.service"]}}. */
  @Override
  public List<JsonNode> claim() {
    List<JsonNode> claim = new ArrayList<>();
    for (JournalSpec spec : specs) {
      ObjectNode part = JsonNodeFactory.instance.objectNode().put("journal", spec.place());
      spec.units().forEach(part.putArray("units")::add);
      claim.add(part);
    }
    return claim;
  }

  @Override
  public Set<String> sharedWith(List<JsonNode> otherClaim) {
    return specs.stream()
        .filter(spec -> otherClaim.stream().anyMatch(other -> overlap(spec, other)))
        .map(JournalSpec::name)
        .collect(Collectors.toSet());
  }

  private static boolean overlap(JournalSpec spec, JsonNode claim) {
    return spec.place().equals(claim.path("journal").textValue())
        && claim
            .path("units")
            .valueStream()
            .map(JsonNode::asText)
            .anyMatch(theirs -> spec.units().stream().anyMatch(ours -> overlap(ours, theirs)));
  }

  /** Globs are taken to overlap unless their fixed starts tell them apart. */
  private static boolean overlap(String ours, String theirs) {
    String ourStart = ours.replaceFirst("[*?\\[].*", "");
    String theirStart = theirs.replaceFirst("[*?\\[].*", "");
    return ourStart.startsWith(theirStart) || theirStart.startsWith(ourStart);
  }

  @Override
  public SourceReader open(StoredPositions stored, Set<String> taken, Consumer<Observation> sink) {
    Map<String, JournalPosition> positions = stored.take(JournalPosition.FORMAT);
    JournalContext context =
        new JournalContext(
            source,
            Executors.newCachedThreadPool(JournalSource::thread),
            sink.andThen(event -> events++));
    Set<String> names = new HashSet<>(taken);
    for (int n = 0; n < specs.size(); n++) {
      JournalSpec spec = specs.get(n);
      List<JournalSpec> earlier =
          specs.subList(0, n).stream().filter(other -> other.place().equals(spec.place())).toList();
      if (names.add(spec.name())) {
        logs.add(
            new JournalLog(
                spec,
                unit -> earlier.stream().anyMatch(other -> other.covers(unit)),
                positions,
                context));
      }
    }
    return new JournalReader(logs, context);
  }

  private static Thread thread(Runnable task) {
    Thread thread = new Thread(task, "journalctl");
    thread.setDaemon(true);
    return thread;
  }

  @Override
  public String total() {
    long units = logs.stream().flatMap(JournalLog::unitNames).count();
    return Words.plainCount(events, "event") + " from " + Words.plainCount(units, "unit");
  }

  @Override
  public boolean isIncomplete() {
    return logs.stream().anyMatch(JournalLog::isIncomplete);
  }
}
