package interop

import (
	"context"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/leaderelection"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
)

func TestOneCandidateLeadsUntilItResigns(t *testing.T) {
	client, namespace := connect(t, nil)
	events := make(chan string, 100)
	campaign := func(name string) (resign context.CancelFunc) {
		ctx, resign := context.WithCancel(t.Context())
		go leaderelection.RunOrDie(ctx, leaderelection.LeaderElectionConfig{
			Lock: &resourcelock.LeaseLock{
				LeaseMeta:  metav1.ObjectMeta{Namespace: namespace, Name: "lock"},
				Client:     client.CoordinationV1(),
				LockConfig: resourcelock.ResourceLockConfig{Identity: name},
			},
			// Resigning in the middle of a renewal can lose the release. The lease then has to run out.
			LeaseDuration:   patience / 2,
			RenewDeadline:   patience / 3,
			RetryPeriod:     time.Second,
			ReleaseOnCancel: true,
			Callbacks: leaderelection.LeaderCallbacks{
				OnStartedLeading: func(context.Context) { events <- name + " leads" },
				OnStoppedLeading: func() {},
				OnNewLeader: func(leader string) {
					if name == "second" && leader == "first" {
						events <- "second follows first"
					}
				},
			},
		})
		return resign
	}

	resign := campaign("first")
	expect(t, events, "first leads")
	campaign("second")
	expect(t, events, "second follows first")
	resign()
	expect(t, events, "second leads")

	lease, err := client.CoordinationV1().Leases(namespace).Get(t.Context(), "lock", metav1.GetOptions{})
	check(t, err)
	if *lease.Spec.HolderIdentity != "second" || *lease.Spec.LeaseTransitions != 1 {
		t.Errorf("the lease is %v, want it handed over once, to second", lease.Spec)
	}
}
