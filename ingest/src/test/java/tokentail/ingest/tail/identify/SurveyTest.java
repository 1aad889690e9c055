package tokentail.ingest.tail.identify;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.micrometer.core.instrument.Clock;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tokentail.ingest.tail.find.FileStat;

/** What a survey plans for one generation, and that nothing changes until the moves are made. */
class SurveyTest {
  private static final String TEXT = "a line of the first generation\n".repeat(20);

  @TempDir Path folder;

  private Path live;
  private Path rotated;
  private TrackedGeneration generation;
  private Plan plan;

  @BeforeEach
  void openTheLiveFile() throws IOException {
    live = Files.writeString(folder.resolve("app.log"), TEXT);
    rotated = folder.resolve("app.log.1");
    Candidate file = new Candidate(new OpenFiles(100, Clock.SYSTEM), live, FileStat.of(live), true);
    generation =
        new TrackedGeneration(0, new Sighting(file.whole(), live, file.stat), 0, false, 0, 0);
    generation.bind(live, file.stat, file.release(), 1);
  }

  @AfterEach
  void close() {
    generation.close();
    plan.close();
  }

  private void survey(Path... files) throws IOException {
    List<Candidate> candidates = new ArrayList<>();
    for (Path file : files) {
      candidates.add(
          new Candidate(
              new OpenFiles(100, Clock.SYSTEM), file, FileStat.of(file), file.equals(live)));
    }
    Sighting before = generation.lastSeen();
    Content open = generation.content();
    plan = Survey.plan(List.of(generation), candidates, Set.of());
    assertEquals(before, generation.lastSeen());
    assertSame(open, generation.content());
    assertTrue(open.handle.isOpen());
    assertFalse(generation.isDeleted());
    plan.moves().apply(2);
  }

  private static List<Path> paths(List<Candidate> files) {
    return files.stream().map(file -> file.path).toList();
  }

  @Test
  void followsARenamedFile() throws IOException {
    Files.move(live, rotated);
    Files.writeString(live, "the next generation\n");
    survey(live, rotated);
    assertEquals(rotated, generation.path());
    assertEquals(List.of(live), paths(plan.fresh()));
  }

  @Test
  void holdsADeletedFile() throws IOException {
    Files.delete(live);
    survey();
    assertTrue(generation.isHeld());
    assertEquals(List.of(), plan.vanished());
  }

  @Test
  void movesToAShortCopyAndCountsWhatItLacks() throws IOException {
    Files.writeString(rotated, TEXT.substring(0, 500));
    Files.setLastModifiedTime(rotated, Files.getLastModifiedTime(live));
    Files.writeString(live, "");
    survey(live, rotated);
    assertEquals(rotated, generation.path());
    assertNotNull(generation.content());
    assertEquals(500, generation.fingerprint().length());
    assertEquals(TEXT.length() - 500, plan.bytesCutOff());
  }

  @Test
  void prefersTheCopyToALiveFileWithTheSameBanner() throws IOException {
    Files.writeString(rotated, TEXT + "before the rotation\n");
    Files.writeString(live, TEXT + "after the restart\n");
    survey(live, rotated);
    assertEquals(rotated, generation.path());
    assertEquals(List.of(live), paths(plan.fresh()));
  }

  @Test
  void setsACopyAside() throws IOException {
    Files.copy(live, rotated);
    survey(live, rotated);
    assertEquals(live, generation.path());
    assertEquals(List.of(rotated), paths(plan.copies()));
  }

  @Test
  void onlyProposesThatAGenerationHasVanished() throws IOException {
    Files.writeString(live, "");
    survey(live);
    assertEquals(List.of(generation), plan.vanished());
    assertNull(generation.content());
    assertFalse(generation.isMissing());
  }
}
