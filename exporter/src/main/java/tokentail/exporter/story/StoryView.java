package tokentail.exporter.story;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A story at one moment.
 *
 * @param starts oldest first
 * @param lastBusy the latest sample that showed work
 */
public record StoryView(Points points, List<Start> starts, @Nullable LoadSample lastBusy) {}
