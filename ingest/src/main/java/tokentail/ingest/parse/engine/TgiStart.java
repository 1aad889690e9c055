package tokentail.ingest.parse.engine;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tokentail.ingest.parse.text.Line;

/**
 * What TGI says of its capacity as it starts. Its plain log spreads {@code Args} over many lines.
 */
final class TgiStart {
  private static final Map<String, String> SETTINGS =
      StartFacts.names(
          "num_shard max_concurrent_requests max_input_tokens max_input_length>max_input_tokens"
              + " max_total_tokens max_batch_prefill_tokens max_batch_total_tokens max_batch_size"
              + " cuda_memory_fraction speculate");

  private final ServerReader server;
  private boolean inArguments;

  /** The setting whose value is on the next line. */
  private @Nullable String awaited;

  TgiStart(ServerReader server) {
    this.server = server;
  }

  /** Reads a message, and returns whether it was one of these. */
  boolean read(Line line) {
    inArguments = false;
    awaited = null;
    if (line.skip("Args {")) {
      inArguments = line.isEmpty();
      server.life().factsOfLaunch().pairs(line.excerpt(), SETTINGS);
    } else if (line.skip("Default `")) {
      String name = name(line);
      if (name != null && line.skip("` to ")) {
        server.life().factsOfLaunch().count(name, line);
      }
    } else if (line.skip("Sharding model on ")) {
      server.life().factsOfLaunch().count("num_shard", line);
    } else if (line.skip("Setting max batch total tokens to ")) {
      server.life().factsOfLoading().count("max_batch_total_tokens", line);
    } else {
      return false;
    }
    return true;
  }

  /** Reads a line that has no level, in case it goes on with the arguments. */
  void readBare(Line line) {
    if (!inArguments) {
      return;
    }
    inArguments = line.peek() != '}';
    if (awaited != null) {
      server.life().factsOfLaunch().count(awaited, line);
    } else {
      server.life().factsOfLaunch().pairs(line.excerpt(), SETTINGS);
    }
    awaited = line.endsWith(": Some(") ? name(line) : null;
  }

  private static @Nullable String name(Line line) {
    int start = line.at();
    return line.skipWord("_") ? SETTINGS.get(String.valueOf(line.text(start, line.at()))) : null;
  }

  void save(ObjectNode state) {
    if (inArguments) {
      state.putObject("arguments").put("awaited", awaited);
    }
  }

  void restore(JsonNode state) {
    inArguments = state.has("arguments");
    awaited = SETTINGS.get(state.path("arguments").path("awaited").asText());
  }
}
