package tokentail.cli;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.spi.Configurator;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.classic.spi.IThrowableProxy;
import ch.qos.logback.core.ConsoleAppender;
import ch.qos.logback.core.LayoutBase;
import ch.qos.logback.core.encoder.LayoutWrappingEncoder;
import ch.qos.logback.core.spi.ContextAwareBase;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import org.slf4j.LoggerFactory;
import tokentail.events.text.Printable;

/**
 * Logback's set-up: our own messages on stderr, one line each, and none of Kafka's, which warns
 * even of a healthy start. Public because Logback loads it as a service.
 */
public final class Logging extends ContextAwareBase implements Configurator {
  private static final String OURS = "tokentail";

  public Logging() {}

  @Override
  public ExecutionStatus configure(LoggerContext context) {
    if (System.getProperty("logback.configurationFile") != null) {
      return ExecutionStatus.INVOKE_NEXT_IF_ANY;
    }
    LayoutWrappingEncoder<ILoggingEvent> encoder = new LayoutWrappingEncoder<>();
    encoder.setCharset(StandardCharsets.UTF_8);
    encoder.setLayout(new Line(context.getLogger(OURS)));
    ConsoleAppender<ILoggingEvent> console = new ConsoleAppender<>();
    console.setContext(context);
    console.setTarget("System.err");
    console.setEncoder(encoder);
    console.start();
    Logger root = context.getLogger(Logger.ROOT_LOGGER_NAME);
    root.addAppender(console);
    root.setLevel(Level.OFF);
    context.getLogger(OURS).setLevel(Level.INFO);
    return ExecutionStatus.DO_NOT_INVOKE_NEXT_IF_ANY;
  }

  /** Adds Kafka's warnings, our debug messages, and stack traces. */
  static void verbose() {
    ((Logger) LoggerFactory.getLogger(Logger.ROOT_LOGGER_NAME)).setLevel(Level.WARN);
    ((Logger) LoggerFactory.getLogger(OURS)).setLevel(Level.DEBUG);
  }

  private static final class Line extends LayoutBase<ILoggingEvent> {
    private final Logger ours;

    Line(Logger ours) {
      this.ours = ours;
    }

    @Override
    public String doLayout(ILoggingEvent event) {
      String prefix =
          switch (event.getLevel().toInt()) {
            case Level.ERROR_INT -> "error: ";
            case Level.WARN_INT -> "warning: ";
            default -> "";
          };
      String line = prefix + Printable.of(event.getFormattedMessage(), '?') + "\n";
      boolean trace = event.getThrowableProxy() != null && ours.isDebugEnabled();
      return trace ? line + frames(event.getThrowableProxy()) : line;
    }

    /** A stack trace without its messages, which may quote a password or a line of a log. */
    private static String frames(IThrowableProxy error) {
      StringBuilder text = new StringBuilder();
      for (IThrowableProxy cause = error; cause != null; cause = cause.getCause()) {
        text.append(cause.getClassName()).append('\n');
        Arrays.stream(cause.getStackTraceElementProxyArray())
            .forEach(frame -> text.append('\t').append(frame).append('\n'));
      }
      return text.toString();
    }
  }
}
