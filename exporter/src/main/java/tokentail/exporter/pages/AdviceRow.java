package tokentail.exporter.pages;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tokentail.exporter.advice.Advice;
import tokentail.exporter.advice.Advisor;
import tokentail.exporter.labels.Labels;

/**
 * A piece of advice as the live page and a report show it.
 *
 * @param alsoOn the names of the other replicas that share it
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record AdviceRow(
    @JsonUnwrapped ServerName name,
    @Nullable String model,
    List<String> alsoOn,
    @JsonUnwrapped Advice advice) {
  public static AdviceRow of(Advisor.Advised advised) {
    Labels first = advised.servers().get(0);
    return new AdviceRow(
        ServerName.of(first.withoutEngineAndModel()),
        first.get("model"),
        advised.servers().stream().skip(1).map(server -> server.getOrEmpty("server")).toList(),
        advised.advice());
  }
}
