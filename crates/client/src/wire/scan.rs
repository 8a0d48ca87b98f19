//! The end of a JSON value, found a block at a time. Each byte of a block is one bit of a mask, the first the lowest.

const BLOCK: usize = u64::BITS as usize;

/// The search for the end of one value, which can go on when more bytes have come.
#[derive(Clone, Copy, Default)]
pub(super) struct Scan {
    at: usize,
    depth: usize,
    quoted: bool,
    escaped: bool,
}

impl Scan {
    /// The length of the value that `json` begins with, if it is all there.
    pub(super) fn length(&mut self, json: &[u8]) -> Option<usize> {
        let length = match json.first()? {
            b'{' | b'[' => self.search(json, Self::closing_bracket),
            b'"' => self.search(json, Self::closing_quote),
            _ => self.punctuation(json),
        }?;
        *self = Self::default();
        Some(length)
    }

    fn punctuation(&mut self, json: &[u8]) -> Option<usize> {
        let start = std::mem::replace(&mut self.at, json.len());
        json[start..].iter().position(|byte| b",}]".contains(byte)).map(|place| start + place)
    }

    /// `find` gives the bit of the value's last byte, or none.
    fn search(&mut self, json: &[u8], find: impl Fn(&mut Self, &[u8; BLOCK]) -> u64) -> Option<usize> {
        let end = |scan: &mut Self, block| match find(scan, block) {
            0 => None,
            bit => Some(scan.at + bit.trailing_zeros() as usize + 1),
        };
        let (blocks, rest) = json[self.at..].as_chunks();
        for block in blocks {
            if let Some(end) = end(self, block) {
                return Some(end);
            }
            self.at += BLOCK;
        }
        let mut padded = [b' '; BLOCK];
        padded[..rest.len()].copy_from_slice(rest);
        // A copy looks at the last, partial block, which will be looked at again when it has grown.
        end(&mut { *self }, &padded)
    }

    fn closing_quote(&mut self, block: &[u8; BLOCK]) -> u64 {
        let quotes = self.quotes(block);
        quotes & !self.strings(quotes)
    }

    fn closing_bracket(&mut self, block: &[u8; BLOCK]) -> u64 {
        let quotes = self.quotes(block);
        let outside = !self.strings(quotes);
        let opening = mask(block, |byte| matches!(byte, b'{' | b'[')) & outside;
        let closing = mask(block, |byte| matches!(byte, b'}' | b']')) & outside;
        for bit in bits(opening | closing) {
            self.depth = if bit & opening == 0 { self.depth - 1 } else { self.depth + 1 };
            if self.depth == 0 {
                return bit;
            }
        }
        0
    }

    /// The quotes that no backslash escapes.
    #[inline(always)]
    fn quotes(&mut self, block: &[u8; BLOCK]) -> u64 {
        let mut escaped = u64::from(std::mem::take(&mut self.escaped));
        for bit in bits(mask(block, |byte| byte == b'\\')) {
            let escaping = bit & !escaped;
            escaped |= escaping << 1;
            self.escaped = escaping >> (BLOCK - 1) == 1;
        }
        mask(block, |byte| byte == b'"') & !escaped
    }

    /// The bytes from each opening quote up to its closing one, which are those after an odd number of quotes.
    fn strings(&mut self, quotes: u64) -> u64 {
        let odd = [1, 2, 4, 8, 16, 32].iter().fold(quotes, |odd, shift| odd ^ (odd << shift));
        let strings = if self.quoted { !odd } else { odd };
        self.quoted = strings >> (BLOCK - 1) == 1;
        strings
    }
}

/// Written so that the compiler compares many bytes at once. The product gathers eight flags in its highest byte.
#[inline(always)]
fn mask(block: &[u8; BLOCK], is_wanted: impl Fn(u8) -> bool) -> u64 {
    let flags = block.map(|byte| u8::from(is_wanted(byte)));
    let gathered = |flags: &[u8; 8]| u64::from_le_bytes(*flags).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    flags.as_chunks().0.iter().rev().fold(0, |mask, flags| mask << 8 | gathered(flags))
}

/// The bits of `mask` one by one, from the lowest.
fn bits(mut mask: u64) -> impl Iterator<Item = u64> {
    std::iter::from_fn(move || {
        let lowest = mask & mask.wrapping_neg();
        mask ^= lowest;
        (lowest != 0).then_some(lowest)
    })
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;
    use serde_json::Value;

    use super::*;

    fn random(rng: &mut Rng, depth: usize) -> Value {
        let text = |rng: &mut Rng| {
            String::from_iter((0..rng.usize(..40)).filter_map(|_| rng.choice(Vec::from_iter(r#"\\\"{}[],aé"#.chars()))))
        };
        match rng.u8(..if depth == 0 { 3 } else { 7 }) {
            0 => text(rng).into(),
            1 => rng.f64().into(),
            2 => Value::Null,
            3 | 4 => (0..rng.usize(..5)).map(|_| random(rng, depth - 1)).collect(),
            _ => (0..rng.usize(..5)).map(|_| (text(rng), random(rng, depth - 1))).collect(),
        }
    }

    #[test]
    fn a_value_ends_at_the_same_place_however_its_bytes_are_cut() {
        let mut rng = Rng::with_seed(5);
        for _ in 0..500 {
            let value = random(&mut rng, 3).to_string();
            let text = format!("{value},{}]", random(&mut rng, 2));
            let (mut scan, mut cut) = (Scan::default(), 0);
            while cut < value.len() {
                assert_eq!(scan.length(&text.as_bytes()[..cut]), None, "{value} at {cut}");
                cut += rng.usize(1..80);
            }
            assert_eq!(scan.length(text.as_bytes()), Some(value.len()), "{value}");
            assert_eq!(scan.length(&text.as_bytes()[..=value.len()]), Some(value.len()), "{value}, again");
        }
    }
}
