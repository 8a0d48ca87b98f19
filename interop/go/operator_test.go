package interop

import (
	"bufio"
	"context"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/leaderelection"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
)

// Each side follows the other, and takes over both from one that resigns and from one that vanishes.
func TestTheOperatorSharesALeaseWithClientGo(t *testing.T) {
	binary := os.Getenv("NETWORK_OPERATOR")
	if binary == "" {
		t.Skip("interop/operator runs this")
	}
	client, events := newClient(t, nil), make(chan string, 100)
	campaign := func(resigns bool) (stop context.CancelFunc) {
		ctx, stop := context.WithCancel(t.Context())
		go leaderelection.RunOrDie(ctx, leaderelection.LeaderElectionConfig{
			Lock: &resourcelock.LeaseLock{
				LeaseMeta:  metav1.ObjectMeta{Namespace: "network-system", Name: "network-controller"},
				Client:     client.CoordinationV1(),
				LockConfig: resourcelock.ResourceLockConfig{Identity: "go"},
			},
			LeaseDuration:   10 * time.Second,
			RenewDeadline:   8 * time.Second,
			RetryPeriod:     time.Second,
			ReleaseOnCancel: resigns,
			Callbacks: leaderelection.LeaderCallbacks{
				OnStartedLeading: func(context.Context) { events <- "go leads" },
				OnStoppedLeading: func() {},
				OnNewLeader: func(leader string) {
					if strings.HasPrefix(leader, "rust_") {
						events <- "go follows"
					}
				},
			},
		})
		return stop
	}
	operate := func() *os.Process {
		command := exec.CommandContext(t.Context(), binary)
		command.Env = append(os.Environ(), "HOSTNAME=rust")
		log, err := command.StdoutPipe()
		check(t, err)
		check(t, command.Start())
		go func() {
			for lines := bufio.NewScanner(log); lines.Scan(); {
				if strings.Contains(lines.Text(), "another candidate leads") {
					events <- "rust follows"
				} else if strings.Contains(lines.Text(), "became the leader") {
					events <- "rust leads"
				}
			}
		}()
		return command.Process
	}

	stop := campaign(true)
	expect(t, events, "go leads")
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGKILL} {
		operator := operate()
		expect(t, events, "rust follows")
		stop()
		expect(t, events, "rust leads")
		stop = campaign(false)
		expect(t, events, "go follows")
		check(t, operator.Signal(signal))
		expect(t, events, "go leads")
	}
}
