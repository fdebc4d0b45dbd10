//! Reads protobuf by field numbers, with no schema and no copying.

/// An encoded message. A field that is missing, of another type, or after a malformed one reads as absent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Message<'a>(pub &'a [u8]);

enum Field<'a> {
    Number(u64),
    Bytes(&'a [u8]),
}

impl<'a> Message<'a> {
    /// Each value of a repeated field that holds messages.
    pub fn messages(self, field: u32) -> impl Iterator<Item = Message<'a>> {
        self.values(field).filter_map(|value| match value {
            Field::Bytes(bytes) => Some(Message(bytes)),
            Field::Number(_) => None,
        })
    }

    /// The message in a field. An absent one is empty, so that calls can be chained.
    pub fn message(self, field: u32) -> Message<'a> {
        self.messages(field).last().unwrap_or_default()
    }

    /// The string in a field.
    pub fn text(self, field: u32) -> Option<&'a str> {
        str::from_utf8(self.messages(field).last()?.0).ok()
    }

    /// The integer, enum or flag in a field. For a `double` or a `float`, these are its bits.
    pub fn number(self, field: u32) -> Option<u64> {
        match self.values(field).last()? {
            Field::Number(number) => Some(number),
            Field::Bytes(_) => None,
        }
    }

    fn values(self, wanted: u32) -> impl Iterator<Item = Field<'a>> {
        let mut rest = self.0;
        let fields = std::iter::from_fn(move || next_field(&mut rest)).fuse();
        fields.filter(move |(number, _)| *number == u64::from(wanted)).map(|(_, value)| value)
    }
}

fn next_field<'a>(rest: &mut &'a [u8]) -> Option<(u64, Field<'a>)> {
    let little_endian = |bytes: &[u8]| bytes.iter().rfold(0, |number, byte| number << 8 | u64::from(*byte));
    let key = varint(rest)?;
    let value = match key & 7 {
        0 => Field::Number(varint(rest)?),
        1 => Field::Number(little_endian(rest.split_off(..8)?)),
        2 => {
            let length = usize::try_from(varint(rest)?).ok()?;
            Field::Bytes(rest.split_off(..length)?)
        }
        5 => Field::Number(little_endian(rest.split_off(..4)?)),
        _ => return None,
    };
    Some((key >> 3, value))
}

fn varint(rest: &mut &[u8]) -> Option<u64> {
    let mut number = 0;
    for shift in (0..64).step_by(7) {
        let byte = rest.split_off_first()?;
        number |= u64::from(byte & 0x7f) << shift;
        if byte & 0x80 == 0 {
            return Some(number);
        }
    }
    None
}
