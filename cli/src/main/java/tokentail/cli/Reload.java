package tokentail.cli;

import static java.util.Objects.requireNonNull;

import io.micrometer.core.instrument.MeterRegistry;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandleProxies;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.ParameterException;
import tokentail.events.Failure;
import tokentail.exporter.Exporter;

/** Makes SIGHUP read the config file again, and apply its objectives, receivers and sources. */
final class Reload {
  private static final Logger LOG = LoggerFactory.getLogger(Reload.class);

  private final DaemonPlan.Maker again;
  private DaemonPlan plan;
  private @Nullable RunningAgent agent;
  private Consumer<DaemonPlan> exporter = any -> {};

  /** From now on SIGHUP does not end the process. */
  Reload(DaemonPlan first, DaemonPlan.Maker again) {
    this.plan = first;
    this.again = again;
    onHangUp(this::reload);
  }

  /** Runs the agent of the latest plan. */
  synchronized RunningAgent startAgent(Kafka kafka, MeterRegistry meters) {
    agent = new RunningAgent(requireNonNull(plan.agent()), kafka, meters);
    return agent;
  }

  /** Gives an exporter the objectives and receivers of the latest plan, and of each later one. */
  synchronized void steer(Exporter target, String pageUrl) {
    exporter =
        now -> {
          target.judgeBy(now.objectives());
          target.notifier().sendTo(now.receivers(), pageUrl);
        };
    exporter.accept(plan);
  }

  private synchronized void reload() {
    try {
      DaemonPlan fresh = again.plan();
      exporter.accept(fresh);
      if (agent != null && (agent.fellBack() || !fresh.hasTheSourcesOf(plan))) {
        agent.replaceWith(requireNonNull(fresh.agent()));
      }
      plan = fresh;
      LOG.info("Reloaded the objectives, receivers and sources. Other options need a restart");
    } catch (ParameterException | Failure e) {
      LOG.error("Not reloaded, so the old settings stay: {}", e.getMessage());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  /**
   * The compiler warns of any direct use of {@code sun.misc.Signal}, though the JDK keeps it for
   * this purpose.
   */
  private static void onHangUp(Runnable action) {
    try {
      Class<?> signal = Class.forName("sun.misc.Signal");
      Class<?> handler = Class.forName("sun.misc.SignalHandler");
      MethodHandle run =
          MethodHandles.publicLookup()
              .findVirtual(Runnable.class, "run", MethodType.methodType(void.class))
              .bindTo(action);
      signal
          .getMethod("handle", signal, handler)
          .invoke(
              null,
              signal.getConstructor(String.class).newInstance("HUP"),
              MethodHandleProxies.asInterfaceInstance(
                  handler, MethodHandles.dropArguments(run, 0, signal)));
    } catch (ReflectiveOperationException e) {
      LOG.debug("this system has no SIGHUP", e);
    }
  }
}
