package tokentail.ingest.parse;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tokentail.events.Benchmark;
import tokentail.events.Body;
import tokentail.events.Field;
import tokentail.events.FieldMap;
import tokentail.events.Request;

/**
 * The last check on the text in an event. A field that is meant for a short name can hold a prompt
 * or a key all the same, as when a script labels its rows by their questions. Such a value gives
 * way to a digest, so that what had equal values still has.
 */
final class Redaction {
  private static final int WORDS_OF_A_SENTENCE = 5;
  private static final int IDEOGRAPHS_OF_A_SENTENCE = 10;
  private static final Pattern WORD = Pattern.compile("(?<!\\S)\\p{L}[\\p{L}'’]*+[.,;:?!]?(?!\\S)");
  private static final Pattern KEY =
      Pattern.compile(
          "(?<![A-Za-z0-9])(?:(?:sk-|gsk_|xai-|nvapi-|AIza|eyJ|AKIA)[\\w-]{16}|(?:hf|ghp)_[A-Za-z0-9]{30}|Bearer \\S)");

  private Redaction() {}

  static Body of(Body body) {
    if (!(body instanceof Request || body instanceof Benchmark)) {
      return body;
    }
    FieldMap fields = FieldMap.of(body);
    Map<String, String> labels = new HashMap<>(fields.texts(Field.REQUEST_LABELS));
    labels.replaceAll((label, value) -> requireNonNull(name(value)));
    return Body.of(
        body.type(),
        fields
            .with(Field.REQUEST_ID, id(fields.text(Field.REQUEST_ID)))
            .with(Field.TAG, name(fields.text(Field.TAG)))
            .with(Field.WORKLOAD, name(fields.text(Field.WORKLOAD)))
            .with(Field.REQUEST_LABELS, labels));
  }

  static @Nullable String name(@Nullable String text) {
    return text != null && (isSentence(text) || isKey(text)) ? digest(text) : text;
  }

  /** An id is one word of ASCII. */
  private static @Nullable String id(@Nullable String text) {
    for (int i = 0; text != null && i < text.length(); i++) {
      if (text.charAt(i) <= ' ' || text.charAt(i) > '~') {
        return digest(text);
      }
    }
    return text != null && isKey(text) ? digest(text) : text;
  }

  private static boolean isSentence(String text) {
    long words = text.indexOf(' ') < 0 ? 0 : WORD.matcher(text).results().count();
    return words >= WORDS_OF_A_SENTENCE
        || (words >= 2 && ".?!".indexOf(text.charAt(text.length() - 1)) >= 0)
        || (text.length() >= IDEOGRAPHS_OF_A_SENTENCE
            && text.chars().filter(c -> c >= '\u0e00' && Character.isLetter(c)).count()
                >= IDEOGRAPHS_OF_A_SENTENCE);
  }

  private static boolean isKey(String text) {
    return text.length() > 8 && KEY.matcher(text).find();
  }

  private static String digest(String text) {
    return "#" + UUID.nameUUIDFromBytes(text.getBytes(UTF_8)).toString().substring(0, 8);
  }
}
