package tokentail.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.jar.Attributes;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import java.util.spi.ToolProvider;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The real launcher in a distribution's layout, over the classes that these tests run with. */
final class Installation {
  private static final String CLASS_PATH = System.getProperty("java.class.path");

  final Path home;
  final Path launcher;

  Installation(Path home) throws IOException {
    this.home = home;
    launcher = Files.createDirectories(home.resolve("bin")).resolve("tokentail");
    Files.copy(
        Project.root().resolve("bin/tokentail"), launcher, StandardCopyOption.COPY_ATTRIBUTES);
    Manifest manifest = new Manifest();
    manifest.getMainAttributes().put(Attributes.Name.MANIFEST_VERSION, "1.0");
    manifest
        .getMainAttributes()
        .put(
            Attributes.Name.CLASS_PATH,
            Stream.of(CLASS_PATH.split(File.pathSeparator))
                .map(entry -> Path.of(entry).toUri().toString())
                .collect(Collectors.joining(" ")));
    Path jar = Files.createDirectory(home.resolve("lib")).resolve("all.jar");
    new JarOutputStream(Files.newOutputStream(jar), manifest).close();
  }

  /** Compiles one class into a jar of its own, so that it is on no class path yet. */
  Path plugIn(Path jar, String className, String source) throws IOException {
    Path classes = Files.createTempDirectory(home, "classes");
    Path file = Files.writeString(classes.resolve(className + ".java"), source);
    Files.createDirectories(jar.getParent());
    run("javac", "-proc:none", "-cp", CLASS_PATH, file.toString());
    run("jar", "cf", jar.toString(), "-C", classes.toString(), className + ".class");
    return jar;
  }

  private static void run(String tool, String... args) {
    assertEquals(0, ToolProvider.findFirst(tool).orElseThrow().run(System.out, System.err, args));
  }
}
