// Package widget has the custom resource of ../../src/objects.rs.
package widget

import (
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/client-go/gentype"
	"k8s.io/client-go/rest"

	"skeg/bench/job"
)

type Widget struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              WidgetSpec `json:"spec"`
}

type WidgetSpec struct {
	Replicas int32  `json:"replicas"`
	Parts    []Part `json:"parts"`
}

type Part struct {
	Name     string            `json:"name"`
	Image    string            `json:"image"`
	Enabled  bool              `json:"enabled"`
	Ports    []int32           `json:"ports"`
	Settings map[string]string `json:"settings"`
}

type WidgetList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata"`
	Items           []Widget `json:"items"`
}

// Marker is a field near the end, which shows that a client decoded that far.
func (w *Widget) Marker() string {
	return w.Spec.Parts[len(w.Spec.Parts)-1].Image
}

func (w *Widget) DeepCopyObject() runtime.Object {
	parts := slices.Clone(w.Spec.Parts)
	for index, part := range parts {
		parts[index].Ports, parts[index].Settings = slices.Clone(part.Ports), maps.Clone(part.Settings)
	}
	return &Widget{w.TypeMeta, *w.ObjectMeta.DeepCopy(), WidgetSpec{w.Spec.Replicas, parts}}
}

func (l *WidgetList) DeepCopyObject() runtime.Object {
	items := make([]Widget, len(l.Items))
	for index := range items {
		items[index] = *l.Items[index].DeepCopyObject().(*Widget)
	}
	return &WidgetList{l.TypeMeta, *l.ListMeta.DeepCopy(), items}
}

var version = schema.GroupVersion{Group: "bench.example.com", Version: "v1"}

// AddToScheme registers the kind and its list.
func AddToScheme(scheme *runtime.Scheme) {
	scheme.AddKnownTypes(version, &Widget{}, &WidgetList{})
	metav1.AddToGroupVersion(scheme, version)
}

// Client is what client-gen would generate.
func Client(config *rest.Config, namespace string) *gentype.ClientWithList[*Widget, *WidgetList] {
	scheme := runtime.NewScheme()
	AddToScheme(scheme)
	config.GroupVersion, config.APIPath = &version, "/apis"
	config.NegotiatedSerializer = serializer.NewCodecFactory(scheme).WithoutConversion()
	return gentype.NewClientWithList("widgets", job.Must(rest.RESTClientFor(config)), runtime.NewParameterCodec(scheme),
		namespace, func() *Widget { return &Widget{} }, func() *WidgetList { return &WidgetList{} })
}
