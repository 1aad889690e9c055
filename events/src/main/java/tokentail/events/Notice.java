package tokentail.events;

import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Something that a log says, and that no other type of event covers. */
public record Notice(Kind kind, @Nullable Double value, @Nullable Double limit) implements Body {
  public Notice(Kind kind) {
    this(kind, null, null);
  }

  /** Whether it is the kernel's, and so about a machine and not a server. */
  public boolean isAboutItsMachine() {
    return kind == Kind.GPU_XID || kind == Kind.GPU_RESET || kind == Kind.OOM_KILL;
  }

  /** Later releases add to this list. */
  public enum Kind {
    /** The server's last crash was none: it has gone on decoding steadily. */
    FALSE_CRASH,
    /** A router has stopped sending requests to one of its workers, after several failed. */
    WORKER_DROPPED,
    /** A router sends requests to a dropped worker again. */
    WORKER_RESTORED,
    /** A worker did not answer its router's health check. */
    WORKER_CHECK_FAILED,
    /** A long start has written a line that shows progress. */
    START_PROGRESS,
    /** A long start has written that it is still waiting. */
    START_WAITING,
    /**
     * An engine has loaded its model, and will not say that it is ready, since it opens no port.
     */
    ENGINE_LOADED,
    /** Lines are missing here: the file has a hole of zeros. */
    LOG_GAP,
    /** Two processes print statistics in turn, so the log mixes the lines of two servers. */
    LOG_SHARED,
    /** The log of a crashed server was deleted, so the server is not meant to come back. */
    LOG_DELETED,
    /** Ollama has loaded a model, in {@code value} seconds. */
    MODEL_LOADED,
    /** The GPU holds {@code value} of the model's {@code limit} layers. */
    LAYERS_ON_GPU,
    /** A prompt of {@code value} tokens was cut to {@code limit}. */
    PROMPT_CUT,
    /** llama.cpp could not use its cache, and reads a whole prompt again. */
    PROMPT_REREAD,
    /** NVIDIA's driver has reported the error with the number {@code value}. */
    GPU_XID,
    /** AMD's driver resets a GPU. */
    GPU_RESET,
    /** The kernel has killed a process for want of memory. */
    OOM_KILL,
    /** The server's metrics cannot be reached, which says nothing of the server itself. */
    UNREACHABLE;

    private final String text = name().toLowerCase(Locale.ROOT);

    @Override
    public String toString() {
      return text;
    }
  }

  static Notice of(FieldSource in) {
    return new Notice(
        FieldSource.required(Field.KIND, in.constant(Field.KIND, Kind.values())),
        in.number(Field.VALUE),
        in.number(Field.LIMIT));
  }

  @Override
  public void writeTo(FieldSink out) {
    out.constant(Field.KIND, kind);
    out.number(Field.VALUE, value);
    out.number(Field.LIMIT, limit);
  }

  @Override
  public EventType type() {
    return EventType.NOTICE;
  }
}
