// Package interop runs client-go against the server in $KUBECONFIG.
package interop

import (
	"net/http"
	"os"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/clientcmd"
)

const patience = 2 * time.Minute

// newClient gives a client that asks for protobuf.
func newClient(t *testing.T, wrap func(http.RoundTripper) http.RoundTripper) kubernetes.Interface {
	t.Helper()
	kubeconfig, err := os.ReadFile(os.Getenv("KUBECONFIG"))
	check(t, err)
	config, err := clientcmd.RESTConfigFromKubeConfig(kubeconfig)
	check(t, err)
	config.ContentType, config.QPS, config.WrapTransport = runtime.ContentTypeProtobuf, -1, wrap
	client, err := kubernetes.NewForConfig(config)
	check(t, err)
	return client
}

// connect gives a new client and a new namespace.
func connect(t *testing.T, wrap func(http.RoundTripper) http.RoundTripper) (kubernetes.Interface, string) {
	t.Helper()
	client := newClient(t, wrap)
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{GenerateName: "go-"}}
	namespace, err := client.CoreV1().Namespaces().Create(t.Context(), namespace, metav1.CreateOptions{})
	check(t, err)
	return client, namespace.Name
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// expect fails unless the next events are the wanted ones, in order.
func expect(t *testing.T, events <-chan string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		select {
		case got := <-events:
			if got != want {
				t.Fatalf("got %q, want %q", got, want)
			}
		case <-time.After(patience):
			t.Fatalf("%q did not happen", want)
		}
	}
}
