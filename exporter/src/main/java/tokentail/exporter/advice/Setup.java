package tokentail.exporter.advice;

import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import tokentail.events.Lifecycle;

/**
 * The settings of a server's process that advice needs. A number that the log has not given is 0.
 *
 * @param promptLimit the tokens to which it last cut a prompt
 * @param hadGpu whether it has ever had a layer on a GPU
 */
record Setup(
    double runningLimit,
    double cacheTokens,
    double memoryShare,
    boolean graphsOff,
    boolean prefixCacheOff,
    boolean onCpu,
    double gpuLayers,
    double layers,
    boolean hadGpu,
    double promptLimit) {
  static final Setup UNKNOWN = new Setup(0, 0, 0, false, false, false, 0, 0, false, 0);

  /** With what a {@code starting} or {@code ready} event adds. */
  Setup with(Map<String, Double> settings) {
    return new Setup(
        first(
            settings,
            runningLimit,
            "max_running_requests",
            "max_num_seqs",
            "n_slots",
            "num_parallel"),
        first(settings, cacheTokens, "max_total_num_tokens", "kv_cache_tokens"),
        first(settings, memoryShare, "mem_fraction_static", "gpu_memory_utilization"),
        graphsOff || settings.containsKey(Lifecycle.GRAPHS_OFF),
        prefixCacheOff || settings.containsKey(Lifecycle.PREFIX_CACHE_OFF),
        onCpu || settings.containsKey(Lifecycle.ON_CPU),
        gpuLayers,
        layers,
        hadGpu,
        promptLimit);
  }

  Setup withLayers(double onGpu, double all) {
    return new Setup(
        runningLimit,
        cacheTokens,
        memoryShare,
        graphsOff,
        prefixCacheOff,
        onCpu,
        onGpu,
        all,
        hadGpu || onGpu > 0,
        promptLimit);
  }

  Setup withPromptLimit(double tokens) {
    return new Setup(
        runningLimit,
        cacheTokens,
        memoryShare,
        graphsOff,
        prefixCacheOff,
        onCpu,
        gpuLayers,
        layers,
        hadGpu,
        tokens);
  }

  boolean spillsToCpu() {
    return hadGpu && gpuLayers < layers;
  }

  private static double first(Map<String, Double> settings, double otherwise, String... names) {
    return Stream.of(names)
        .map(settings::get)
        .filter(Objects::nonNull)
        .findFirst()
        .orElse(otherwise);
  }
}
