package tokentail.ingest.parse.text;

import static tokentail.events.Field.CACHED_TOKENS;
import static tokentail.events.Field.CLIENT_ERROR;
import static tokentail.events.Field.COMPLETION_TOKENS;
import static tokentail.events.Field.DECODE_TPS;
import static tokentail.events.Field.DURATION_SECONDS;
import static tokentail.events.Field.FAILED;
import static tokentail.events.Field.FAILED_REQUESTS;
import static tokentail.events.Field.FINISH_REASON;
import static tokentail.events.Field.OUTPUT_TPS;
import static tokentail.events.Field.PREFILL_TPS;
import static tokentail.events.Field.REQUESTS;
import static tokentail.events.Field.REQUESTS_PER_SECOND;
import static tokentail.events.Field.REQUEST_RATE;
import static tokentail.events.Field.TOTAL_TPS;
import static tokentail.events.Field.TPOT_SECONDS;
import static tokentail.events.Field.TTFT_SECONDS;

import java.util.List;
import org.jspecify.annotations.Nullable;
import tokentail.events.Benchmark;
import tokentail.events.Body;
import tokentail.events.EventType;
import tokentail.events.Field;
import tokentail.events.FieldMap;
import tokentail.events.Request;

/**
 * Makes the body of an event from what a format has read. The rules that hold for every format,
 * built in or the user's own, are here.
 */
public final class RecordBuilder {
  /** Tools write 0 in these when they did not measure them. */
  private static final List<Field> MEASURED =
      List.of(TTFT_SECONDS, DURATION_SECONDS, REQUESTS_PER_SECOND, REQUEST_RATE);

  /** For a failed request, tools fill these with placeholders, such as one token in no time. */
  private static final List<Field> OF_AN_ANSWER =
      List.of(
          COMPLETION_TOKENS,
          CACHED_TOKENS,
          TTFT_SECONDS,
          DURATION_SECONDS,
          PREFILL_TPS,
          DECODE_TPS,
          FINISH_REASON);

  /** These mean nothing in a run in which no request succeeded. */
  private static final List<Field> OF_ANSWERS =
      List.of(
          PREFILL_TPS,
          DECODE_TPS,
          OUTPUT_TPS,
          TOTAL_TPS,
          REQUESTS_PER_SECOND,
          TTFT_SECONDS,
          TPOT_SECONDS);

  private final FieldMap fields = new FieldMap();

  /** Sets a field to text, a number, a time as a long, or a distribution. Null changes nothing. */
  public void put(Field field, @Nullable Object value) {
    if (value != null) {
      fields.with(field, value);
    }
  }

  public void putIfAbsent(Field field, @Nullable Object value) {
    if (!has(field)) {
      put(field, value);
    }
  }

  public @Nullable Object get(Field field) {
    return fields.get(field);
  }

  public boolean has(Field field) {
    return get(field) != null;
  }

  public boolean hasFigures() {
    return fields.fields().stream().anyMatch(Field::isFigure);
  }

  /** NaN if it is absent. */
  public double number(Field field) {
    return get(field) instanceof Double value ? value : Double.NaN;
  }

  public @Nullable String text(Field field) {
    return fields.text(field);
  }

  public Request request(boolean failed) {
    if (failed) {
      OF_AN_ANSWER.forEach(fields.fields()::remove);
    }
    if (number(COMPLETION_TOKENS) >= 2 && number(TTFT_SECONDS) > 0) {
      putIfAbsent(
          DECODE_TPS,
          Checked.amount(
              (number(COMPLETION_TOKENS) - 1) / (number(DURATION_SECONDS) - number(TTFT_SECONDS))));
    }
    return Request.of(
        checked().with(FAILED, failed).with(CLIENT_ERROR, failed && has(CLIENT_ERROR)));
  }

  public Benchmark benchmark() {
    if (number(REQUESTS) == 0 || number(REQUESTS) == number(FAILED_REQUESTS)) {
      OF_ANSWERS.forEach(fields.fields()::remove);
    }
    return Benchmark.of(checked());
  }

  /** A decode batch or a prefill batch. */
  public Body batch(EventType type) {
    return Body.of(type, checked());
  }

  private FieldMap checked() {
    FieldMap checked = new FieldMap();
    for (Field field : fields.fields()) {
      Object value = get(field);
      if (value instanceof Double number) {
        boolean valid =
            field.kind == Field.Kind.COUNT
                ? Checked.count(number) != null
                : Checked.amount(number) != null;
        value = valid && !(number == 0 && MEASURED.contains(field)) ? number : null;
      } else if (value instanceof Benchmark.Statistics statistics) {
        value = statistics.byName();
      }
      checked.with(field, field == FINISH_REASON ? Checked.keyword(text(field)) : value);
    }
    return checked;
  }
}
