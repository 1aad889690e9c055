package tokentail.ingest.parse.engine;

import java.time.ZoneOffset;
import org.jspecify.annotations.Nullable;
import tokentail.events.Body;
import tokentail.ingest.parse.engine.EngineOutput.Place;
import tokentail.ingest.parse.text.LineTime;

/** Discards everything, for a server that is made only to ask its engines what they read. */
final class NoOutput implements EngineOutput {
  private final LineTime time = new LineTime(ZoneOffset.UTC);

  @Override
  public LineTime time() {
    return time;
  }

  @Override
  public Place here() {
    return new Place("", 0, 0, true);
  }

  @Override
  public void emit(
      String prefix,
      Place place,
      @Nullable String engine,
      @Nullable String model,
      @Nullable String worker,
      Body body) {}

  @Override
  public void advise(String message) {}
}
