package tokentail.ingest.probe;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tokentail.events.EngineKind;

/**
 * One request to a server.
 *
 * @param json the body of a POST, or null for a GET
 */
record Question(Kind kind, String path, @Nullable String json) {
  /** What the answer proves. */
  enum Kind {
    /** Whether the engine was put to rest. If it was, it must not be given work. */
    RESTS,
    /** That the engine can make a token. */
    GENERATES,
    /** That the engine's loop turns. */
    LOOPS,
    /** That the process answers. */
    LISTENS
  }

  private static final Question HEALTH = get(Kind.LISTENS, "/health");
  private static final Question MODELS = get(Kind.LISTENS, "/v1/models");

  /**
   * The questions for an engine, the one that proves most first.
   *
   * @param mayGenerate whether a request for a token is known to do this server no harm
   */
  static List<Question> of(EngineKind engine, @Nullable String model, boolean mayGenerate) {
    return switch (engine) {
      // SGLang's /health makes a token too.
      case SGLANG ->
          mayGenerate ? List.of(get(Kind.GENERATES, "/health_generate"), MODELS) : List.of(MODELS);
      // /health answers 200 in a hang. Old versions want the model's name, and new ones need none.
      case VLLM ->
          mayGenerate
              ? List.of(
                  get(Kind.RESTS, "/is_sleeping"),
                  get(Kind.RESTS, "/is_paused"),
                  completion(null),
                  completion(model),
                  HEALTH)
              : List.of(HEALTH);
      // Its /health asks every shard.
      case TGI -> List.of(get(Kind.LOOPS, "/health"));
      // Whatever reaches a runner loads a model, or keeps one loaded.
      case OLLAMA -> List.of(get(Kind.LISTENS, "/api/version"));
      default -> List.of(HEALTH);
    };
  }

  private static Question get(Kind kind, String path) {
    return new Question(kind, path, null);
  }

  /** The prompt is a token's id, so it is one token long under any tokenizer. */
  private static Question completion(@Nullable String model) {
    ObjectNode body = JsonNodeFactory.instance.objectNode();
    body.put("max_tokens", 1).put("temperature", 0).putArray("prompt").add(0);
    if (model != null) {
      body.put("model", model);
    }
    return new Question(Kind.GENERATES, "/v1/completions", body.toString());
  }

  String method() {
    return json == null ? "GET" : "POST";
  }

  /** An engine gets longer than the 20 s after which SGLang gives up on its own check. */
  Duration patience() {
    return Duration.ofSeconds(kind == Kind.LISTENS ? 10 : 25);
  }
}
