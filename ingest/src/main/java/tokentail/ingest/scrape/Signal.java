package tokentail.ingest.scrape;

import java.util.Locale;

/** A figure that is taken from a metrics page, whatever an engine calls it. */
enum Signal {
  RUNNING(false),
  QUEUED(false),
  USAGE(false),
  USED_TOKENS(false),
  ACCEPT_LENGTH(false),
  /** The engine's own latest rate of generation. */
  RATE(false),
  AWAKE(false),
  /** Changes when, and only when, the process is another. */
  PROCESS(false),
  GENERATED,
  PROMPT,
  CACHED,
  OK,
  FAILED,
  PREEMPTED,
  /** Tokens that are counted with each step, where the others are counted when a request ends. */
  DECODED,
  PREFILLED,
  /** Each gives every running request a token. */
  STEPS,
  DRAFTS,
  ACCEPTED;

  final boolean counts;

  /** Its name in a stored position. */
  final String key = name().toLowerCase(Locale.ROOT);

  Signal() {
    this(true);
  }

  Signal(boolean counts) {
    this.counts = counts;
  }
}
