//! Finds places in a text by line and column, without reading it from the start each time.

pub(super) struct TextCursor<'a> {
    rest: std::str::Chars<'a>,
    /// From 1.
    line: usize,
    /// In characters, from 0.
    column: usize,
}

impl<'a> TextCursor<'a> {
    pub fn new(text: &'a str) -> Self {
        Self {
            rest: text.chars(),
            line: 1,
            column: 0,
        }
    }

    /// The text from this place on. The cursor never goes back.
    pub fn advance_to(&mut self, line: usize, column: usize) -> &'a str {
        while (self.line, self.column) < (line, column)
            && let Some(character) = self.rest.next()
        {
            if character == '\n' {
                self.line += 1;
                self.column = 0;
            } else {
                self.column += 1;
            }
        }
        self.rest.as_str()
    }
}
