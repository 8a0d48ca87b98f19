//! Warns of files in one volume that would take each other's place.

use skeg_core::Value;

use crate::engine::Cursor;

/// One file, and in a projected volume the source that it comes from.
struct File<'a> {
    position: usize,
    path: &'a str,
    source: Option<(&'static str, &'a Value)>,
}

impl File<'_> {
    fn shown(&self) -> String {
        match self.source {
            Some((sort, source)) => format!("{:?} ({})", self.path, describe(sort, source)),
            None => format!("{:?}", self.path),
        }
    }

    fn covers(&self, other: &Self) -> bool {
        other.path.strip_prefix(self.path).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    }
}

fn describe(sort: &str, source: &Value) -> String {
    let name = source.get("secretName").unwrap_or(&source["name"]).text();
    match sort {
        "configMap" => format!("ConfigMap {name:?}"),
        "secret" => format!("Secret {name:?}"),
        "downwardAPI" => "DownwardAPI".into(),
        "serviceAccountToken" => "ServiceAccountToken".into(),
        _ => "Projected".into(),
    }
}

/// The paths of a source's items, or its own if it is one file.
fn paths(source: &Value) -> impl Iterator<Item = &str> {
    source["items"].items().iter().chain([source]).filter_map(|file| Some(file["path"].as_str()?.trim_end_matches('/')))
}

pub(super) fn warn(volume: &Cursor<'_>) {
    let name = volume.at("name").text();
    for source in volume.set_among(&["configMap", "secret", "downwardAPI", "projected"]) {
        let mut files: Vec<_> = paths(source.value()).map(|path| File { position: 0, path, source: None }).collect();
        for part in source.value()["sources"].items() {
            if part.is_zero() {
                volume.remark(format!("volume {name:?} (Projected) has no sources provided"));
            }
            for sort in ["configMap", "secret", "downwardAPI", "serviceAccountToken"] {
                files.extend(paths(&part[sort]).map(|path| File {
                    position: 0,
                    path,
                    source: Some((sort, &part[sort])),
                }));
            }
        }
        files.iter_mut().enumerate().for_each(|(position, file)| file.position = position);
        // In this order each file comes right after those that cover it.
        files.sort_by(|a, b| a.path.split('/').cmp(b.path.split('/')));
        let mut cover: Option<&File<'_>> = None;
        for file in &files {
            let Some(other) = cover.filter(|cover| cover.covers(file)) else {
                cover = Some(file);
                continue;
            };
            let (later, earlier) = if file.position > other.position { (file, other) } else { (other, file) };
            let (first, second) = if source.name() == "projected" { (earlier, later) } else { (later, earlier) };
            volume.remark(format!(
                "volume {name:?} ({}): overlapping paths: {} with {}",
                describe(source.name(), source.value()),
                first.shown(),
                second.shown()
            ));
        }
    }
}
