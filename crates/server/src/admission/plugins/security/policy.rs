//! A level of the standards at a version, as a namespace's labels give it.

use std::fmt;

use skeg_core::Value;
use skeg_core::field::FieldError;

use super::subject::Subject;
use super::{baseline, restricted};

const LEVELS: [(&str, Level); 3] =
    [("privileged", Level::Privileged), ("baseline", Level::Baseline), ("restricted", Level::Restricted)];
const LATEST: u32 = u32::MAX;

/// Why a Pod falls short, and where.
pub(super) type Violation = (&'static str, String);
pub(super) type Check = fn(&Subject<'_>) -> Option<Violation>;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Mode {
    Enforce,
    Audit,
    Warn,
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Level {
    Privileged,
    Baseline,
    Restricted,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Policy {
    level: Level,
    /// The minor release whose definition of the level holds.
    version: u32,
}

impl Mode {
    /// The labels for the level and for the version.
    fn labels(self) -> [&'static str; 2] {
        match self {
            Self::Enforce => ["pod-security.kubernetes.io/enforce", "pod-security.kubernetes.io/enforce-version"],
            Self::Audit => ["pod-security.kubernetes.io/audit", "pod-security.kubernetes.io/audit-version"],
            Self::Warn => ["pod-security.kubernetes.io/warn", "pod-security.kubernetes.io/warn-version"],
        }
    }
}

fn parse_level(text: &str) -> Option<Level> {
    LEVELS.iter().find(|(name, _)| *name == text).map(|(_, level)| *level)
}

fn parse_version(text: &str) -> Option<u32> {
    let minor = text
        .strip_prefix("v1.")
        .and_then(|minor| minor.parse().ok().filter(|number: &u32| number.to_string() == minor));
    minor.or((text == "latest").then_some(LATEST))
}

impl Policy {
    pub(super) fn of<'a>(mode: Mode, label: impl Fn(&str) -> Option<&'a str> + Copy) -> Self {
        let [level, version] = mode.labels().map(label);
        let version = version.map(|text| parse_version(text).unwrap_or(LATEST));
        if mode == Mode::Warn && level.is_none() {
            let enforced = Self::of(Mode::Enforce, label);
            return Self { version: version.unwrap_or(enforced.version), ..enforced };
        }
        // A level that cannot be read must not let everything in.
        let unreadable = if mode == Mode::Enforce { Level::Restricted } else { Level::Privileged };
        Self {
            level: level.map_or(Level::Privileged, |text| parse_level(text).unwrap_or(unreadable)),
            version: version.unwrap_or(LATEST),
        }
    }

    /// Whether this may refuse a Pod that `earlier` let in.
    pub(super) fn is_stricter_than(self, earlier: Self) -> bool {
        self.level > Level::Privileged && (self.level > earlier.level || self.version != earlier.version)
    }

    pub(super) fn violations(self, pod: &Value) -> Vec<Violation> {
        let subject = Subject { pod, version: self.version, is_restricted: self.level == Level::Restricted };
        let checks: &[&[Check]] = match self.level {
            Level::Privileged => &[],
            Level::Baseline => &[baseline::CHECKS],
            Level::Restricted => &[baseline::CHECKS, restricted::CHECKS],
        };
        checks.iter().copied().flatten().filter_map(|check| check(&subject)).collect()
    }
}

impl fmt::Display for Policy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (level, _) = LEVELS[self.level as usize];
        if self.version == LATEST { write!(f, "{level}:latest") } else { write!(f, "{level}:v1.{}", self.version) }
    }
}

pub(super) fn label_errors(namespace: &Value) -> Vec<FieldError> {
    let error = |key, is_valid: fn(&str) -> bool, detail| {
        let value = namespace.label(key).filter(|value| !is_valid(value))?;
        Some(FieldError::invalid(format!("metadata.labels[{key}]"), value, detail))
    };
    let errors = [Mode::Enforce, Mode::Audit, Mode::Warn].map(Mode::labels).map(|[level, version]| {
        [
            error(level, |text| parse_level(text).is_some(), "must be one of privileged, baseline, restricted"),
            error(version, |text| parse_version(text).is_some(), r#"must be "latest" or "v1.x""#),
        ]
    });
    errors.into_iter().flatten().flatten().collect()
}
