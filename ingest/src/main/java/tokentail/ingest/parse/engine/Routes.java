package tokentail.ingest.parse.engine;

import static java.util.Objects.requireNonNull;

import java.util.Set;
import java.util.regex.Pattern;
import tokentail.ingest.parse.text.Checked;

/** A path is a client's text. Only the parts of it that name a server's route are copied. */
public final class Routes {
  /** The words in the engines' routes. */
  private static final Set<String> KNOWN =
      Set.of(
          ("v1 v2 api openai chat completions completion generate generate_stream embeddings embedding embed encode"
                  + " responses messages count_tokens cancel models model rerank reranking score classify pooling audio"
                  + " transcriptions translations speech images generations files batches tokenize detokenize infill"
                  + " invocations health health_generate healthz ping ready metrics version info load props slots docs"
                  + " openapi.json favicon.ico get_model_info get_server_info model_info server_info get_load flush_cache"
                  + " abort_request pause resume pause_generation continue_generation sleep wake_up is_sleeping is_paused"
                  + " release_memory_occupation resume_memory_occupation release_kv_cache_memory tags ps show pull push create copy delete blobs")
              .split(" ", -1));

  private static final Pattern WORD = Pattern.compile("[a-z_.-]{1,32}|v\\d");

  private Routes() {}

  /** Any other answer, such as 404 or 401, can come before the server has looked at the path. */
  public static String of(String method, String path, int status) {
    boolean routed = (status / 100 == 2 || status == 500) && !method.equals("OPTIONS");
    String[] parts = path.split("/", -1);
    boolean changed = false;
    for (int i = 0; i < parts.length; i++) {
      if (!parts[i].isEmpty()
          && !KNOWN.contains(parts[i])
          && !(routed && WORD.matcher(parts[i]).matches())) {
        parts[i] = routed ? "{id}" : "{other}";
        changed = true;
      }
    }
    return changed ? requireNonNull(Checked.text(String.join("/", parts))) : path;
  }
}
