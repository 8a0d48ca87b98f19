//! Mistakes in the names of a kind.

use skeg::CustomResource;

#[derive(CustomResource)]
#[skeg(group = "example", version = "v1", kind = "Net")]
//^ "example" is not a valid group: must be a domain with at least one dot
struct BareGroup;

#[derive(CustomResource)]
#[skeg(group = "Example.com", version = "v1", kind = "Net")]
//^ "Example.com" is not a valid group: a lowercase RFC 1123 subdomain
struct CapitalGroup;

#[derive(CustomResource)]
#[skeg(group = "example.com", version = "1.0", kind = "Net")]
//^ "1.0" is not a valid version: a DNS-1035 label
struct NumericVersion;

#[derive(CustomResource)]
#[skeg(group = "example.com", version = "v1", kind = "My_Net")]
//^ "My_Net" is not a valid kind: a DNS-1035 label
struct Underscore;

#[derive(CustomResource)]
#[skeg(group = "example.com", version = "v1", kind = "")]
//^ "" is not a valid kind
struct EmptyKind;

#[derive(CustomResource)]
#[skeg(group = "example.com", version = "v1", kind = "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa")]
//^ "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa" is not a valid kind: must be no more than 59
struct LongKind;

#[derive(CustomResource)]
#[skeg(group = "example.com", version = "v1", kind = "My-Net")]
//^ this kind is not a Rust name: name the type of the whole object with `root = ".."`
struct Hyphen;

#[derive(CustomResource)]
#[skeg(group = "example.com", version = "v1", kind = "Net")]
//^ `Net` is the spec: rename it `NetSpec`, or name the type of the whole object with `root = ".."`
struct Net;

#[derive(CustomResource)]
#[skeg(group = "k8s.io", version = "v1", kind = "Net")]
//^ this group belongs to the Kubernetes project: use a domain of your own, or give `annotation("api-approved.kubernetes.io" = ..)`
struct Protected;

#[derive(CustomResource)]
#[skeg(group = "net.kubernetes.io", version = "v1", kind = "Net")]
//^ this group belongs to the Kubernetes project: use a domain of your own, or give `annotation("api-approved.kubernetes.io" = ..)`
struct ProtectedWithin;

#[derive(CustomResource)]
#[skeg(group = "a.k8s.io", version = "v1", kind = "Net")]
#[skeg(annotation("api-approved.kubernetes.io" = "yes"))]
//^ this group belongs to the Kubernetes project
struct BadApproval;

#[derive(CustomResource)]
struct Nameless;
//^ a custom resource needs `#[skeg(group = "..")]`

#[derive(CustomResource)]
struct Generic<T>(T);
//^ a CRD has one schema, so its spec cannot be generic
