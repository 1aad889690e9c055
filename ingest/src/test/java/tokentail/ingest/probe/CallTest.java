package tokentail.ingest.probe;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ProxySelector;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import tokentail.ingest.probe.ProbeAnswer.Kind;

class CallTest {
  private static final Question HEALTH = new Question(Question.Kind.LISTENS, "/health", null);
  private static final Duration LONG = Duration.ofMinutes(1);
  private static final Duration SHORT = Duration.ofMillis(300);

  private final LoopbackServer server = new LoopbackServer();

  CallTest() throws IOException {}

  @AfterEach
  void close() {
    server.close();
  }

  private static ProbeAnswer call(int port, Question question, Duration patience) {
    return new Call(
            new ProbeTarget(false, "127.0.0.1", port, "", Credentials.NONE), question, patience)
        .make();
  }

  /** Sends the text to its first client again and again, until that hangs up. */
  private static ServerSocket repeating(byte[] text) throws IOException {
    ServerSocket listener = new ServerSocket(0, 1, InetAddress.getAllByName("127.0.0.1")[0]);
    new Thread(
            () -> {
              try (Socket client = listener.accept()) {
                while (true) {
                  client.getOutputStream().write(text);
                  LockSupport.parkNanos(50_000_000);
                }
              } catch (IOException e) {
                // The client has hung up.
              }
            })
        .start();
    return listener;
  }

  @Test
  void aClosedPortRefuses() {
    server.kill();
    assertEquals(Kind.REFUSED, call(server.port, HEALTH, LONG).kind());
  }

  @Test
  void aHangTimesOut() {
    server.handler = exchange -> {};
    assertEquals(Kind.TIMED_OUT, call(server.port, HEALTH, SHORT).kind());
  }

  @Test
  void aTrickleDoesNotPutOffTheDeadline() throws IOException {
    try (ServerSocket slow = repeating(new byte[] {'H'})) {
      assertEquals(Kind.TIMED_OUT, call(slow.getLocalPort(), HEALTH, SHORT).kind());
    }
  }

  @Test
  void anotherProtocolIsNeitherAnAnswerNorARefusal() throws IOException {
    try (ServerSocket plain = repeating(new byte[1000]);
        ServerSocket notTls = repeating(new byte[1000])) {
      assertEquals(Kind.BROKEN, call(plain.getLocalPort(), HEALTH, LONG).kind());
      ProbeTarget https =
          new ProbeTarget(true, "127.0.0.1", notTls.getLocalPort(), "", Credentials.NONE);
      assertEquals(Kind.TLS_FAILED, new Call(https, HEALTH, LONG).make().kind());
    }
  }

  @Test
  void anEndlessBodyIsCutShort() {
    server.handler =
        exchange -> {
          exchange.sendResponseHeaders(200, 0);
          while (true) {
            exchange.getResponseBody().write(new byte[4096]);
          }
        };
    Question sleeps = new Question(Question.Kind.RESTS, "/is_sleeping", null);
    assertEquals(new ProbeAnswer(Kind.HTTP, 200, false), call(server.port, sleeps, LONG));
  }

  @Test
  void neitherARedirectNorAProxyIsFollowed() throws IOException {
    ProxySelector usual = ProxySelector.getDefault();
    try (LoopbackServer other = new LoopbackServer()) {
      InetAddress loopback = InetAddress.getAllByName("127.0.0.1")[0];
      ProxySelector.setDefault(ProxySelector.of(new InetSocketAddress(loopback, other.port)));
      server.handler =
          exchange -> {
            exchange.getResponseHeaders().add("Location", "http://127.0.0.1:" + other.port + "/");
            LoopbackServer.answer(exchange, 307, "");
          };
      assertEquals(307, call(server.port, HEALTH, LONG).status());
      assertEquals(List.of(), other.asked);
    } finally {
      ProxySelector.setDefault(usual);
    }
  }
}
