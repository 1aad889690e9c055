package tokentail.ingest.tail.identify;

import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The part of a {@link Plan} that says where the known generations are.
 *
 * @param stale generations that have to let go of their open file, if they have one
 * @param deleted generations whose open file is intact but has no name any more
 * @param shortened the fingerprints of generations of which only a short copy is left
 * @param bindings in order: a generation that is bound twice ends up in the second file
 * @param inLiveFile the generation that ends up in the live file, if any
 */
record Moves(
    Set<TrackedGeneration> stale,
    List<TrackedGeneration> deleted,
    Map<TrackedGeneration, Fingerprint> shortened,
    List<Binding> bindings,
    @Nullable TrackedGeneration inLiveFile) {

  /** The file contains the generation. If {@code opened} is set, the generation takes it over. */
  record Binding(TrackedGeneration generation, Candidate file, @Nullable Content opened) {}

  void apply(long nowMillis) {
    stale.forEach(TrackedGeneration::close);
    deleted.forEach(TrackedGeneration::markDeleted);
    shortened.forEach(TrackedGeneration::shorten);
    for (Binding binding : bindings) {
      Candidate file = binding.file();
      binding.generation().bind(file.path, file.stat, binding.opened(), nowMillis);
    }
  }
}
