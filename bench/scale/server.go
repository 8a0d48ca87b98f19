package main

import (
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// server is a skeg process with its defaults: TLS, RBAC, admission, the controllers and fsync.
type server struct {
	process *exec.Cmd
	exited  chan struct{}
	url     string
	token   string
	roots   *x509.CertPool
	writer  *http.Client
}

// start returns once /readyz passes.
func start(binary, folder string) (*server, error) {
	data, tokens := filepath.Join(folder, "data"), filepath.Join(folder, "tokens.csv")
	s := &server{exited: make(chan struct{}), token: rand.Text(), roots: x509.NewCertPool()}
	if err := os.WriteFile(tokens, []byte(s.token+",scale,scale,system:masters\n"), 0o600); err != nil {
		return nil, err
	}
	kubeconfig := filepath.Join(folder, rand.Text())
	s.process = exec.Command(binary, "serve", "--data-dir", data, "--secure-port", "0",
		"--token-auth-file", tokens, "--write-kubeconfig", kubeconfig)
	s.process.Stderr = os.Stderr
	if err := s.process.Start(); err != nil {
		return nil, err
	}
	go func() {
		s.process.Wait()
		close(s.exited)
	}()
	for {
		problem := s.probe(kubeconfig, filepath.Join(data, "ca.crt"))
		if problem == nil {
			return s, nil
		}
		select {
		case <-s.exited:
			return nil, fmt.Errorf("the server exited before it was ready: %w", problem)
		case <-time.After(5 * time.Millisecond):
		}
	}
}

func (s *server) probe(kubeconfig, authority string) error {
	config, configErr := os.ReadFile(kubeconfig)
	certificate, certificateErr := os.ReadFile(authority)
	if err := errors.Join(configErr, certificateErr); err != nil {
		return err
	}
	s.url = regexp.MustCompile(`https://[0-9.:]+`).FindString(string(config))
	s.roots.AppendCertsFromPEM(certificate)
	s.writer = s.connection()
	_, err := s.send("GET", "/readyz", "")
	return err
}

// connection makes a client that shares nothing, as each kubelet and operator is.
func (s *server) connection() *http.Client {
	transport := &http.Transport{TLSClientConfig: &tls.Config{RootCAs: s.roots}, ForceAttemptHTTP2: true}
	transport.DisableCompression = true
	return &http.Client{Transport: transport}
}

func (s *server) open(client *http.Client, method, path, body string) (io.ReadCloser, error) {
	request, err := http.NewRequest(method, s.url+path, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+s.token)
	if method == "PATCH" {
		request.Header.Set("Content-Type", "application/merge-patch+json")
	}
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode >= 300 {
		defer response.Body.Close()
		status, _ := io.ReadAll(response.Body)
		return nil, fmt.Errorf("%s %s: %s", method, path, status)
	}
	return response.Body, nil
}

func (s *server) send(method, path, body string) ([]byte, error) {
	reply, err := s.open(s.writer, method, path, body)
	if err != nil {
		return nil, err
	}
	defer reply.Close()
	return io.ReadAll(reply)
}

func (s *server) kill() {
	s.process.Process.Kill()
	<-s.exited
}

// cpu is the time that all threads have had. Linux counts it in hundredths of a second.
func (s *server) cpu() time.Duration {
	return time.Duration(s.statistic(14)+s.statistic(15)) * 10 * time.Millisecond
}

func (s *server) residentMiB() float64 {
	return float64(s.statistic(24)*os.Getpagesize()) / (1 << 20)
}

// statistic reads the field that proc_pid_stat(5) gives this number, or 0 if the process has gone.
func (s *server) statistic(number int) int {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", s.process.Process.Pid))
	if err != nil {
		return 0
	}
	afterName := strings.Fields(string(stat[strings.LastIndex(string(stat), ")")+1:]))
	value, _ := strconv.Atoi(afterName[number-3])
	return value
}
