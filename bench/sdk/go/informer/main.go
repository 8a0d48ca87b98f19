// This program runs client-go's shared informer. It mirrors ../../src/runtime/informers.rs.
package main

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	coreclient "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/tools/cache"

	"skeg/bench/job"
	"skeg/bench/widget"
)

type task struct {
	Kind, Namespace string
	Objects, Events int
}

type source[L any] interface {
	List(context.Context, metav1.ListOptions) (L, error)
	Watch(context.Context, metav1.ListOptions) (watch.Interface, error)
}

type object interface {
	metav1.Object
	runtime.Object
}

func main() {
	var task task
	config := job.Read(&task, &task.Kind)
	if task.Kind == "Pod" {
		measure(job.Must(coreclient.NewForConfig(config)).Pods(task.Namespace), task, &corev1.Pod{}, job.PodMarker)
	} else {
		measure(widget.Client(config, task.Namespace), task, &widget.Widget{}, (*widget.Widget).Marker)
	}
}

func measure[L runtime.Object, K object](api source[L], task task, example K, marker func(K) string) {
	var meter job.Meter
	meter.Start()
	informer := cache.NewSharedIndexInformer(&cache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
			return api.List(ctx, options)
		},
		WatchFuncWithContext: api.Watch,
	}, example, 0, cache.Indexers{})
	job.Check(informer.SetTransform(func(item any) (any, error) {
		item.(K).SetManagedFields(nil)
		return item, nil
	}))
	// The handler runs on one goroutine, so it takes the measurements itself.
	job.Must(informer.AddEventHandler(cache.ResourceEventHandlerFuncs{
		AddFunc: func(item any) {
			if meter.Add(item.(K), "") < task.Objects {
				return
			}
			meter.Report()
			for _, item := range informer.GetStore().List() {
				meter.Add(item.(K), marker(item.(K)))
			}
			meter.Report()
			for number := range task.Objects {
				item, _, _ := informer.GetStore().GetByKey(task.Namespace + "/" + job.Name(number))
				meter.Add(item.(K), marker(item.(K)))
			}
			meter.Report()
		},
		UpdateFunc: func(_, item any) {
			if meter.Add(item.(K), "") == task.Events {
				meter.Report()
			}
		},
	}))
	informer.Run(nil)
}
