//! A new operator: the project in `template/`, under other names.

use skeg_core::definition::{self, APPROVAL};
use skeg_core::{Url, Value, names};

use crate::identifier;

const FILES: [(&str, &str); 10] = [
    (".gitignore", "/target\n"),
    ("Cargo.toml", include_str!("../template/Cargo.toml.in")),
    ("README.md", include_str!("../template/README.md")),
    ("deploy/example.yaml", include_str!("../template/deploy/example.yaml")),
    ("deploy/operator.yaml", include_str!("../template/deploy/operator.yaml")),
    ("src/api.rs", include_str!("../template/src/api.rs")),
    ("src/controller.rs", include_str!("../template/src/controller.rs")),
    ("src/lib.rs", include_str!("../template/src/lib.rs")),
    ("src/main.rs", include_str!("../template/src/main.rs")),
    ("tests/operator.rs", include_str!("../template/tests/operator.rs")),
];

/// The crates that the project's code names, and Cargo's folders beside its binary.
const TAKEN_NAMES: &str = "alloc anyhow build core deps examples incremental k8s_openapi proc_macro serde skeg \
                           std test tokio tracing_subscriber";

/// What `src/api.rs` calls other things.
const TAKEN_KINDS: &str = "Condition Deserialize Option Self Serialize String Vec";

/// The operator's namespace is its name and `-system`, and has at most 63 letters.
const MAX_NAME: usize = 56;

/// What a new operator is called, and what it is built on.
#[derive(Clone, Debug)]
pub struct Project {
    /// The name of its package and binary, such as `network-operator`.
    pub name: String,
    /// The API group of its kind, such as `example.com`.
    pub group: String,
    /// Its kind, such as `Network`.
    pub kind: String,
    /// Where Cargo finds the crate `skeg`.
    pub sdk: Sdk,
}

/// A source of the crate `skeg`.
#[derive(Clone, Debug)]
pub enum Sdk {
    /// The folder of that crate.
    Path(String),
    /// The URL of a repository that has it.
    Git(String),
}

/// Why there can be no such project.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ProjectError {
    /// Kubernetes, Cargo or the compiler would refuse a name.
    #[error("{text:?} is not a valid {role}: {problem}")]
    Name {
        /// What it is the name of.
        role: &'static str,
        /// The name.
        text: String,
        /// What is wrong with it.
        problem: String,
    },
    /// The URL of the SDK is malformed. It is left out, since it may hold a secret.
    #[error("the URL of the SDK must look like https://HOST/PATH, ssh://git@HOST/PATH or file:///PATH")]
    Url,
    /// The URL of the SDK has a password.
    #[error("the URL of the SDK has a password, which would end up in Cargo.toml: give it to Git's credential helper")]
    Password,
}

impl Project {
    /// The path and the content of each file.
    pub fn files(&self) -> Result<Vec<(&'static str, String)>, ProjectError> {
        let Self { name, group, kind, sdk } = self;
        let plural = definition::plural(&kind.to_ascii_lowercase());
        check("name", name, package_name)?;
        check("group", group, definition::group)?;
        check("kind", kind, type_name)?;
        check("name of a CRD", &format!("{plural}.{group}"), names::dns_subdomain)?;

        let mut derives = String::from("#[skeg(kind");
        if definition::is_protected(group) {
            derives.insert_str(0, &format!("#[skeg(annotation({APPROVAL:?} = \"unapproved, experimental\"))]\n"));
        }
        let replacements = [
            ("#[skeg(kind", derives),
            ("RUST_VERSION", env!("CARGO_PKG_RUST_VERSION").into()),
            ("SDK", sdk.dependency()?),
            ("Widget", kind.clone()),
            ("group.example", group.clone()),
            ("name = \"widget-operator\"", format!("name = \"{name}\"")),
            ("widget-operator", name.replace('_', "-")),
            ("widget_operator", name.replace('-', "_")),
            ("widgets", plural),
        ];
        Ok(FILES.iter().map(|(path, template)| (*path, replaced(template, &replacements))).collect())
    }
}

impl Sdk {
    /// The source in TOML, whose strings have JSON's escapes.
    fn dependency(&self) -> Result<String, ProjectError> {
        match self {
            Self::Path(folder) => Ok(format!("path = {}", Value::from(folder))),
            Self::Git(text) => match Url::parse(text) {
                Ok(url) if url.user.is_some_and(|user| user.contains(':')) => Err(ProjectError::Password),
                Ok(url) if ["file", "git", "http", "https", "ssh"].contains(&url.scheme) => {
                    Ok(format!("git = {}", Value::from(text)))
                }
                _ => Err(ProjectError::Url),
            },
        }
    }
}

fn check(role: &'static str, text: &str, form: names::Format) -> Result<(), ProjectError> {
    form(text).into_iter().next().map_or(Ok(()), |problem| Err(ProjectError::Name { role, text: text.into(), problem }))
}

fn package_name(text: &str) -> Vec<String> {
    let library = text.replace('-', "_");
    if identifier::is_keyword(&library) || TAKEN_NAMES.split(' ').any(|taken| taken == library) {
        vec![format!("Rust, Cargo or a dependency has that name; try {text}-operator")]
    } else if library.starts_with('_') || library.ends_with('_') || identifier::snake(text) != library {
        vec!["must start with a letter, and be lowercase letters and digits with single hyphens between".into()]
    } else {
        names::length(text, MAX_NAME)
    }
}

fn type_name(text: &str) -> Vec<String> {
    if TAKEN_KINDS.split(' ').any(|taken| taken == text) {
        vec!["the project's code needs that name for another type".into()]
    } else if identifier::of_kind(text) != text {
        vec![format!("must be letters and digits that start with a capital, such as {}", identifier::camel(text))]
    } else {
        definition::kind(text)
    }
}

/// Replaces in one pass, since what the user chose may contain a word of the template.
fn replaced(mut template: &str, replacements: &[(&str, String)]) -> String {
    let mut text = String::new();
    loop {
        let found = replacements.iter().filter_map(|(word, new)| Some((template.find(word)?, word, new)));
        let Some((at, word, new)) = found.min() else { return text + template };
        text.extend([&template[..at], new]);
        template = &template[at + word.len()..];
    }
}
