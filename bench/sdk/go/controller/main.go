// This program runs a controller with controller-runtime. It mirrors ../../src/runtime/controllers.rs.
package main

import (
	"context"
	"fmt"
	"sync"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	metrics "sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"skeg/bench/job"
	"skeg/bench/widget"
)

type task struct {
	Kind, Namespace, Stamp string
	Objects, Workers       int
}

func main() {
	var task task
	config := job.Read(&task, &task.Kind)
	ctrl.SetLogger(logr.Discard())
	widget.AddToScheme(scheme.Scheme)
	if task.Kind == "Pod" {
		measure(config, task, &corev1.Pod{}, job.PodMarker)
	} else {
		measure(config, task, &widget.Widget{}, (*widget.Widget).Marker)
	}
}

func measure[K client.Object](config *rest.Config, task task, example K, marker func(K) string) {
	var meter job.Meter
	var counting sync.Mutex
	meter.Start()
	manager := job.Must(ctrl.NewManager(config, ctrl.Options{
		Metrics: metrics.Options{BindAddress: "0"},
		Cache: cache.Options{
			DefaultNamespaces: map[string]cache.Config{task.Namespace: {}},
			DefaultTransform:  cache.TransformStripManagedFields(),
		},
	}))
	api := manager.GetClient()
	patch := client.RawPatch(types.MergePatchType, fmt.Appendf(nil, `{"metadata":{"annotations":{"stamp":%q}}}`, task.Stamp))
	reconciler := reconcile.AsReconciler(api, reconcileFunc[K](func(ctx context.Context, object K) error {
		if object.GetAnnotations()["stamp"] != task.Stamp {
			return api.Patch(ctx, object, patch)
		}
		counting.Lock()
		defer counting.Unlock()
		if meter.Add(object, marker(object)) == task.Objects {
			meter.Report()
		}
		return nil
	}))
	options := controller.Options{MaxConcurrentReconciles: task.Workers}
	job.Check(ctrl.NewControllerManagedBy(manager).For(example).WithOptions(options).Complete(reconciler))
	job.Check(manager.Start(context.Background()))
}

type reconcileFunc[K client.Object] func(context.Context, K) error

func (f reconcileFunc[K]) Reconcile(ctx context.Context, object K) (reconcile.Result, error) {
	return reconcile.Result{}, f(ctx, object)
}
