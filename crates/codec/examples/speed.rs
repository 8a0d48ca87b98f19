//! Times the codecs on one built-in object, such as the output of `kubectl get --raw` for a Pod.
//!
//! ```sh
//! cargo run -p skeg-codec --profile profiling --example speed -- FILE [OPERATION]
//! ```
//!
//! Each figure is that of the fastest of many short batches, which other work on the machine does not disturb.

use std::hint::black_box;
use std::time::Instant;
use std::{env, fs};

use anyhow::{Context, Result};
use skeg_codec::{Format, Header, Layout, Packed, decode, encode, pack};
use skeg_schema::{ANY, builtin};

/// The server's allocator.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> Result<()> {
    let json = fs::read(env::args_os().nth(1).context("usage: speed FILE [OPERATION]")?)?;
    let object = decode(&json, Format::Json, &ANY)?.value;
    let schema = builtin::kind(object.api_version(), object.kind()).context("the kind is not built in")?;
    let layout = Layout::Builtin(&schema);
    let bytes = pack(&object, layout, "");
    let packed = || Packed::new(black_box(&bytes), layout);
    let header = Header { type_meta: Some((object.api_version(), object.kind())), revision: 123_456 };
    let last_label = object.metadata()["labels"].members().keys().last().map_or("", |key| key);
    println!("{} bytes of JSON, {} packed", json.len(), bytes.len());

    time("Packed::write_json", |out| packed().write_json(header, out));
    time("Packed::write_protobuf", |out| packed().write_protobuf(header, out));
    time("Packed::label", |_| packed().label(last_label).is_some());
    time("Packed::scalar", |_| packed().scalar("spec.nodeName"));
    time("Packed::unpack", |_| packed().unpack(header));
    time("pack", |_| pack(&object, layout, ""));
    time("decode JSON as YAML", |_| decode(&json, Format::Yaml, &schema));
    for format in [Format::Json, Format::Yaml, Format::Protobuf] {
        let mut body = Vec::new();
        encode(&object, format, &schema, &mut body);
        time(&format!("decode {format:?}"), |_| decode(&body, format, &schema));
        time(&format!("encode {format:?}"), |out| encode(&object, format, &schema, out));
    }
    Ok(())
}

fn time<T>(name: &str, mut operation: impl FnMut(&mut Vec<u8>) -> T) {
    if env::args().nth(2).is_some_and(|only| only != name) {
        return;
    }
    const BATCH: u32 = 10;
    let mut out = Vec::new();
    let batches = (0..200).map(|_| {
        let start = Instant::now();
        for _ in 0..BATCH {
            out.clear();
            black_box(operation(black_box(&mut out)));
        }
        start.elapsed() / BATCH
    });
    println!("{name:24}{:>10.1?}", batches.min().unwrap_or_default());
}
