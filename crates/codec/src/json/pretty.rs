//! Indented JSON.

/// Appends the compact JSON `json` indented by two spaces, with its members in the order that they have.
pub fn prettify(json: &[u8], out: &mut Vec<u8>) {
    let break_line = |depth: usize, out: &mut Vec<u8>| {
        out.push(b'\n');
        out.resize(out.len() + 2 * depth, b' ');
    };
    let mut depth = 0_usize;
    let mut bytes = json.iter().copied().peekable();
    while let Some(byte) = bytes.next() {
        if matches!(byte, b'}' | b']') {
            depth = depth.saturating_sub(1);
            break_line(depth, out);
        }
        out.push(byte);
        match byte {
            b'"' => copy_string(&mut bytes, out),
            b':' => out.push(b' '),
            b',' => break_line(depth, out),
            b'{' | b'[' => match bytes.next_if(|next| matches!(next, b'}' | b']')) {
                Some(close) => out.push(close),
                None => {
                    depth += 1;
                    break_line(depth, out);
                }
            },
            _ => {}
        }
    }
}

/// Copies up to and including the closing quote.
fn copy_string(bytes: &mut impl Iterator<Item = u8>, out: &mut Vec<u8>) {
    while let Some(byte) = bytes.next() {
        out.push(byte);
        match byte {
            b'\\' => out.extend(bytes.next()),
            b'"' => return,
            _ => {}
        }
    }
}
