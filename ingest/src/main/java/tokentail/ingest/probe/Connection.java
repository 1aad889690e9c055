package tokentail.ingest.probe;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.Arrays;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.regex.Pattern;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.SSLSocketFactory;
import org.jspecify.annotations.Nullable;
import tokentail.ingest.probe.ProbeAnswer.Kind;

/**
 * One request on a connection of its own, for probes and scrapes. It follows no redirect, uses no
 * proxy, and ends by a deadline. It uses a bare socket, because the JDK's HTTP clients repeat
 * failed requests by themselves, and we have to know how many were made and how far each got.
 */
public final class Connection<T> {
  /** How an answer begins. Its group is the status. */
  public static final Pattern STATUS_LINE = Pattern.compile("HTTP/1\\.\\d ([1-5]\\d\\d)");

  private static final int CONNECT_MILLIS = 3_000;
  private static final int MOST_ADDRESSES = 4;

  /** Reads an answer, from its status line on. */
  public interface AnswerReader<T> {
    T read(InputStream answer) throws IOException;
  }

  private final ProbeTarget target;
  private final Duration patience;
  private final AnswerReader<T> reader;
  private final Function<Kind, T> failure;
  private volatile boolean overdue;

  public Connection(
      ProbeTarget target, Duration patience, AnswerReader<T> reader, Function<Kind, T> failure) {
    this.target = target;
    this.patience = patience;
    this.reader = reader;
    this.failure = failure;
  }

  /**
   * Sends a POST if there is a body, and else a GET. It tries each address of the name, since a
   * server on {@code localhost} may listen on only one.
   */
  public T send(String path, @Nullable String json) {
    InetAddress[] addresses;
    try {
      addresses = InetAddress.getAllByName(target.host());
    } catch (UnknownHostException e) {
      return failure.apply(Kind.UNKNOWN_HOST);
    }
    boolean refused = false;
    boolean unanswered = addresses.length > MOST_ADDRESSES;
    for (InetAddress address : Arrays.stream(addresses).limit(MOST_ADDRESSES).toList()) {
      try (Socket socket = new Socket(Proxy.NO_PROXY)) {
        socket.connect(new InetSocketAddress(address, target.port()), CONNECT_MILLIS);
        return converse(socket, path, json);
      } catch (IOException e) {
        refused |= e instanceof ConnectException;
        unanswered |= e instanceof SocketTimeoutException;
      }
    }
    return failure.apply(refused && !unanswered ? Kind.REFUSED : Kind.UNREACHABLE);
  }

  private T converse(Socket plain, String path, @Nullable String json) {
    // A read time-out would let a server that sends a byte now and then hold us for ever.
    CompletableFuture.delayedExecutor(patience.toMillis(), TimeUnit.MILLISECONDS, Runnable::run)
        .execute(() -> giveUp(plain));
    try {
      Socket socket = target.tls() ? secure(plain) : plain;
      socket.getOutputStream().write(request(path, json));
      return reader.read(socket.getInputStream());
    } catch (IOException e) {
      return failure.apply(
          overdue ? Kind.TIMED_OUT : e instanceof SSLException ? Kind.TLS_FAILED : Kind.BROKEN);
    }
  }

  private void giveUp(Socket socket) {
    overdue = true;
    try {
      socket.close();
    } catch (IOException e) {
      // The socket is unusable either way, which is all that is wanted.
    }
  }

  private Socket secure(Socket plain) throws IOException {
    SSLSocketFactory factory = target.credentials().trust().getSocketFactory();
    SSLSocket socket = (SSLSocket) factory.createSocket(plain, target.host(), target.port(), true);
    SSLParameters parameters = socket.getSSLParameters();
    parameters.setEndpointIdentificationAlgorithm("HTTPS");
    socket.setSSLParameters(parameters);
    return socket;
  }

  private byte[] request(String path, @Nullable String json) throws IOException {
    String head =
        (json == null ? "GET " : "POST ")
            + target.prefix()
            + path
            + " HTTP/1.1\r\n"
            + ("Host: " + target.host() + ":" + target.port() + "\r\n")
            + "User-Agent: tokentail-probe\r\nConnection: close\r\n"
            + target
                .credentials()
                .authorization()
                .map(value -> "Authorization: " + value + "\r\n")
                .orElse("");
    if (json != null) {
      head +=
          "Content-Type: application/json\r\nContent-Length: "
              + json.getBytes(UTF_8).length
              + "\r\n";
    }
    return (head + "\r\n" + Objects.requireNonNullElse(json, "")).getBytes(UTF_8);
  }
}
