// Startup times the start and stop of an envtest.Environment with CRDs, on the real binaries and on skeg.
// It then starts sixteen on skeg at once.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"slices"
	"syscall"
	"time"

	"github.com/go-logr/logr"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	controllerlog "sigs.k8s.io/controller-runtime/pkg/log"
)

const together = 16

var (
	crds     = flag.String("crds", "", "the folder of CRDs to install")
	realPath = flag.String("real", "", "the folder of the real binaries")
	skegPath = flag.String("skeg", "", "the folder that skeg envtest printed; without it only the real binaries run")
	rounds   = flag.Int("rounds", 5, "how many times to start each")
)

func main() {
	flag.Parse()
	controllerlog.SetLogger(logr.Discard())
	slow := median("real", *realPath)
	if *skegPath == "" {
		fmt.Printf("median %d ms\n", slow.Milliseconds())
		return
	}
	fast := median("skeg", *skegPath)
	fmt.Printf("skeg is %.1f times as fast\n", slow.Seconds()/fast.Seconds())

	began, results := time.Now(), make(chan error)
	environments := make([]*envtest.Environment, together)
	for i := range environments {
		environments[i] = environment()
		go func() {
			_, err := environments[i].Start()
			results <- err
		}()
	}
	var failures error
	for range environments {
		failures = errors.Join(failures, <-results)
	}
	took := time.Since(began)
	for _, started := range environments {
		failures = errors.Join(failures, started.Stop())
	}
	check(failures)
	fmt.Printf("%d at once started on skeg in %d ms\n", together, took.Milliseconds())
}

// median also makes assets the binaries of all later environments.
func median(name, assets string) time.Duration {
	check(os.Setenv("KUBEBUILDER_ASSETS", assets))
	var times []time.Duration
	for range *rounds {
		own, servers := cpu(syscall.RUSAGE_SELF), cpu(syscall.RUSAGE_CHILDREN)
		began, measured := time.Now(), environment()
		_, err := measured.Start()
		started := time.Since(began)
		check(errors.Join(err, measured.Stop()))
		took := time.Since(began)
		fmt.Printf("%s: %d CRDs, start %d ms, stop %d ms; CPU: envtest itself %d ms, servers %d ms\n",
			name, len(measured.CRDs), started.Milliseconds(), (took - started).Milliseconds(),
			cpu(syscall.RUSAGE_SELF)-own, cpu(syscall.RUSAGE_CHILDREN)-servers)
		times = append(times, took)
	}
	slices.Sort(times)
	return times[len(times)/2]
}

// cpu is in milliseconds. Children count once they have exited.
func cpu(who int) int64 {
	var usage syscall.Rusage
	check(syscall.Getrusage(who, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano()).Milliseconds()
}

func environment() *envtest.Environment {
	return &envtest.Environment{CRDDirectoryPaths: []string{*crds}, ErrorIfCRDPathMissing: true}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
