package tokentail.cli.config;

import com.fasterxml.jackson.core.JacksonException;
import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.TypeConversionException;
import tokentail.events.Failure;
import tokentail.exporter.detect.Objectives;

/**
 * The YAML file of {@code --config}: any option, {@code sources}, {@code objectives} and {@code
 * notify}. It is checked as a whole.
 */
public final class ConfigFile {
  private final Path path;
  private final JsonNode root;

  public ConfigFile(Path path, Set<String> optionKeys) {
    this.path = path;
    try (InputStream input = Files.newInputStream(path)) {
      root = Binder.YAML.readTree(input);
    } catch (JacksonException e) {
      String where = e.getLocation() == null ? "" : " near line " + e.getLocation().getLineNr();
      throw new Failure(
          "%s: not valid YAML%s (%s): check the indentation, and put globs in quotes"
              .formatted(path, where, e.getOriginalMessage().lines().findFirst().orElse("")));
    } catch (IOException e) {
      throw new Failure(
          "cannot read the config file " + path + " (" + Failure.reason(e) + "): check --config",
          e);
    }
    Set<String> keys = new HashSet<>(optionKeys);
    keys.addAll(List.of("sources", "objectives"));
    checked(
        () -> {
          if (!root.isMissingNode() && !root.isNull()) {
            Binder.checkKeys(root, keys, "");
          }
          return root;
        });
    sources(ZoneOffset.UTC);
    objectives();
    receivers();
  }

  /** A list is given as its items joined by commas. */
  public @Nullable String option(String key) {
    return root.hasNonNull(key) && !key.equals("notify")
        ? checked(() -> String.join(",", Binder.texts(root.get(key), key)))
        : null;
  }

  /** The zone is for sources that name none. */
  public Sources sources(ZoneId zone) {
    return checked(
        () ->
            Sources.of(
                list("sources", "start each source with \"- paths:\"").stream()
                    .map(SourceEntry::of)
                    .toList(),
                zone));
  }

  public Objectives objectives() {
    return checked(
        () -> {
          List<JsonNode> list = list("objectives", "start each objective with \"- match:\"");
          return new Objectives(
              IntStream.range(0, list.size())
                  .mapToObj(i -> ObjectiveEntry.read(list.get(i), "objective " + (i + 1)))
                  .toList());
        });
  }

  public List<ReceiverEntry> receivers() {
    return checked(() -> Binder.items(root.get("notify")).stream().map(ReceiverEntry::of).toList());
  }

  /** Whether another reading of the file has the same value for a key. */
  public boolean agreesWith(ConfigFile other, String key) {
    return root.path(key).equals(other.root.path(key));
  }

  private List<JsonNode> list(String key, String cure) {
    if (root.hasNonNull(key) && !root.get(key).isArray()) {
      throw new IllegalArgumentException(key + " must be a list: " + cure);
    }
    return Binder.items(root.get(key));
  }

  private <T> T checked(Supplier<T> step) {
    try {
      return step.get();
    } catch (IllegalArgumentException | TypeConversionException e) {
      throw new Failure(path + ": " + e.getMessage());
    }
  }

  @Override
  public String toString() {
    return path.toString();
  }
}
