package tokentail.ingest.probe;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLException;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;
import tokentail.events.Failure;

/** How a server is trusted, and what it is shown. */
public final class Credentials {
  public static final Credentials NONE = new Credentials(() -> null, null);

  /** Gives a bearer token, or null. */
  public interface Token {
    @Nullable String get() throws IOException;
  }

  private final Token token;
  private final @Nullable SSLContext trust;

  /** With no {@code authorities}, which are PEM certificates, those of the system are trusted. */
  public Credentials(Token token, byte @Nullable [] authorities) {
    this.token = token;
    trust = authorities == null ? null : trusting(authorities);
  }

  /**
   * The token's file is read for each request, since such files are rotated. Throws {@link
   * IllegalArgumentException} if a file is unfit.
   */
  public static Credentials ofFiles(@Nullable Path tokenFile, @Nullable Path caFile) {
    try {
      Credentials credentials =
          new Credentials(
              () -> tokenFile == null ? null : Files.readString(tokenFile),
              caFile == null ? null : Files.readAllBytes(caFile));
      credentials.authorization();
      return credentials;
    } catch (IOException e) {
      throw new IllegalArgumentException(
          "cannot use %s (%s)"
              .formatted(
                  Stream.of(tokenFile, caFile)
                      .filter(Objects::nonNull)
                      .map(String::valueOf)
                      .collect(Collectors.joining(" and ")),
                  Failure.reason(e)),
          e);
    }
  }

  private static SSLContext trusting(byte[] pem) {
    try {
      KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
      store.load(null, null);
      for (Certificate authority :
          CertificateFactory.getInstance("X.509")
              .generateCertificates(new ByteArrayInputStream(pem))) {
        store.setCertificateEntry("ca" + store.size(), authority);
      }
      TrustManagerFactory managers =
          TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
      managers.init(store);
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(null, managers.getTrustManagers(), null);
      return context;
    } catch (GeneralSecurityException | IOException e) {
      throw new IllegalArgumentException("the CA file holds no PEM certificate", e);
    }
  }

  /** The value of the header, if there is a token. */
  public Optional<String> authorization() throws IOException {
    String text = token.get();
    if (text != null && !text.strip().matches("[!-~]+")) {
      throw new IOException("a token is one word of ASCII");
    }
    return Optional.ofNullable(text).map(word -> "Bearer " + word.strip());
  }

  public SSLContext trust() throws IOException {
    try {
      return trust != null ? trust : SSLContext.getDefault();
    } catch (GeneralSecurityException e) {
      throw new SSLException(e);
    }
  }
}
