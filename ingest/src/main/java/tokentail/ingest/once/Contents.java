package tokentail.ingest.once;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.io.input.BrokenInputStream;
import org.jspecify.annotations.Nullable;

/**
 * The second pass over an archive. It gives members in any order, by setting aside in a temporary
 * file those that come before their turn.
 */
final class Contents {
  private record SetAside(long from, long length, @Nullable IOException failure) {}

  private final Entries entries;
  private final TempFile spool;
  private final Set<Integer> wanted;
  private final Map<Integer, SetAside> aside = new HashMap<>();
  private int place = -1;

  Contents(Entries entries, TempFile spool, Stream<Member> members) {
    this.entries = entries;
    this.spool = spool;
    wanted =
        members
            .filter(member -> member.refusal() == null)
            .map(Member::place)
            .collect(Collectors.toCollection(HashSet::new));
  }

  /** A member can be opened once, or any number of times after {@link #keep}. */
  InputStream open(Member member) throws IOException {
    SetAside kept = aside.get(member.place());
    if (kept == null) {
      goTo(member.place());
      wanted.remove(place);
      return entries.content();
    }
    InputStream bytes =
        kept.length() == 0 ? InputStream.nullInputStream() : spool.read(kept.from(), kept.length());
    return Entries.guarded(
        kept.failure() == null
            ? bytes
            : new SequenceInputStream(bytes, new BrokenInputStream(kept::failure)));
  }

  void keep(Member member) throws IOException {
    if (!aside.containsKey(member.place())) {
      goTo(member.place());
      setAside();
    }
  }

  private void goTo(int target) throws IOException {
    while (place < target) {
      if (entries.next() == null) {
        throw new EOFException("the archive is unfinished");
      }
      if (++place < target && wanted.contains(place)) {
        setAside();
      }
    }
  }

  private void setAside() {
    long from = spool.size();
    IOException failure = null;
    try {
      spool.appendAll(entries.content());
    } catch (IOException e) {
      failure = e;
    }
    aside.put(place, new SetAside(from, spool.size() - from, failure));
  }
}
