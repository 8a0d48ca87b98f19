//! What this process calls itself in Leases and Events.

/// In a Pod, the Pod's name.
pub(crate) fn host() -> String {
    std::env::var("HOSTNAME").ok().filter(|host| !host.is_empty()).unwrap_or_else(|| "skeg".into())
}

pub(crate) fn unique() -> String {
    format!("{}_{}", host(), uuid::Uuid::new_v4())
}
