package tokentail.ingest.once;

import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * The first pass over an archive. Servers are named, and rotations ordered, by all the names
 * together, and an archive whose headers show it to be too large is refused before any event.
 *
 * @param failure what ended the pass early, if anything
 */
record Listing(List<Member> members, @Nullable IOException failure) {
  static Listing of(Archive archive, Runnable afterEntry) {
    Map<String, Member> members = new LinkedHashMap<>();
    Allowance count = new Allowance(Allowance.MOST_MEMBERS);
    Allowance names = new Allowance(Allowance.MOST_NAME_CHARS);
    Allowance bytes = new Allowance(Allowance.MOST_BYTES);
    try (Entries entries = archive.open()) {
      int place = 0;
      for (Entries.Entry entry; (entry = entries.next()) != null; place++) {
        String name = Member.tidy(entry.name());
        count.spend(1);
        names.spend(name.length());
        if (entry.regular() && !name.isEmpty()) {
          // A later member replaces its namesake, as in unpacking. But names that are not UTF-8
          // may only seem to be the same.
          if (members.containsKey(name) && (name.contains("?") || name.contains("\ufffd"))) {
            name = name.replaceFirst("[?\ufffd]", "$0" + place);
          }
          members.put(name, new Member(place, name, entry.modifiedMillis(), entry.refusal()));
        }
        if (entry.size() >= 0) {
          bytes.spend(entry.size());
        } else if (entry.refusal() == null) {
          IOUtils.consume(bytes.meter(entries.content()));
        }
        afterEntry.run();
      }
    } catch (Allowance.Exceeded e) {
      return new Listing(List.of(), e);
    } catch (IOException e) {
      return new Listing(List.copyOf(members.values()), e);
    }
    return new Listing(List.copyOf(members.values()), null);
  }
}
