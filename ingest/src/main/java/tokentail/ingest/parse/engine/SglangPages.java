package tokentail.ingest.parse.engine;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * SGLang rounds each prompt in {@code #new-token} up to whole pages of its KV cache. The log does
 * not say by how much, so this takes a prompt's last page to be half full.
 */
final class SglangPages {
  private long pageSize;
  private long chunkSize;

  /** Takes the sizes from the arguments that a start prints. */
  void start(String arguments) {
    pageSize = number(arguments, "page_size");
    chunkSize = number(arguments, "chunked_prefill_size");
  }

  /** How many of a batch's tokens are probably padding. Early releases did not round. */
  double padding(double prompts, double tokens) {
    if (pageSize <= 1 || tokens % pageSize != 0) {
      return 0;
    }
    // The last prompt of a full batch goes on in the next, so its pages here are full.
    double finished = tokens == (double) chunkSize ? prompts - 1 : prompts;
    return finished * (pageSize - 1) / 2;
  }

  void save(ObjectNode state) {
    if (pageSize > 1) {
      state.put("page_size", pageSize).put("chunk_size", chunkSize);
    }
  }

  void restore(JsonNode state) {
    pageSize = state.path("page_size").asLong();
    chunkSize = state.path("chunk_size").asLong();
  }

  private static long number(String arguments, String key) {
    Matcher value = Pattern.compile("[ ']" + key + "(?:=|': )(\\d{1,9})\\b").matcher(arguments);
    return value.find() ? Long.parseLong(value.group(1)) : 0;
  }
}
