// Package job mirrors ../../src/job.rs: what a program is asked to do, and what it answers.
package job

import (
	"encoding/json"
	"log"
	"os"
	"runtime"
	"strconv"
	"syscall"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	apiruntime "k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
)

// Read fills the job from the command line, and returns the configuration for its kind.
func Read(job any, kind *string) *rest.Config {
	if len(os.Args) != 3 {
		log.Fatalf("usage: %s KUBECONFIG JOB", os.Args[0])
	}
	// Idle threads would spin, and the Rust programs have one thread too.
	runtime.GOMAXPROCS(1)
	Check(json.Unmarshal([]byte(os.Args[2]), job))
	config := Must(clientcmd.BuildConfigFromFlags("", os.Args[1]))
	config.QPS = -1
	// Neither Rust client asks for gzip on loopback.
	config.DisableCompression = true
	if *kind == "Pod" {
		config.ContentType = apiruntime.ContentTypeProtobuf
	}
	return config
}

// Meter counts objects and CPU time for one outcome after another.
type Meter struct {
	start int64
	tally tally
}

type tally struct {
	Objects  int    `json:"objects"`
	Managed  int    `json:"managed"`
	Checksum uint32 `json:"checksum"`
}

// Start forgets the time that has been used so far.
func (m *Meter) Start() {
	m.start = cpuTime()
}

// Add counts an object, and returns how many have been counted.
func (m *Meter) Add(object metav1.Object, marker string) int {
	var hash uint32
	for _, text := range [...]string{object.GetName(), marker} {
		for _, b := range []byte(text) {
			hash = hash*31 + uint32(b)
		}
	}
	m.tally.Objects++
	m.tally.Managed += min(len(object.GetManagedFields()), 1)
	m.tally.Checksum += hash
	return m.tally.Objects
}

// Report prints an outcome, and begins the next.
func (m *Meter) Report() {
	Check(json.NewEncoder(os.Stdout).Encode(map[string]any{"nanoseconds": cpuTime() - m.start, "tally": m.tally}))
	*m = Meter{start: cpuTime()}
}

func cpuTime() int64 {
	var usage syscall.Rusage
	Check(syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return usage.Utime.Nano() + usage.Stime.Nano()
}

// Name is the name of a numbered object.
func Name(number int) string {
	return "object-" + strconv.Itoa(number)
}

// PodMarker is a field near the end, which shows that a client decoded that far.
func PodMarker(pod *corev1.Pod) string {
	return pod.Spec.Containers[len(pod.Spec.Containers)-1].Image
}

// Must ends the program on an error.
func Must[T any](value T, err error) T {
	Check(err)
	return value
}

// Check ends the program on an error.
func Check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
