package main

import (
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/client-go/gentype"
	"k8s.io/client-go/rest"
)

// Widget is the custom resource of ../src/objects.rs.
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

// widgets is the client that client-gen would generate.
func widgets(config *rest.Config, namespace string) verbs[*Widget, *WidgetList] {
	version, scheme := schema.GroupVersion{Group: "bench.example.com", Version: "v1"}, runtime.NewScheme()
	scheme.AddKnownTypes(version, &Widget{}, &WidgetList{})
	metav1.AddToGroupVersion(scheme, version)
	config.GroupVersion, config.APIPath = &version, "/apis"
	config.NegotiatedSerializer = serializer.NewCodecFactory(scheme).WithoutConversion()
	return gentype.NewClientWithList("widgets", must(rest.RESTClientFor(config)), runtime.NewParameterCodec(scheme),
		namespace, func() *Widget { return &Widget{} }, func() *WidgetList { return &WidgetList{} })
}
