package tokentail.ingest.parse.results;

import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.dataformat.csv.CsvFactory;
import com.fasterxml.jackson.dataformat.csv.CsvParser;
import com.fasterxml.jackson.dataformat.csv.CsvSchema;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The cells of one line of a table.
 *
 * @param open whether the last cell's quote is still open, so that it goes on in the next line
 */
record Cells(List<String> texts, boolean open) {
  static final char MARKDOWN = '|';
  static final String SEPARATORS = ",;\t";
  static final int MOST = 1024;
  private static final CsvFactory CSV =
      CsvFactory.builder().enable(CsvParser.Feature.TRIM_SPACES).build();
  private static final Pattern MARKS = Pattern.compile("[^a-z0-9]+");

  /** Splits a line, or gives null if it has text after a closing quote, or too many cells. */
  static @Nullable Cells of(String line, char separator) {
    List<String> closed = split(line, separator);
    List<String> texts = closed != null ? closed : split(line + '"', separator);
    return texts == null || texts.size() > MOST ? null : new Cells(texts, closed == null);
  }

  /** A heading as a key: {@code TTFT (ms)} gives {@code ttft_ms}. */
  static String key(String heading) {
    return MARKS
        .matcher(heading.toLowerCase(Locale.ROOT))
        .replaceAll(" ")
        .strip()
        .replace(' ', '_');
  }

  private static @Nullable List<String> split(String line, char separator) {
    CsvSchema schema = CsvSchema.emptySchema().withColumnSeparator(separator);
    try (CsvParser parser = CSV.createParser(line)) {
      parser.setSchema(separator == MARKDOWN ? schema.withoutQuoteChar() : schema);
      List<String> texts = new ArrayList<>();
      for (JsonToken token; texts.size() <= MOST && (token = parser.nextToken()) != null; ) {
        if (token.isScalarValue()) {
          texts.add(parser.getText().strip());
        }
      }
      return texts;
    } catch (IOException e) {
      return null; // Its message quotes the line.
    }
  }
}
