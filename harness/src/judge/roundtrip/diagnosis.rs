//! What can happen to a value, with the wording for each.

macro_rules! diagnoses {
    ($($variant:ident { what: $what:literal, fix: $fix:literal, })*) => {
        /// The order matters: findings are sorted by it, and the `is_` methods test ranges of it.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::IntoStaticStr)]
        #[strum(serialize_all = "kebab-case")]
        pub(crate) enum Diagnosis { $($variant),* }

        impl Diagnosis {
            /// Completes "the value ...".
            pub fn what(self) -> &'static str {
                match self { $(Self::$variant => $what),* }
            }

            pub fn fix(self) -> &'static str {
                match self { $(Self::$variant => $fix),* }
            }
        }
    };
}

diagnoses! {
    EncodedTwice {
        what: "comes back encoded twice",
        fix: "serialise once: put the data itself in the result, not a string that holds its \
            JSON",
    }
    BackslashesDoubled {
        what: "comes back with its backslashes doubled",
        fix: "do not escape the value or print it with repr; the JSON writer does all the \
            escaping needed",
    }
    BackslashesHalved {
        what: "comes back with its backslashes halved",
        fix: "do not unescape the argument; the JSON reader has already done that",
    }
    EscapesInterpreted {
        what: "comes back with its escapes interpreted",
        fix: "do not unescape the argument or paste it into source text; the JSON reader has \
            already decoded it",
    }
    WrongCodePage {
        what: "comes back read in the wrong code page",
        fix: "read and write UTF-8 everywhere: standard streams, files and database connections",
    }
    CharactersReplaced {
        what: "comes back with characters replaced",
        fix: "use UTF-8 throughout, and decode a whole message rather than each chunk of it",
    }
    CutAtNul {
        what: "comes back cut at NUL",
        fix: "pass the length along with the string, or refuse a value that holds NUL",
    }
    CommandsRun {
        what: "comes back with the commands in it run by a shell",
        fix: "start programs with a list of arguments and no shell; as it is, a caller can run \
            any command",
    }
    DollarSignsExpanded {
        what: "comes back with `$$`, `$&` and the like expanded",
        fix: "insert the text as it is; in JavaScript, give `replace` a function that returns \
            it",
    }
    PercentSignsFormatted {
        what: "comes back with `%` for `%%`, as if it were a format string",
        fix: "pass the value as an argument of the format, never as a part of it",
    }
    VariablesExpanded {
        what: "comes back with `$HOME`, `$1`, `%s` or the like expanded",
        fix: "keep the value out of shell commands, replacement patterns and format strings",
    }
    TemplateRendered {
        what: "comes back with `{{x}}` or the like rendered as a template",
        fix: "pass the value to the template as data, never as a part of it",
    }
    Truncated {
        what: "comes back cut short",
        fix: "keep the whole value, or state the limit as `maxLength` and refuse what is longer",
    }
    Trimmed {
        what: "comes back trimmed",
        fix: "keep white space at the ends of the value",
    }
    LineEndsChanged {
        what: "comes back with other line ends",
        fix: "read and write in binary mode, or turn newline translation off",
    }
    SpacingCollapsed {
        what: "comes back with its white space collapsed",
        fix: "keep indentation, tabs and runs of spaces; do not split the text and join it again",
    }
    BlankLinesDropped {
        what: "comes back with blank lines dropped",
        fix: "keep empty lines when the text is split into lines or formatted",
    }
    LineEndSpacesDropped {
        what: "comes back without the spaces at its line ends",
        fix: "do not trim each line; trailing spaces mean something in Markdown and in patches",
    }
    ByteOrderMarkAdded {
        what: "comes back with a byte-order mark before it",
        fix: "write and read with the same encoding: plain UTF-8, not `utf-8-sig`",
    }
    ByteOrderMarkDropped {
        what: "comes back without its leading byte-order mark",
        fix: "decode as plain UTF-8: not `utf-8-sig`, and in a TextDecoder with `ignoreBOM`",
    }
    InvisiblesDropped {
        what: "comes back without its variation selectors or other invisible characters",
        fix: "keep them; emoji, names and several scripts are spelt with them",
    }
    PunctuationChanged {
        what: "comes back with curly quotes or dashes exchanged for others",
        fix: "turn typographic replacement off, or apply it only to a copy for comparison",
    }
    QuotesDoubledOrHalved {
        what: "comes back with its quotes doubled or halved",
        fix: "bind the value as a parameter, or let the SQL or CSV library quote it, once",
    }
    SlashesCollapsed {
        what: "comes back with doubled slashes collapsed, as if it were a path",
        fix: "normalise only paths, and keep other text as it was given",
    }
    Normalised {
        what: "comes back in another Unicode normal form",
        fix: "normalise a copy for comparison, and keep the value as it was given",
    }
    CaseChanged {
        what: "comes back in another case",
        fix: "fold a copy for comparison, and keep the value as it was given",
    }
    HtmlEscaped {
        what: "comes back HTML-escaped",
        fix: "escape where HTML is written, not in a tool's result",
    }
    PercentEncoded {
        what: "comes back percent-encoded",
        fix: "encode where a URL is built, and give the value itself back",
    }
    HtmlUnescaped {
        what: "comes back with its HTML entities decoded",
        fix: "do not decode the argument, or escape it when it is put into HTML or XML",
    }
    PercentDecoded {
        what: "comes back percent-decoded",
        fix: "do not decode the argument, or encode it when it is put into a URL",
    }
    TagsStripped {
        what: "comes back with its HTML tags stripped",
        fix: "keep the text as it was given, and escape it where HTML is written",
    }
    CharactersDropped {
        what: "comes back with characters missing",
        fix: "keep every character, or state what is allowed as a `pattern` and refuse the rest",
    }
    ParsedAsJson {
        what: "is a string, but comes back parsed as JSON",
        fix: "do not parse string arguments; on the Python SDK 1.x, declare a plain `str` with a \
            default",
    }
    LeadingZerosDropped {
        what: "is a string, but comes back as a number without its leading zeros",
        fix: "store it as text: in a TEXT column, a text cell, or between quotes in YAML",
    }
    Retyped {
        what: "is a string, but comes back read as a boolean or a date",
        fix: "store it as text: in a TEXT column, a text cell, or between quotes in YAML",
    }
    NumberRounded {
        what: "comes back rounded",
        fix: "take long numbers as strings, or state the range with `minimum` and `maximum`",
    }
    NumberOverflowed {
        what: "is past the range of a double, and comes back as something else",
        fix: "refuse a number that cannot be held",
    }
    KeyDropped {
        what: "comes back with a key dropped",
        fix: "keep every key; in JavaScript, copy into a Map or an object without a prototype",
    }
    TypeChanged {
        what: "comes back as another type",
        fix: "give the value back in the type that it was sent in",
    }
    Fenced {
        what: "comes back inside a fence in structuredContent",
        fix: "put the fence in the text block, and keep structuredContent clean for programs",
    }
    Repeated {
        what: "comes back more than once in a row",
        fix: "write the value once; look for an append in place of a write, or a retry",
    }
    TextAdded {
        what: "comes back with other text around it",
        fix: "give the value alone, or leave `at` out so that it is found between markers",
    }
    Altered {
        what: "comes back altered",
        fix: "give the value back as it was sent",
    }
    Missing {
        what: "never comes back",
        fix: "give the value back, or refuse it with `isError`",
    }
    Refused {
        what: "is refused",
        fix: "accept it, or state the limit in the inputSchema so that a model knows",
    }
    Dropped {
        what: "gets an HTTP response that ends with no answer",
        fix: "catch the failure, also where the answer is written, and answer with `isError`",
    }
    Hang {
        what: "gets no answer",
        fix: "answer every request, with an error if the value cannot be handled",
    }
    Unreadable {
        what: "gets an answer that cannot be read",
        fix: "keep the answer within the limit that is named, or raise it",
    }
    Crash {
        what: "ends the server",
        fix: "catch the failure and answer with `isError`",
    }
}

