import io.kubernetes.client.extended.controller.Controller;
import io.kubernetes.client.extended.controller.builder.ControllerBuilder;
import io.kubernetes.client.extended.controller.reconciler.Request;
import io.kubernetes.client.extended.controller.reconciler.Result;
import io.kubernetes.client.informer.SharedIndexInformer;
import io.kubernetes.client.informer.SharedInformerFactory;
import io.kubernetes.client.informer.cache.Lister;
import io.kubernetes.client.openapi.ApiClient;
import io.kubernetes.client.openapi.ApiException;
import io.kubernetes.client.openapi.apis.CoreV1Api;
import io.kubernetes.client.openapi.models.V1ConfigMap;
import io.kubernetes.client.openapi.models.V1ConfigMapList;
import io.kubernetes.client.openapi.models.V1Namespace;
import io.kubernetes.client.openapi.models.V1ObjectMeta;
import io.kubernetes.client.util.Config;
import io.kubernetes.client.util.generic.GenericKubernetesApi;
import io.kubernetes.client.util.wait.Wait;
import java.time.Duration;
import java.util.Map;
import java.util.function.Supplier;

/** A controller on the official Java client, which copies each ConfigMap's "question" to its "answer". */
public final class OfficialClient {
  private static final String NAMESPACE = "java";

  private final CoreV1Api core;
  private final SharedInformerFactory factory;
  private final SharedIndexInformer<V1ConfigMap> informer;
  private final Lister<V1ConfigMap> lister;

  private OfficialClient(ApiClient client) {
    core = new CoreV1Api(client);
    factory = new SharedInformerFactory(client);
    var maps = new GenericKubernetesApi<>(V1ConfigMap.class, V1ConfigMapList.class, "", "v1", "configmaps", client);
    informer = factory.sharedIndexInformerFor(maps, V1ConfigMap.class, 0, NAMESPACE);
    lister = new Lister<>(informer.getIndexer(), NAMESPACE);
  }

  public static void main(String[] arguments) {
    // The client's threads would keep the JVM alive.
    try {
      new OfficialClient(Config.fromConfig(arguments[0]).setReadTimeout(0)).check();
      System.exit(0);
    } catch (Throwable failure) {
      failure.printStackTrace();
      System.exit(1);
    }
  }

  private void check() throws ApiException {
    core.createNamespace(new V1Namespace().metadata(new V1ObjectMeta().name(NAMESPACE))).execute();
    core.createNamespacedConfigMap(NAMESPACE, asking("listed", "one")).execute();

    Controller controller = ControllerBuilder.defaultBuilder(factory)
        .watch(queue -> ControllerBuilder.controllerWatchBuilder(V1ConfigMap.class, queue).build())
        .withReconciler(this::reconcile)
        .withReadyFunc(informer::hasSynced)
        .withReadyTimeout(Duration.ofMinutes(2))
        .build();
    factory.startAllRegisteredInformers();
    new Thread(controller).start();
    await("a listed object is reconciled", () -> answers("listed", "one"));

    core.createNamespacedConfigMap(NAMESPACE, asking("watched", "two")).execute();
    await("a new object is reconciled", () -> answers("watched", "two"));

    core.replaceNamespacedConfigMap("listed", NAMESPACE, asking("listed", "three")).execute();
    await("a changed object is reconciled", () -> answers("listed", "three"));

    core.deleteNamespacedConfigMap("watched", NAMESPACE).execute();
    await("a deleted object leaves the lister", () -> lister.get("watched") == null);
  }

  private Result reconcile(Request request) {
    V1ConfigMap cached = lister.get(request.getName());
    String question = cached == null ? null : cached.getData().get("question");
    if (question == null || answers(request.getName(), question)) {
      return new Result(false);
    }
    var answered = new V1ConfigMap().metadata(cached.getMetadata());
    answered.data(Map.of("question", question, "answer", question));
    try {
      core.replaceNamespacedConfigMap(request.getName(), NAMESPACE, answered).execute();
      return new Result(false);
    } catch (ApiException refusal) {
      System.err.println(refusal.getMessage());
      return new Result(true);
    }
  }

  private boolean answers(String name, String answer) {
    V1ConfigMap cached = lister.get(name);
    return cached != null && answer.equals(cached.getData().get("answer"));
  }

  private static V1ConfigMap asking(String name, String question) {
    return new V1ConfigMap().metadata(new V1ObjectMeta().name(name)).data(Map.of("question", question));
  }

  private static void await(String promise, Supplier<Boolean> condition) {
    if (!Wait.poll(Duration.ofMillis(50), Duration.ofMinutes(2), condition)) {
      throw new AssertionError("not so: " + promise);
    }
    System.out.println(promise);
  }
}
