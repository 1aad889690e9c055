package tokentail.exporter.pages;

import com.fasterxml.jackson.annotation.JsonInclude;
import org.jspecify.annotations.Nullable;
import tokentail.events.PathStatus;

/**
 * What came of a path.
 *
 * @param reason the problem in words
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record PathRow(
    String path,
    long files,
    long linesRead,
    long linesRecognised,
    PathStatus.@Nullable Problem problem,
    @Nullable String reason,
    @Nullable String cure) {
  public static PathRow of(PathStatus status) {
    PathStatus.Problem problem = status.problem();
    return new PathRow(
        status.path(),
        status.files(),
        status.linesRead(),
        status.linesRecognised(),
        status.problem(),
        problem == null
            ? null
            : problem.explanation()
                + (problem == PathStatus.Problem.NO_STATISTICS && status.engine() != null
                    ? ", though it is a log of " + status.engine()
                    : ""),
        problem == null ? null : problem.cure());
  }
}
