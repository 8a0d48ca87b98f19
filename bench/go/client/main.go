// This program does one job of the benchmark with client-go. It mirrors ../src/job.rs and ../src/worker.rs.
package main

import (
	"context"
	"encoding/json"
	"log"
	"os"
	"runtime"
	"strconv"
	"syscall"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	apiruntime "k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	coreclient "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/tools/clientcmd"
)

type job struct {
	Kind, Verb, Namespace string
	Objects, Passes       int
	Template              json.RawMessage
}

type outcome struct {
	Nanoseconds int64 `json:"nanoseconds"`
	Tally       tally `json:"tally"`
}

type tally struct {
	Objects  int    `json:"objects"`
	Managed  int    `json:"managed"`
	Checksum uint32 `json:"checksum"`
}

func (t *tally) add(object metav1.Object, marker string) {
	var hash uint32
	for _, text := range [...]string{object.GetName(), marker} {
		for _, b := range []byte(text) {
			hash = hash*31 + uint32(b)
		}
	}
	t.Objects++
	t.Managed += min(len(object.GetManagedFields()), 1)
	t.Checksum += hash
}

// verbs is the part of a generated client that is measured.
type verbs[K, L any] interface {
	Get(context.Context, string, metav1.GetOptions) (K, error)
	Create(context.Context, K, metav1.CreateOptions) (K, error)
	List(context.Context, metav1.ListOptions) (L, error)
	Watch(context.Context, metav1.ListOptions) (watch.Interface, error)
}

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: client-go KUBECONFIG JOB")
	}
	// Idle threads would spin, and the Rust clients have one thread too.
	runtime.GOMAXPROCS(1)
	var job job
	check(json.Unmarshal([]byte(os.Args[2]), &job))
	config := must(clientcmd.BuildConfigFromFlags("", os.Args[1]))
	config.QPS = -1
	// Neither Rust client asks for gzip on loopback.
	config.DisableCompression = true

	var result outcome
	if job.Kind == "Pod" {
		config.ContentType = apiruntime.ContentTypeProtobuf
		result = measure(must(coreclient.NewForConfig(config)).Pods(job.Namespace), job,
			func(list *corev1.PodList) []corev1.Pod { return list.Items },
			func(pod *corev1.Pod) string { return pod.Spec.Containers[len(pod.Spec.Containers)-1].Image })
	} else {
		result = measure(widgets(config, job.Namespace), job,
			func(list *WidgetList) []Widget { return list.Items },
			func(widget *Widget) string { return widget.Spec.Parts[len(widget.Spec.Parts)-1].Image })
	}
	check(json.NewEncoder(os.Stdout).Encode(result))
}

func measure[T, L any, K interface {
	*T
	metav1.Object
}](api verbs[K, L], job job, items func(L) []T, marker func(K) string) outcome {
	ctx, template := context.Background(), K(new(T))
	check(json.Unmarshal(job.Template, template))
	var start int64
	var tally tally
	count := func(object K) { tally.add(object, marker(object)) }
	for pass := range job.Passes + 1 {
		switch job.Verb {
		case "Get":
			for number := range job.Objects {
				count(must(api.Get(ctx, name(number), metav1.GetOptions{})))
			}
		case "Create":
			for number := range job.Objects {
				template.SetName(name(pass*job.Objects + number))
				count(must(api.Create(ctx, template, metav1.CreateOptions{})))
			}
		case "List":
			list := items(must(api.List(ctx, metav1.ListOptions{})))
			for index := range list {
				count(&list[index])
			}
		case "Watch":
			events := must(api.Watch(ctx, metav1.ListOptions{ResourceVersion: "0"}))
			for range job.Objects {
				count(any((<-events.ResultChan()).Object).(K))
			}
			events.Stop()
		}
		if pass == 0 {
			start = cpuTime()
		}
	}
	return outcome{cpuTime() - start, tally}
}

func name(number int) string {
	return "object-" + strconv.Itoa(number)
}

func cpuTime() int64 {
	var usage syscall.Rusage
	check(syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return usage.Utime.Nano() + usage.Stime.Nano()
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
