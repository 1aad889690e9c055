package tokentail.events;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A {@link PathStatus} as the members of an object in a heartbeat's {@code paths}. */
final class PathMembers {
  private PathMembers() {}

  static Map<String, ?> of(PathStatus status) {
    Map<String, @Nullable Object> members = new LinkedHashMap<>();
    members.put("path", status.path());
    members.put("files", status.files());
    members.put("lines_read", status.linesRead());
    members.put("lines_recognised", status.linesRecognised());
    members.put("problem", status.problem());
    return members;
  }

  /** Leaves out what is not a status, and what is past the bounds. */
  static List<PathStatus> read(List<?> objects) {
    List<PathStatus> all = new ArrayList<>();
    for (Object object : objects) {
      if (object instanceof Map<?, ?> members && members.get("path") instanceof String path) {
        all.add(
            new PathStatus(
                path,
                count(members.get("files")),
                count(members.get("lines_read")),
                count(members.get("lines_recognised")),
                members.get("problem") instanceof String name ? problem(name) : null));
      }
    }
    return PathStatus.bounded(all);
  }

  private static long count(@Nullable Object value) {
    return value instanceof Number number ? Math.max(0, number.longValue()) : 0;
  }

  private static PathStatus.Problem problem(String name) {
    return Arrays.stream(PathStatus.Problem.values())
        .filter(problem -> problem.toString().equals(name))
        .findFirst()
        .orElse(PathStatus.Problem.OTHER);
  }
}
