package tokentail.ingest.probe;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tokentail.ingest.probe.ProbeAnswer.Kind;

/** Puts one question of a probe, and blocks until it is answered or overdue. */
final class Call {
  private static final int MOST_BYTES = 4096;
  private static final Pattern RESTS =
      Pattern.compile("\"is_(?:sleeping|paused)\"\\s*:\\s*(true|false)");

  private final ProbeTarget target;
  private final Question question;
  private final Duration patience;

  Call(ProbeTarget target, Question question, Duration patience) {
    this.target = target;
    this.question = question;
    this.patience = patience;
  }

  ProbeAnswer make() {
    return new Connection<>(target, patience, this::read, ProbeAnswer::of)
        .send(question.path(), question.json());
  }

  /** Reads the head, and the body only if it can say that the engine rests. */
  private ProbeAnswer read(InputStream input) throws IOException {
    byte[] bytes = new byte[MOST_BYTES];
    String text = "";
    while (text.length() < MOST_BYTES && !isEnough(text)) {
      int count = input.read(bytes, text.length(), MOST_BYTES - text.length());
      if (count < 0) {
        break;
      }
      text = new String(bytes, 0, text.length() + count, ISO_8859_1);
    }
    Matcher status = Connection.STATUS_LINE.matcher(text);
    if (!status.lookingAt()) {
      return ProbeAnswer.of(Kind.BROKEN);
    }
    Matcher rests = RESTS.matcher(text);
    return new ProbeAnswer(
        Kind.HTTP,
        Integer.parseInt(status.group(1)),
        rests.find() && rests.group(1).equals("true"));
  }

  private boolean isEnough(String text) {
    Matcher status = Connection.STATUS_LINE.matcher(text);
    if (!status.lookingAt()) {
      return false;
    }
    boolean needsBody = question.kind() == Question.Kind.RESTS && status.group(1).equals("200");
    return needsBody ? RESTS.matcher(text).find() : text.contains("\r\n\r\n");
  }
}
