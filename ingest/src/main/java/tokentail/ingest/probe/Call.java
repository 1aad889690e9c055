package tokentail.ingest.probe;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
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
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.SSLSocketFactory;
import tokentail.ingest.probe.ProbeAnswer.Kind;

/**
 * Puts one question on a connection of its own, and blocks until it is answered or overdue. It uses
 * a bare socket, because the JDK's HTTP clients repeat failed requests by themselves, and a probe
 * has to know how many it made and how far each got.
 */
final class Call {
  private static final int CONNECT_MILLIS = 3_000;
  private static final int MOST_ADDRESSES = 4;
  private static final int MOST_BYTES = 4096;
  private static final Pattern STATUS = Pattern.compile("HTTP/1\\.\\d ([1-5]\\d\\d)");
  private static final Pattern RESTS =
      Pattern.compile("\"is_(?:sleeping|paused)\"\\s*:\\s*(true|false)");

  private final ProbeTarget target;
  private final Question question;
  private final Duration patience;
  private volatile boolean overdue;

  Call(ProbeTarget target, Question question, Duration patience) {
    this.target = target;
    this.question = question;
    this.patience = patience;
  }

  /** Tries each address of the name, since a server on {@code localhost} may listen on only one. */
  ProbeAnswer make() {
    InetAddress[] addresses;
    try {
      addresses = InetAddress.getAllByName(target.host());
    } catch (UnknownHostException e) {
      return ProbeAnswer.of(Kind.UNKNOWN_HOST);
    }
    boolean refused = false;
    boolean unanswered = addresses.length > MOST_ADDRESSES;
    for (InetAddress address : Arrays.stream(addresses).limit(MOST_ADDRESSES).toList()) {
      try (Socket socket = new Socket(Proxy.NO_PROXY)) {
        socket.connect(new InetSocketAddress(address, target.port()), CONNECT_MILLIS);
        return converse(socket);
      } catch (IOException e) {
        refused |= e instanceof ConnectException;
        unanswered |= e instanceof SocketTimeoutException;
      }
    }
    return ProbeAnswer.of(refused && !unanswered ? Kind.REFUSED : Kind.UNREACHABLE);
  }

  private ProbeAnswer converse(Socket plain) {
    // A read time-out would let a server that sends a byte now and then hold us for ever.
    CompletableFuture.delayedExecutor(patience.toMillis(), TimeUnit.MILLISECONDS, Runnable::run)
        .execute(() -> giveUp(plain));
    try {
      Socket socket = target.tls() ? secure(plain) : plain;
      socket.getOutputStream().write(request());
      return read(socket.getInputStream());
    } catch (IOException e) {
      return ProbeAnswer.of(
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
    SSLSocketFactory factory = (SSLSocketFactory) SSLSocketFactory.getDefault();
    SSLSocket socket = (SSLSocket) factory.createSocket(plain, target.host(), target.port(), true);
    SSLParameters parameters = socket.getSSLParameters();
    parameters.setEndpointIdentificationAlgorithm("HTTPS");
    socket.setSSLParameters(parameters);
    return socket;
  }

  private byte[] request() {
    String body = Objects.requireNonNullElse(question.json(), "");
    String head =
        (question.method() + " " + target.prefix() + question.path() + " HTTP/1.1\r\n")
            + ("Host: " + target.host() + ":" + target.port() + "\r\n")
            + "User-Agent: tokentail-probe\r\nConnection: close\r\n";
    if (!body.isEmpty()) {
      head += "Content-Type: application/json\r\n";
      head += "Content-Length: " + body.getBytes(UTF_8).length + "\r\n";
    }
    return (head + "\r\n" + body).getBytes(UTF_8);
  }

  /** Reads the head, and the body only if it can say that the engine rests. */
  private ProbeAnswer read(InputStream input) throws IOException {
    byte[] bytes = new byte[MOST_BYTES];
    String text = "";
    while (text.length() < MOST_BYTES && !isEnough(text)) {
      int count = input.read(bytes, text.length(), MOST_BYTES - text.length());
      if (count < 0) {
        break;
      }
      text = new String(bytes, 0, text.length() + count, ISO_8859_1);
    }
    Matcher status = STATUS.matcher(text);
    if (!status.lookingAt()) {
      return ProbeAnswer.of(Kind.BROKEN);
    }
    Matcher rests = RESTS.matcher(text);
    return new ProbeAnswer(
        Kind.HTTP,
        Integer.parseInt(status.group(1)),
        rests.find() && rests.group(1).equals("true"));
  }

  private boolean isEnough(String text) {
    Matcher status = STATUS.matcher(text);
    if (!status.lookingAt()) {
      return false;
    }
    boolean needsBody = question.kind() == Question.Kind.RESTS && status.group(1).equals("200");
    return needsBody ? RESTS.matcher(text).find() : text.contains("\r\n\r\n");
  }
}