impl Diagnosis {
    /// The `kind` of a finding, such as `encoded-twice`.
    pub fn name(self) -> &'static str {
        self.into()
    }

    pub fn is_wrong_escaping(self) -> bool {
        self <= Self::EscapesInterpreted || self.is_evaluation()
    }

    /// Something took the value for code. `purpose::is_proof` says whether the tool may do so.
    fn is_evaluation(self) -> bool {
        (Self::CommandsRun..=Self::PercentSignsFormatted).contains(&self)
    }

    /// No tool does this on purpose, so it fails even under `--call`.
    pub fn is_corruption(self) -> bool {
        self <= Self::CutAtNul
    }

    /// No copy of the value came back, whether or not there was a result.
    pub fn is_without_copy(self) -> bool {
        self >= Self::Missing
    }

    /// The call was refused, or got no answer that could be read.
    pub fn is_without_result(self) -> bool {
        self >= Self::Refused
    }

    /// The call got no answer that could be read.
    pub fn is_loss_of_server(self) -> bool {
        self >= Self::Dropped
    }

    /// Whether the fault behind `self` also shows as `other` on some payloads.
    pub fn explains(self, other: Self) -> bool {
        match (self, other) {
            (Self::EscapesInterpreted, Self::BackslashesHalved)
            | (Self::WrongCodePage, Self::CharactersReplaced)
            | (Self::EncodedTwice, Self::Fenced | Self::TextAdded) => true,
            (Self::EscapesInterpreted | Self::BackslashesHalved, Self::CharactersDropped) => true,
            (
                Self::CommandsRun | Self::DollarSignsExpanded | Self::PercentSignsFormatted,
                Self::VariablesExpanded,
            )
            | (Self::SpacingCollapsed, Self::BlankLinesDropped | Self::LineEndSpacesDropped)
            | (Self::CharactersDropped, Self::InvisiblesDropped | Self::SlashesCollapsed) => true,
            // JavaScript's `trim` takes the mark for white space.
            (
                Self::Trimmed | Self::InvisiblesDropped | Self::CharactersDropped,
                Self::ByteOrderMarkDropped,
            ) => true,
            (_, Self::Altered) => self.is_corruption(),
            _ => false,
        }
    }
}
