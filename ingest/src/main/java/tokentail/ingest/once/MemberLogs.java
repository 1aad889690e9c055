package tokentail.ingest.once;

import static java.util.Objects.requireNonNull;

import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import tokentail.ingest.compress.Compression;
import tokentail.ingest.names.Repeats;
import tokentail.ingest.names.Rotation;
import tokentail.ingest.tail.find.FileSpec;
import tokentail.ingest.tail.find.Folders;
import tokentail.ingest.tail.find.Found;
import tokentail.ingest.tail.find.PathGlob;
import tokentail.ingest.tail.find.ServerNames;

/** Sorts an archive's members into logs and names their servers, as is done with a folder. */
final class MemberLogs {
  /** A live file and its rotations, oldest first. */
  record Log(String server, List<Member> files) {}

  private static final PathGlob ROOT = new PathGlob("/");
  private static final FileSpec UNNAMED = FileSpec.of(List.of(), List.of(), ZoneOffset.UTC);

  private MemberLogs() {}

  /**
   * The logs in the order in which to read them. A server's turn comes when the archive has given
   * all its files, so that few have to be set aside.
   */
  static List<Log> of(Archive archive, List<Member> all) {
    List<Member> members =
        all.stream()
            .filter(member -> !isLitter(member))
            .filter(member -> !archive.found.spec().excludes(Member.asPath(archive.fileOf(member))))
            .toList();
    int common = commonFolder(members).length();
    Set<String> names = members.stream().map(Member::name).collect(Collectors.toSet());
    Map<Found, List<Member>> families = new LinkedHashMap<>();
    for (Member member : members) {
      String live =
          member.folder()
              + Rotation.liveName(
                  member.fileName(), name -> names.contains(member.folder() + name));
      if (!isHidden(live.substring(common))
          && !Repeats.isRepeat("/" + live, other -> names.contains(other.substring(1)))) {
        families
            .computeIfAbsent(found(live, live.substring(common)), log -> new ArrayList<>(1))
            .add(member);
      }
    }
    Map<Path, String> servers = new ServerNames().assign(families.keySet());
    String configured = archive.found.configuredName();
    List<Log> logs = new ArrayList<>();
    Map<String, Integer> complete = new HashMap<>();
    for (Found log : families.keySet().stream().sorted(inFolderOrder()).toList()) {
      List<Member> files = requireNonNull(families.get(log));
      Function<Member, Path> path = member -> Member.asPath("/" + member.name());
      Rotation.sortByAge(files, path, Member::modifiedMillis);
      files.sort(Comparator.comparing(member -> path.apply(member).equals(log.live())));
      String server = configured != null ? configured : requireNonNull(servers.get(log.live()));
      files.forEach(member -> complete.merge(server, member.place(), Math::max));
      logs.add(new Log(server, files));
    }
    logs.sort(Comparator.comparingInt(log -> requireNonNull(complete.get(log.server()))));
    return logs;
  }

  /** A short name for each archive, such as {@code night} for {@code night.tar.gz}. */
  static Map<Path, String> namesOf(Collection<Archive> archives) {
    return new ServerNames()
        .assign(
            archives.stream()
                .map(
                    archive ->
                        new Found(
                            archive.path,
                            Path.of(Compression.withoutSuffix(archive.found.via().toString())),
                            UNNAMED,
                            archive.found.pattern(),
                            null))
                .toList());
  }

  /** Kubernetes names are taken from the whole path, and the others from the shortened one. */
  private static Found found(String whole, String shortened) {
    return new Found(
        Member.asPath("/" + whole), Member.asPath("/" + shortened), UNNAMED, ROOT, null);
  }

  private static Comparator<Found> inFolderOrder() {
    return Comparator.comparing((Found log) -> String.valueOf(log.live().getParent()))
        .thenComparing(log -> String.valueOf(log.live().getFileName()), Folders.NAME_ORDER);
  }

  private static boolean isLitter(Member member) {
    return member.fileName().startsWith(".")
        || member.fileName().endsWith(".tmp")
        || ("/" + member.name()).contains("/__MACOSX/");
  }

  private static boolean isHidden(String name) {
    return Arrays.stream(name.split("/"))
        .anyMatch(part -> part.startsWith(".") && !part.equals(".."));
  }

  private static String commonFolder(List<Member> members) {
    String common = members.isEmpty() ? "" : members.get(0).folder();
    for (Member member : members) {
      while (!member.name().startsWith(common)) {
        common = common.substring(0, common.lastIndexOf('/', common.length() - 2) + 1);
      }
    }
    return common;
  }
}
