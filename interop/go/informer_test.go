package interop

import (
	"fmt"
	"net/http"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/features"
	featuretesting "k8s.io/client-go/features/testing"
	informers "k8s.io/client-go/informers/apps/v1"
	"k8s.io/client-go/tools/cache"
)

// reads reports each GET, since client-go falls back to JSON and to a plain list without a word.
type reads struct {
	next http.RoundTripper
	seen chan<- string
}

func (r reads) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := r.next.RoundTrip(request)
	if err == nil && request.Method == http.MethodGet {
		streaming := request.URL.Query().Has("sendInitialEvents")
		r.seen <- fmt.Sprintf("streaming=%t %s", streaming, response.Header.Get("Content-Type"))
	}
	return response, err
}

func TestAnInformerFollowsChangesOverProtobuf(t *testing.T) {
	const protobuf = "application/vnd.kubernetes.protobuf"
	for streaming, requests := range map[bool][]string{
		false: {"streaming=false " + protobuf, "streaming=false " + protobuf + ";stream=watch"},
		true:  {"streaming=true " + protobuf + ";stream=watch"},
	} {
		t.Run(fmt.Sprintf("streaming=%t", streaming), func(t *testing.T) {
			featuretesting.SetFeatureDuringTest(t, features.WatchListClient, streaming)
			followChanges(t, requests)
		})
	}
}

func followChanges(t *testing.T, wantedRequests []string) {
	ctx, requests, events := t.Context(), make(chan string, 100), make(chan string, 100)
	client, namespace := connect(t, func(next http.RoundTripper) http.RoundTripper { return reads{next, requests} })
	deployments := client.AppsV1().Deployments(namespace)
	_, err := deployments.Create(ctx, deployment("early"), metav1.CreateOptions{})
	check(t, err)

	informer := informers.NewDeploymentInformer(client, namespace, 0, cache.Indexers{})
	report := func(what string, object any) {
		seen := object.(*appsv1.Deployment)
		events <- fmt.Sprint(what, " ", seen.Name, " ", *seen.Spec.Replicas)
	}
	_, err = informer.AddEventHandler(cache.ResourceEventHandlerFuncs{
		AddFunc:    func(object any) { report("added", object) },
		UpdateFunc: func(_, object any) { report("updated", object) },
		DeleteFunc: func(object any) { report("deleted", object) },
	})
	check(t, err)
	go informer.RunWithContext(ctx)
	expect(t, events, "added early 1")

	_, err = deployments.Create(ctx, deployment("late"), metav1.CreateOptions{})
	check(t, err)
	patch := []byte(`{"spec":{"replicas":3}}`)
	scaled, err := deployments.Patch(ctx, "late", types.StrategicMergePatchType, patch, metav1.PatchOptions{})
	check(t, err)
	check(t, deployments.Delete(ctx, "early", metav1.DeleteOptions{}))
	expect(t, events, "added late 1", "updated late 3", "deleted early 1")

	if cached := informer.GetStore().List(); !equality.Semantic.DeepEqual(cached, []any{scaled}) {
		t.Errorf("the cache holds %v, want only %v", cached, scaled)
	}
	expect(t, requests, wantedRequests...)
	if len(requests) > 0 {
		t.Errorf("the informer had to ask again: %s", <-requests)
	}
}

func deployment(name string) *appsv1.Deployment {
	labels := map[string]string{"app": name}
	return &appsv1.Deployment{
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Spec: appsv1.DeploymentSpec{
			Selector: &metav1.LabelSelector{MatchLabels: labels},
			Template: corev1.PodTemplateSpec{
				ObjectMeta: metav1.ObjectMeta{Labels: labels},
				Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "web", Image: "web:1"}}},
			},
		},
	}
}
