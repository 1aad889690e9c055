package tokentail.cli.deploy;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static tokentail.cli.deploy.Helm.ADDONS;
import static tokentail.cli.deploy.Helm.CHART;
import static tokentail.cli.deploy.Helm.KAFKA;

import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tokentail.cli.Await;
import tokentail.cli.Tokentail.Result;

@Tag("slow")
class ChartInstallTest {
  @TempDir Path folder;

  @Test
  void installsUpgradesAndUninstalls() throws Exception {
    Helm helm = new Helm(folder);
    try (KubernetesApi api = new KubernetesApi(folder)) {
      api.start();
      api.create(operatorKind("ServiceMonitor", "servicemonitors")).succeeded();
      api.create(operatorKind("PrometheusRule", "prometheusrules")).succeeded();
      Await.until(
          "the operator's kinds",
          () -> api.kubectl("get", "servicemonitors,prometheusrules").status() == 0);

      Result install =
          helm.run("install", "tokentail", CHART, "--create-namespace", helm.values(KAFKA));
      assertTrue(install.succeeded().out().contains("port-forward service/tokentail"));
      createPodOf(api, "daemonset/tokentail-ingest").succeeded();

      String changes =
          """
          kafka:
            bootstrapServers: kafka.test:9093
            existingSecret: kafka-client
            plugins: {initContainers: [{name: iam, image: jars, command: [cp, /iam.jar, /plugins]}]}
          ingest:
            extraHostPaths: [{path: /data/results}]
            javaOpts: -Xmx300m
            podSecurityContext: {seLinuxOptions: {type: container_logreader_t}}
          exporter: {replicas: 3}
          """;
      Result upgrade = helm.run("upgrade", "tokentail", CHART, helm.values(changes + ADDONS));
      assertTrue(upgrade.succeeded().out().contains("sidecar.alerts.searchNamespace=observe"));
      assertEquals(2, api.get("daemonset/tokentail-ingest").at("/metadata/generation").asInt());
      assertEquals(3, api.get("deployment/tokentail-exporter").at("/spec/replicas").asInt());
      assertTrue(api.get("prometheusrule/tokentail").toString().contains("LlmThroughputDrop"));

      api.kubectl("label", "namespace/observe", "pod-security.kubernetes.io/enforce=restricted")
          .succeeded();
      Await.until(
          "the agent to be refused",
          () -> createPodOf(api, "daemonset/tokentail-ingest").err().contains("PodSecurity"));
      createPodOf(api, "deployment/tokentail-exporter").succeeded();

      helm.run("upgrade", "tokentail", CHART, helm.values(KAFKA + Helm.TOPICS)).succeeded();
      assertEquals(0, api.get("daemonsets").get("items").size());
      createPodOf(api, "statefulset/tokentail-ingest").succeeded();

      helm.run("uninstall", "tokentail").succeeded();
      assertEquals(0, api.get("statefulsets,deployments,services,configmaps").get("items").size());
    }
  }

  /** Does what the controller would, since some checks apply only to a pod itself. */
  private static Result createPodOf(KubernetesApi api, String workload) throws Exception {
    return api.create(
        "{\"apiVersion\": \"v1\", \"kind\": \"Pod\", \"metadata\": {\"generateName\": \"p-\"}, \"spec\": %s}"
            .formatted(api.get(workload).at("/spec/template/spec")));
  }

  /** Stands in for the Prometheus Operator's definition, without its schema. */
  private static String operatorKind(String kind, String plural) {
    return """
    apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata: {name: %2$s.monitoring.coreos.com}
    spec:
      group: monitoring.coreos.com
      scope: Namespaced
      names: {kind: %1$s, plural: %2$s}
      versions:
        - name: v1
          served: true
          storage: true
          schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
    """
        .formatted(kind, plural);
  }
}
