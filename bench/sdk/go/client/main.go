// This program does one job with client-go's typed client. It mirrors ../../src/worker.rs.
package main

import (
	"context"
	"encoding/json"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	coreclient "k8s.io/client-go/kubernetes/typed/core/v1"

	"skeg/bench/job"
	"skeg/bench/widget"
)

type task struct {
	Kind, Verb, Namespace string
	Objects, Passes       int
	Template              json.RawMessage
}

// verbs is the part of a generated client that is measured.
type verbs[K, L any] interface {
	Get(context.Context, string, metav1.GetOptions) (K, error)
	Create(context.Context, K, metav1.CreateOptions) (K, error)
	List(context.Context, metav1.ListOptions) (L, error)
	Watch(context.Context, metav1.ListOptions) (watch.Interface, error)
}

func main() {
	var task task
	config := job.Read(&task, &task.Kind)
	if task.Kind == "Pod" {
		measure(job.Must(coreclient.NewForConfig(config)).Pods(task.Namespace), task,
			func(list *corev1.PodList) []corev1.Pod { return list.Items }, job.PodMarker)
	} else {
		measure(widget.Client(config, task.Namespace), task,
			func(list *widget.WidgetList) []widget.Widget { return list.Items }, (*widget.Widget).Marker)
	}
}

func measure[T, L any, K interface {
	*T
	metav1.Object
}](api verbs[K, L], task task, items func(L) []T, marker func(K) string) {
	ctx, template := context.Background(), K(new(T))
	job.Check(json.Unmarshal(task.Template, template))
	var meter job.Meter
	count := func(object K) { meter.Add(object, marker(object)) }
	for pass := range task.Passes + 1 {
		switch task.Verb {
		case "Get":
			for number := range task.Objects {
				count(job.Must(api.Get(ctx, job.Name(number), metav1.GetOptions{})))
			}
		case "Create":
			for number := range task.Objects {
				template.SetName(job.Name(pass*task.Objects + number))
				count(job.Must(api.Create(ctx, template, metav1.CreateOptions{})))
			}
		case "List":
			list := items(job.Must(api.List(ctx, metav1.ListOptions{})))
			for index := range list {
				count(&list[index])
			}
		case "Watch":
			events := job.Must(api.Watch(ctx, metav1.ListOptions{ResourceVersion: "0"}))
			for range task.Objects {
				count(any((<-events.ResultChan()).Object).(K))
			}
			events.Stop()
		}
		if pass == 0 {
			meter.Start()
		}
	}
	meter.Report()
}
