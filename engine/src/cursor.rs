//! Where in its JSON a reply has got to. The grammar keeps that JSON valid and free of line breaks.

#[derive(Clone, Default)]
pub struct Cursor {
    /// The open containers: `None` for an array, and for an object the key of the current value.
    open: Vec<Option<Vec<u8>>>,
    /// The current string as far as it is written, or else the last one.
    string: Vec<u8>,
    in_string: bool,
    escaped: bool,
    last_byte: u8,
}

impl Cursor {
    pub fn push(&mut self, byte: u8) {
        match (self.in_string, byte, self.open.last_mut()) {
            (true, b'"', _) if !self.escaped => self.in_string = false,
            (true, ..) => {
                self.escaped = byte == b'\\' && !self.escaped;
                self.string.push(byte);
            }
            (false, b'"', _) => {
                self.in_string = true;
                self.string.clear();
            }
            (false, b':', Some(Some(key))) => key.clone_from(&self.string),
            (false, b',', Some(Some(key))) => key.clear(),
            (false, b'{', _) => self.open.push(Some(Vec::new())),
            (false, b'[', _) => self.open.push(None),
            (false, b'}' | b']', _) => drop(self.open.pop()),
            _ => {}
        }
        self.last_byte = byte;
    }

    /// The string that is being written.
    pub fn string(&self) -> Option<&[u8]> {
        self.in_string.then_some(&self.string)
    }

    pub fn is_in_escape(&self) -> bool {
        self.escaped
    }

    /// Whether these keys lead here. Arrays are passed through.
    pub fn is_under(&self, keys: &[String]) -> bool {
        self.open.iter().flatten().map(Vec::as_slice).eq(keys.iter().map(String::as_bytes))
    }

    /// Whether an object in an array has just ended, so that a comma would begin another.
    pub fn is_after_item(&self) -> bool {
        !self.in_string && self.last_byte == b'}' && self.open.last() == Some(&None)
    }
}
