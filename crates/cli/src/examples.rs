//! The end of each command's help.

pub(crate) const SKEG: &str = "\
Examples:
  skeg serve         # run a server, with its data in ./.skeg
  skeg help serve    # the flags and examples of one command";

pub(crate) const SERVE: &str = "\
Examples:
  skeg serve                                # keep the data in ./.skeg
  export KUBECONFIG=$PWD/.skeg/kubeconfig   # then, for kubectl

  skeg serve --in-memory --secure-port=0    # keep no objects, and take any free port
  skeg serve --etcd-servers=http://127.0.0.1:2379";

pub(crate) const SNAPSHOT: &str = "\
Examples:
  skeg snapshot save backup.skeg --kubeconfig .skeg/kubeconfig
  skeg snapshot restore backup.skeg --data-dir restored";

pub(crate) const SAVE: &str = "\
Examples:
  skeg snapshot save backup.skeg    # from the server that kubectl would use
  skeg snapshot save backup.skeg --kubeconfig .skeg/kubeconfig";

pub(crate) const RESTORE: &str = "\
Examples:
  skeg snapshot restore backup.skeg --data-dir restored
  skeg snapshot restore backup.skeg --etcd-servers=http://127.0.0.1:2379";

pub(crate) const ENVTEST: &str = "\
Examples:
  KUBEBUILDER_ASSETS=$(skeg envtest bin/envtest) go test ./...    # controller-runtime
  KUBE_API_TEST_DIR=$(skeg envtest target/envtest) mvn test       # fabric8";

pub(crate) const TYPES: &str = "\
Examples:
  skeg gen types crds/*.yaml > src/crds.rs
  skeg gen types crds/*.yaml --check src/crds.rs
  kubectl get crd -o yaml | skeg gen types - > src/crds.rs";

pub(crate) const NEW: &str = "\
Examples:
  skeg new dns-operator --group example.com --kind DNSPolicy --sdk ~/src/skeg
  skeg new dns-operator --group example.com --kind DNSPolicy --sdk https://HOST/skeg.git";

pub(crate) const COMPLETIONS: &str = "\
Examples:
  source <(skeg completions bash)    # in ~/.bashrc
  source <(skeg completions zsh)     # in ~/.zshrc, after compinit
  skeg completions fish > ~/.config/fish/completions/skeg.fish";
