package tokentail.exporter.story;

/**
 * A server's load just after one line, over all its workers. NaN stands for what it does not log.
 *
 * @param tokenUsage of the fullest worker
 * @param speedTps tokens a second for each request, on the line's own worker
 * @param expectedTps what the detector expects of that
 * @param workerRunning the requests on the line's own worker
 * @param workLeft whether the line shows requests that the server has yet to finish
 */
public record LoadSample(
    double throughputTps,
    double running,
    double queued,
    double tokenUsage,
    double speedTps,
    double expectedTps,
    double workerRunning,
    boolean workLeft) {}
