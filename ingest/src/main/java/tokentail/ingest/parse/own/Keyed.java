package tokentail.ingest.parse.own;

import org.jspecify.annotations.Nullable;

/** The values of one record, by the keys that its format names. */
interface Keyed {
  /** Stands for a JSON object or array that is not empty. Conditions see it, and fields do not. */
  String CONTAINER = "\0";

  @Nullable String raw(String key);

  /** The value, unless it is one of the ways in which logs say that there is none. */
  default @Nullable String get(String key) {
    String raw = raw(key);
    String value = raw == null ? "" : raw.strip();
    return switch (value) {
      case "", "-", "null", "None", "nil", "<nil>" -> null;
      default -> value;
    };
  }

  /** The key's value, unless that is an object or an array. */
  default @Nullable String scalar(String key) {
    String value = get(key);
    return CONTAINER.equals(value) ? null : value;
  }
}
